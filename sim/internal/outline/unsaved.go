package outline

import (
	"cmp"
	"regexp"
	"slices"
)

// An Unsaved is a value that is not in the memo, so it may be different in a replay.
type Unsaved struct {
	Kind     Kind
	Place           // of the call, the loop, or the code that sets the variable
	Span     Span   // of the call or the loop
	Text     string // the call, or what the loop ranges over
	Variable string // the first that holds it, if any
	Direct   bool   // a step sets the variable in its own text, and not through a helper

	Steps []*Step // those whose functions use it
	Uses  []Place // where the workflow uses it outside steps, other than to log it or to compute a variable
}

// A Kind says where an [Unsaved] comes from.
type Kind int

// The kinds.
const (
	Clock     Kind = iota
	Random         // a random number, or a new ID
	MapOrder       // of a range over a map in Go
	SetByStep      // a variable that a step's function sets. A replay skips that function
	Global         // a variable that outlives a run, and that the workflow changes
)

// These match calls as [Source.NoteCall] writes them. A bundler may add a number to a name.
var (
	logCall      = regexp.MustCompile(`(^|\.)(console|logger|s?log)\d*(\.\w+)?\(|^fmt\.Print`)
	unsavedCalls = []*regexp.Regexp{
		Clock: regexp.MustCompile(`^(new )?(Date|dayjs|moment|DateTime)\d*(\.(utc|local))?\(\)|^(Date|DateTime\d*|performance\d*)\.now\(|^Temporal\.Now\.|^process\.hrtime|` +
			`^time\.(Now|Since|Until)\(|(^|\.)(is(Past|Future|This[A-Z]\w+)|(is|startOf|endOf)(Today|Tomorrow|Yesterday)|\w*(To|to|from)Now\w*)\d*\(`),
		Random: regexp.MustCompile(`(^|\.)(random\w*|getRandomValues|nanoid|createId|generateId|cuid|ulid|shuffle|sample|sampleSize)\d*\(|^(c?rand|faker)\.|` +
			`^(uuid\w*\.?)?(uuid|v[147])\d*\(\)|^uuid[vV]?[147]\d*\(|^new (\w+\.)*ObjectId\d*\(\)`),
	}
)

// NoteCall takes every call in the program, by a name such as "Date.now" or "new Date".
func (s *Source) NoteCall(name string, args int, span Span) {
	text := name + "(…)"
	if args == 0 {
		text = name + "()"
	}
	if logCall.MatchString(text) {
		s.logs = append(s.logs, span)
	} else if kind := slices.IndexFunc(unsavedCalls, func(r *regexp.Regexp) bool { return r.MatchString(text) }); kind >= 0 {
		s.Unsaved = append(s.Unsaved, Unsaved{Kind: Kind(kind), Span: span, Text: text})
	}
}

// A flow follows unsaved values through the variables and functions outside steps.
type flow struct {
	*Source
	outline                 *Outline
	roots, reached, inSteps []Span
	hasNoStep               func(*Decl) bool
}

// findUnsaved fills in the outline's unsaved values.
func (f flow) findUnsaved() {
	o := f.outline
	for _, u := range f.Unsaved {
		if at := u.Span.From; Within(f.reached, at) && !Within(f.logs, at) {
			o.Reads[u.Kind], u.Place = true, f.Place(at)
			for _, step := range o.Steps {
				step.ReadsClock = step.ReadsClock || u.Kind == Clock && Within(step.called, at)
				if u.Span.Has(step.span.From) {
					u.Steps = append(u.Steps, step)
				}
			}
			o.Unsaved = append(o.Unsaved, &u)
			f.follow(&u, at, map[*Decl]bool{})
		}
	}
	for _, d := range f.Decls {
		changes := func(m Mention) bool { return (m.Use > Mutated || m.Use == Mutated && !d.Foreign) && f.isOutside(m.At) }
		var u *Unsaved
		if i := slices.IndexFunc(o.Steps, func(step *Step) bool { return step.uses[d].use > Read }); i >= 0 {
			u = lost(o.Steps[i], d)
		} else if i := slices.IndexFunc(f.mentionsOf[d], changes); i >= 0 && d.Scope.Has(f.roots[0].From) && !slices.Contains(f.roots, d.Scope) {
			u = &Unsaved{Kind: Global, Place: f.Place(f.mentionsOf[d][i].At)}
		} else {
			continue
		}
		o.Unsaved = append(o.Unsaved, u)
		f.spread(u, d, map[*Decl]bool{})
	}
	o.Unsaved = slices.DeleteFunc(o.Unsaved, func(u *Unsaved) bool { return u.Uses == nil && (u.Steps == nil || u.Kind == SetByStep) })
}

// isOutside reports whether a position is evaluated outside every step, and not just for a log.
func (f flow) isOutside(at int, callees ...*Decl) bool {
	if !Within(f.reached, at) || Within(f.inSteps, at) || Within(f.logs, at) {
		return false
	}
	d := f.holder(at, func(d *Decl) bool { return d.IsFunc && f.hasNoStep(d) })
	return d == nil || !slices.Contains(callees, d) && len(callees) < maxDepth &&
		slices.ContainsFunc(f.mentionsOf[d], func(m Mention) bool { return f.isOutside(m.At, append(callees, d)...) })
}

// maxDepth limits how many callers are followed, since the number of paths can grow exponentially.
const maxDepth = 5

// holder returns the innermost matching declaration whose value has the position, or nil.
func (s *Source) holder(at int, matches func(*Decl) bool) (found *Decl) {
	for _, d := range s.Decls {
		if d.Value.Has(at) && (found == nil || d.Value.From > found.Value.From) && matches(d) {
			found = d
		}
	}
	return found
}

// follow notes what becomes of the value at a position.
func (f flow) follow(u *Unsaved, at int, seen map[*Decl]bool) {
	if !f.isOutside(at) {
		return
	}
	d := f.holder(at, f.hasNoStep)
	for _, span := range f.Assignments {
		if span.Has(at) && f.hasNoStep(&Decl{Value: span}) && (d == nil || d.Value.From < span.From) && len(f.mentionsIn(span)) > 0 {
			d = cmp.Or(f.resolve(f.mentionsIn(span)[0].Name, span.From), d)
		}
	}
	for _, c := range f.Calls { // a helper that has steps gets it as a parameter
		i := slices.IndexFunc(c.Args, func(arg Arg) bool { return c.Has(at) && at < arg.End })
		if helper := f.resolve(c.Callee, c.From); i >= 0 && helper != nil && i < len(helper.Params) && !f.hasNoStep(helper) {
			d = cmp.Or(f.resolve(helper.Params[i], helper.Value.To-1), d)
		}
	}
	if d == nil {
		u.Uses = append(u.Uses, f.Place(at))
	} else {
		f.spread(u, d, seen)
	}
}

// spread follows a value that a variable holds, or that a function may return.
func (f flow) spread(u *Unsaved, d *Decl, seen map[*Decl]bool) {
	if seen[d] {
		return
	}
	if seen[d] = true; !d.IsFunc {
		u.Variable = cmp.Or(u.Variable, d.Written, d.Name)
	}
	for _, step := range f.outline.Steps {
		if _, uses := step.uses[d]; uses && !d.IsFunc && !slices.Contains(u.Steps, step) {
			u.Steps = append(u.Steps, step)
		}
	}
	for _, m := range f.mentionsOf[d] {
		result := u
		if d.IsFunc && u.Text != "" { // each call makes a value of its own
			result = &Unsaved{Kind: u.Kind, Place: u.Place, Text: u.Text}
			f.outline.Unsaved = append(f.outline.Unsaved, result)
		}
		if m.Use == Read || u.Kind == Global {
			f.follow(result, m.At, seen)
		}
	}
}
