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
	Steps []*Step // in the order of the source

	readOutside map[*Decl]bool // by the workflow, outside every step
}

// A Step is one such place.
type Step struct {
	File string // empty for the program's own
	Line int

	span     Span // of its arguments after the ID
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
	o, reached := &Outline{readOutside: map[*Decl]bool{}}, s.Reach(roots...)
	calls := slices.DeleteFunc(slices.Clone(s.Calls), func(c Call) bool { return !Within(reached, c.From) })
	var spans []Span
	for _, c := range calls {
		if c.Callee == "" {
			o.add(s, calls, c, c.Args[0], nil)
			spans = append(spans, c.Span)
		}
	}
	slices.SortFunc(o.Steps, func(a, b *Step) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, a.span.From-b.span.From)
	})
	for _, step := range o.Steps {
		spans = append(spans, step.span)
	}
	hasNoStep := func(d *Decl) bool {
		return !slices.ContainsFunc(spans, func(step Span) bool { return d.Value.Has(step.From) })
	}
	var inSteps []Span
	for _, step := range o.Steps {
		inSteps = append(inSteps, s.findUses(step, hasNoStep)...)
	}
	for _, span := range reached {
		for _, m := range s.mentionsIn(span) {
			if m.Use == Read && !Within(inSteps, m.At) {
				o.readOutside[s.resolve(m.Name, m.At)] = true
			}
		}
	}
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
	step.File, step.Line, step.lastLine = c.Lines()
	o.Steps = append(o.Steps, step)
}

// findUses notes the outer variables that a step uses, and returns all the code that it may call.
func (s *Source) findUses(step *Step, follows func(*Decl) bool) []Span {
	code := s.reach([]Span{step.span}, follows)
	step.uses = map[*Decl]access{}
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
	return code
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

// A Lost is a variable that a step's function sets. A replay skips that function, so the value is lost.
type Lost struct {
	Name  string
	SetBy *Step
}

// LostTo returns a variable that another step sets and this one uses. It ignores
// variables that look like an in-memory fake of a service.
func (o *Outline) LostTo(reader *Step) (Lost, bool) {
	return o.lost(func(writer *Step, d *Decl) bool {
		if writer == reader {
			return false
		}
		read, reads := reader.uses[d]
		written := writer.uses[d]
		isService := read.use > Read && !read.direct || written.returned && written.use != Assigned
		return reads && !isService
	})
}

// UsesService reports whether a step uses a variable that steps change, but no lost variable.
func (o *Outline) UsesService(reader *Step) bool {
	_, usesChanged := o.lost(func(_ *Step, d *Decl) bool { _, reads := reader.uses[d]; return reads })
	_, isLost := o.LostTo(reader)
	return usesChanged && !isLost
}

// LostToWorkflow returns a variable that a step sets, and that is read outside the steps.
func (o *Outline) LostToWorkflow() (Lost, bool) {
	return o.lost(func(_ *Step, d *Decl) bool { return o.readOutside[d] })
}

func (o *Outline) lost(matters func(writer *Step, d *Decl) bool) (lost Lost, found bool) {
	for _, writer := range o.Steps {
		for d, a := range writer.uses {
			if name := cmp.Or(d.Written, d.Name); a.use > Read && matters(writer, d) && (!found || name < lost.Name) {
				lost, found = Lost{name, writer}, true
			}
		}
		if found {
			break
		}
	}
	return lost, found
}
