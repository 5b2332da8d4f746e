package outline

import (
	"fmt"
	"slices"
)

// A Source is what a language's parser says about a program. Positions are
// offsets of any kind, as long as they are in the order of the text.
type Source struct {
	Decls    []*Decl
	Mentions []Mention
	Calls    []Call
	Returns  []Span // the expressions that functions return

	Assignments []Span    // each begins with the variable that it changes
	Unsaved     []Unsaved // with only their kinds, spans and texts
	Place       func(at int) Place

	logs        []Span
	declsByName map[string][]*Decl
	mentionsOf  map[*Decl][]Mention
}

// A Place is a line of the program's own file, or of one that it imports.
type Place struct {
	File string `json:"file,omitempty"` // from the program's folder; empty for its own
	Line int    `json:"line"`
}

// String returns text such as "3", or "3 of mail.ts".
func (at Place) String() string {
	if at.File == "" {
		return fmt.Sprint(at.Line)
	}
	return fmt.Sprint(at.Line, " of ", at.File)
}

// A Span is a range of positions in the program.
type Span struct{ From, To int }

// Has reports whether the position is in the span.
func (s Span) Has(at int) bool { return s.From <= at && at < s.To }

// A Decl declares a function, a variable or a parameter.
type Decl struct {
	Name    string
	Written string   // the name that the user wrote, if a bundler changed it
	Value   Span     // of the function or the initial value
	Scope   Span     // where the name can be used
	Params  []string // of a function
	IsFunc  bool     // its value is code that runs only when it is called
	Foreign bool     // a package made its value, so a method such as insert changes something elsewhere
}

// A Mention is one use of a name.
type Mention struct {
	Name string
	At   int
	Use  Use
}

// A Use is what a [Mention] does with the name.
type Use int

// The uses, from the weakest to the strongest.
const (
	Read     Use = iota
	Mutated      // a method is called whose name says that it changes the value
	Changed      // a part of the value is assigned
	Assigned     // the variable gets a new value
)

// A Call is a call of a step function, or of a function by its name.
type Call struct {
	Span
	Callee string // empty for a step function
	Args   []Arg  // of a step function, only the ID
}

// An Arg is what the source says about an argument that may be a step's ID.
type Arg struct {
	Parts []string // its fixed text, with anything between each part and the next; nil if it is unknown
	Name  string   // if it is a plain name
	End   int      // what follows an ID in its call is the step's function
}

// parts treats an unknown argument as one that may be any text.
func (a Arg) parts() []string {
	if a.Parts == nil {
		return []string{"", ""}
	}
	return a.Parts
}

// Joined returns the argument that is made by adding two strings.
func Joined(a, b Arg) Arg {
	left, right := a.parts(), b.parts()
	return Arg{Parts: slices.Concat(left[:len(left)-1], []string{left[len(left)-1] + right[0]}, right[1:])}
}

// resolve returns the innermost declaration of a name at a position, or nil.
func (s *Source) resolve(name string, at int) (found *Decl) {
	if s.declsByName == nil {
		s.declsByName, s.mentionsOf = map[string][]*Decl{}, map[*Decl][]Mention{}
		for _, d := range s.Decls {
			s.declsByName[d.Name] = append(s.declsByName[d.Name], d)
		}
		slices.SortStableFunc(s.Mentions, func(a, b Mention) int { return a.At - b.At })
		for _, m := range s.Mentions {
			d := s.resolve(m.Name, m.At)
			s.mentionsOf[d] = append(s.mentionsOf[d], m)
		}
	}
	for _, d := range s.declsByName[name] {
		if d.Scope.Has(at) && (found == nil || d.Scope.From > found.Scope.From) {
			found = d
		}
	}
	return found
}

// mentionsIn needs an earlier call of resolve, which sorts the mentions.
func (s *Source) mentionsIn(span Span) []Mention {
	index := func(at int) int {
		i, _ := slices.BinarySearchFunc(s.Mentions, at, func(m Mention, at int) int { return m.At - at })
		return i
	}
	return s.Mentions[index(span.From):index(span.To)]
}

// Reach returns the spans, plus the values of all names that they mention, directly or indirectly.
func (s *Source) Reach(spans ...Span) []Span {
	return s.reach(spans, func(*Decl) bool { return true })
}

func (s *Source) reach(spans []Span, follows func(*Decl) bool) []Span {
	s.resolve("", 0)
	spans, seen := slices.Clone(spans), map[*Decl]bool{nil: true}
	for i := 0; i < len(spans); i++ {
		for _, m := range s.mentionsIn(spans[i]) {
			if d := s.resolve(m.Name, m.At); !seen[d] {
				if seen[d] = true; follows(d) && !spans[i].Has(d.Value.From) {
					spans = append(spans, d.Value)
				}
			}
		}
	}
	return spans
}

// Within reports whether a position is in any of the spans.
func Within(spans []Span, at int) bool {
	return slices.ContainsFunc(spans, func(s Span) bool { return s.Has(at) })
}
