// Package outline finds a workflow's steps in its source, in any language, and
// the variables that they share. A run only shows the steps that it reaches, so
// this is how verify knows about the others.
package outline

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// An Outline is the places where a workflow can ask for a step, a sleep or a wait.
type Outline struct {
	Steps   []*Step       // in the order of the source
	Unsaved []*Unsaved    // those that are made outside steps or lost by a replay, and that are used
	Reads   map[Kind]bool // what the workflow reads anywhere, even inside a step
}

// A Step is one such place.
type Step struct {
	Place
	ReadsClock  bool     // its function does, itself
	Lost        *Unsaved // a variable that it uses and another step sets, so a replay loses it
	UsesService bool     // it uses a variable that steps change, and that looks like an in-memory fake of a service

	span     Span   // of its arguments after the ID
	called   []Span // that span, and the functions that it calls
	lastLine int
	id       *regexp.Regexp
	uses     map[*Decl]access
}

// An access is what a step's function does with a variable declared outside it.
type access struct {
	use              Use
	direct, returned bool // it is named in the step's own text; it is named in a return statement
}

// Mutates reports whether a method's name suggests that it changes its receiver.
var Mutates = regexp.MustCompile(`(?i)^(set|add|put|push|unshift|pop|shift|splice|delete|remove|clear|insert|append|store|write)`).MatchString

// Outline returns the steps that can be reached from the roots.
func (s *Source) Outline(roots ...Span) *Outline {
	o, reached := &Outline{Reads: map[Kind]bool{}}, s.Reach(roots...)
	calls := slices.DeleteFunc(slices.Clone(s.Calls), func(c Call) bool { return !Within(reached, c.From) })
	var inSteps []Span
	spans := slices.Clone(roots)
	for _, c := range calls {
		if c.Callee == "" {
			o.add(s, calls, c, c.Args[0], nil)
			spans, inSteps = append(spans, c.Span), append(inSteps, Span{c.Args[0].End, c.To})
		}
	}
	slices.SortFunc(o.Steps, func(a, b *Step) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, a.span.From-b.span.From)
	})
	for _, step := range o.Steps {
		spans, inSteps = append(spans, step.span), append(inSteps, step.span)
	}
	hasNoStep := func(d *Decl) bool {
		return !slices.ContainsFunc(spans, func(step Span) bool { return d.Value.Has(step.From) })
	}
	for _, step := range o.Steps {
		s.findUses(step, hasNoStep)
	}
	for _, step := range o.Steps {
		o.findLost(step)
	}
	flow{s, o, roots, reached, inSteps, hasNoStep}.findUnsaved()
	return o
}

// add adds a step. If its ID is a parameter of a helper function, each call of the helper counts as a step instead.
func (o *Outline) add(s *Source, calls []Call, c Call, id Arg, helpers []*Decl) {
	viaHelper := false
	for _, caller := range calls {
		if id.Name == "" {
			break
		}
		helper := s.resolve(caller.Callee, caller.From)
		if helper == nil || !helper.Value.Has(c.From) || slices.Contains(helpers, helper) {
			continue
		}
		if i := slices.Index(helper.Params, id.Name); i >= 0 && i < len(caller.Args) {
			o.add(s, calls, caller, caller.Args[i], append(helpers, helper))
			viaHelper = true
		}
	}
	if viaHelper || slices.ContainsFunc(o.Steps, func(step *Step) bool { return step.span.From == id.End }) {
		return
	}
	const gap = "\x00"
	pattern := strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(strings.Join(id.parts(), gap), "\uFFFD")), gap, ".*")
	// An invoked function's steps have the invoking step's name before theirs.
	step := &Step{span: Span{id.End, c.To}, id: regexp.MustCompile(`(?s)(^|::)` + pattern + "$")}
	step.Place = s.Place(c.From)
	step.lastLine = max(step.Line, s.Place(c.To-1).Line)
	o.Steps = append(o.Steps, step)
}

// findUses notes the outer variables that a step uses.
func (s *Source) findUses(step *Step, follows func(*Decl) bool) {
	code := s.reach([]Span{step.span}, follows)
	step.uses, step.called = map[*Decl]access{}, s.reach([]Span{step.span}, func(d *Decl) bool { return d.IsFunc })
	for i, span := range code {
		for _, m := range s.mentionsIn(span) {
			d := s.resolve(m.Name, m.At)
			if d == nil || Within(code, d.Scope.From) { // a local variable
				continue
			}
			a := step.uses[d]
			if m.Use != Mutated || !d.Foreign {
				a.use = max(a.use, m.Use)
			}
			a.direct, a.returned = a.direct || i == 0, a.returned || m.Use != Assigned && Within(s.Returns, m.At)
			step.uses[d] = a
		}
	}
}

// Find returns the place of a step that a run called, or several if they cannot be told apart. A step
// called through a helper or in an imported file may report another line, so it is matched by its ID.
func (o *Outline) Find(id, file string, line int) (found []*Step) {
	best := 0
	for _, s := range o.Steps {
		rank := len(s.id.String())
		if s.File == file && s.Line <= line && line <= s.lastLine {
			rank += 1 << 20
		}
		switch {
		case rank < best || !s.id.MatchString(id):
		case rank > best:
			best, found = rank, []*Step{s}
		default:
			found = append(found, s)
		}
	}
	return found
}

// findLost sorts the variables that a step uses and that steps change.
func (o *Outline) findLost(reader *Step) {
	for _, writer := range o.Steps {
		for d, written := range writer.uses {
			switch read, reads := reader.uses[d]; {
			case !reads || written.use == Read:
			case writer == reader, read.use > Read && !read.direct, written.returned && written.use != Assigned:
				reader.UsesService = true
			case reader.Lost == nil || reader.Lost.Place == writer.Place && lost(writer, d).Variable < reader.Lost.Variable:
				reader.Lost = lost(writer, d)
			}
		}
	}
}

func lost(writer *Step, d *Decl) *Unsaved {
	return &Unsaved{Kind: SetByStep, Place: writer.Place, Variable: cmp.Or(d.Written, d.Name), Direct: writer.uses[d].direct}
}
