package verify

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"reentry/sim/internal/outline"
	"reentry/sim/lab"
	"reentry/tracer"
)

func (s *search) unsaved(kind outline.Kind) []*outline.Unsaved {
	return slices.DeleteFunc(slices.Clone(s.outline.Unsaved), func(u *outline.Unsaved) bool { return u.Kind != kind })
}

// usersOf returns the steps of an execution that use a value, and that ran.
func (s *search) usersOf(u *outline.Unsaved, x *execution) []*call {
	return slices.DeleteFunc(slices.Clone(x.calls), func(c *call) bool { return c.isWait || c.saved == nil || !slices.Contains(u.Steps, s.siteOf(c).step) })
}

// uses reports whether the workflow uses a value of this kind outside its steps.
func (s *search) uses(kind outline.Kind) bool {
	return slices.ContainsFunc(s.unsaved(kind), func(u *outline.Unsaved) bool { return u.Uses != nil })
}

// withCause adds the cause and its fix to a divergence.
func (v *verifier) withCause(f Finding, x *execution) Finding {
	u := cmp.Or(f.unsaved, v.stepOf(f.in).Lost, v.nearest(f, x))
	switch {
	case u != nil:
		f.Text += " " + explain(u)
		if u.Kind == outline.MapOrder { // every step in the loop differs for this one reason
			f.causes = append(f.causes, cause{code: tracer.CodeNondeterminism, line: u.Place})
		}
	case x.isGo && slices.ContainsFunc(x.lastRun, func(r stepRequest) bool { return r.inBranch }):
		f.Text += " Goroutines finish in a different order in each run. Sort their results before you use them, or use sim.Select for a race."
	default:
		f.Text += " A value that the workflow reads outside its steps has changed. Read it inside a step, and use the step's result."
	}
	return f
}

// nearest returns the value that best explains a finding, or nil. Mostly, that is the one that is used the fewest lines before it.
func (v *verifier) nearest(f Finding, x *execution) (best *outline.Unsaved) {
	const below, otherFile, unlikely, unrelated = 1 << 10, 1 << 14, 1 << 16, 1 << 20
	least, moved := unrelated, x.now.After(lab.SimulationStart)
	for _, u := range v.outline.Unsaved {
		distance := unrelated
		if slices.Contains(u.Steps, v.stepOf(f.in)) && u.Kind != outline.SetByStep {
			distance = 1
		}
		for _, use := range u.Uses {
			switch lines := f.Line - use.Line; {
			case f.in != nil && u.Kind != outline.MapOrder:
			case use.File != f.File && u.Text == "" && !u.Direct: // most likely a helper's cache
			case use.File != f.File:
				distance = min(distance, otherFile)
			case lines < 0:
				distance = min(distance, below-lines)
			default:
				distance = min(distance, lines)
			}
		}
		// A replay at a later time is the clock's best evidence, and one at the same time speaks against it.
		if distance > 0 && (u.Kind == outline.Clock && !moved || u.Kind != outline.Clock && moved && (x.downtime || x.reentered)) {
			distance += unlikely
		}
		if distance < least {
			best, least = u, distance
		}
	}
	return best
}

func explain(u *outline.Unsaved) string {
	source := fmt.Sprintf("The call %s on line %s", u.Text, u.Place)
	if u.Variable != "" {
		source = fmt.Sprintf("The variable %s comes from %s on line %s, which", u.Variable, u.Text, u.Place)
	}
	return map[outline.Kind]string{
		outline.Clock:  source + " reads the clock outside any step, so each replay gets a later time. Read the time inside a step, and use the step's result.",
		outline.Random: source + " is outside any step, so each replay gets a new random value. Make the value inside a step, and use the step's result.",
		outline.MapOrder: fmt.Sprintf("The range over the map %s on line %s has a different order in each run. "+
			"Range over its sorted keys, with slices.Sorted(maps.Keys(…)).", shorten(u.Text), u.Place),
		outline.SetByStep: fmt.Sprintf("The step on line %s sets the variable %s, but a replay skips finished steps, so the variable is not set again. "+
			"Return the value from that step, and use the step's result.", u.Place, u.Variable),
		outline.Global: fmt.Sprintf("Line %s changes the global variable %s, so its value depends on earlier runs in the same process. "+
			"Declare it inside the workflow.", u.Place, u.Variable),
	}[u.Kind]
}

// asMapOrder replaces a repeated effect whose key changed only because a map's order did.
func (v *verifier) asMapOrder(f Finding, x *execution, e effect) Finding {
	for _, u := range v.unsaved(outline.MapOrder) {
		if e.Value != "" && slices.Contains(v.usersOf(u, x), x.byKey[keyOf(e.Event)]) {
			f = differs(lineOf(e.Event), "In a replay step %q runs for a different item.", shorten(e.Step))
			f.unsaved = u
		}
	}
	return f
}

const timePattern = `\d{4}-\d\d-\d\d([T ][\d:.]+)?|\b1\d{9}(\d{3})?\b`

var (
	timeText  = regexp.MustCompile(timePattern)
	valueText = regexp.MustCompile(timePattern + `|[[:alnum:]]{3,}`)
	numeric   = regexp.MustCompile(`^[\d:.T -]+$`)
)

// valuesOf returns the words, IDs and times that a step sent or returned or, for nil, that the workflow returned.
func (x *execution) valuesOf(c *call) []string {
	if c == nil {
		return valueText.FindAllString(string(x.result), -1)
	}
	if c = x.byKey[c.key]; c == nil || c.saved == nil {
		return nil
	}
	text := c.actualOutcome().Value
	for _, e := range x.requestsIn(c.key) {
		if text += " " + e.Text; e.State == tracer.StateWrite { // any other value is the mock's
			text += " " + e.Value
		}
	}
	return valueText.FindAllString(text+" "+fingerprint(x, c)[3], -1)
}

// splitValue finds a time or an ID, made outside steps, that two steps share in the reference run but not in a replay.
// For an ID, the workflow's result counts as a step too.
func (v *verifier) splitValue(x, reference *execution) (f Finding) {
	for _, u := range slices.Concat(v.unsaved(outline.Random), v.unsaved(outline.Clock)) {
		users := slices.DeleteFunc(v.usersOf(u, x), func(c *call) bool { return c.attempts != 1 || c.saved.State == tracer.StateError })
		if u.Kind == outline.Random && u.Uses != nil && x.result != "" && len(users) > 0 {
			users = append(users, nil)
		}
		const most = 10 // the steps of a loop are all alike
		for i, second := range users {
			for _, first := range users[max(i-most, 0):i] {
				if !v.isSplit(u, x, reference, first, second) {
					continue
				} else if second == nil {
					f = differs(u.Place, "In a replay the workflow returns a different value from the one that step %s used, but in an uninterrupted run they are the same.", quoteStep(first.key))
				} else {
					f = differs(u.Place, "In a replay steps %s and %s see different values, but in an uninterrupted run they see the same one.", quoteStep(first.key), quoteStep(second.key))
				}
				f.unsaved = u
				return f
			}
		}
	}
	return f
}

// isSplit reports whether two steps share fewer values in x than in the reference run.
func (v *verifier) isSplit(u *outline.Unsaved, x, reference *execution, first, second *call) bool {
	// Steps that each read the clock may get the same time by chance.
	byChance := v.stepOf(first).ReadsClock && (second == nil || v.stepOf(second).ReadsClock)
	onlyIn := func(ours, theirs *execution, keepsOne bool) (count int) {
		a, b, otherA, otherB := ours.valuesOf(first), ours.valuesOf(second), theirs.valuesOf(first), theirs.valuesOf(second)
		for _, value := range slices.Compact(slices.Sorted(slices.Values(a))) {
			inA, inB := slices.Contains(otherA, value), slices.Contains(otherB, value)
			if slices.Contains(b, value) && (!inA && !inB || keepsOne && inA != inB) && (!byChance || !numeric.MatchString(value)) {
				count++
			}
		}
		return count
	}
	// A random value is new in every execution, but the first step may well see the same date in both.
	return (u.Kind == outline.Random || !byChance) && onlyIn(reference, x, u.Kind == outline.Clock) > onlyIn(x, reference, false)
}
