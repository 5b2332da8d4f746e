package verify

import (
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

// withCause adds the cause and its fix to a difference. The parameter in is the step whose function differed, or nil.
func (v *verifier) withCause(f Finding, x *execution, in *call) Finding {
	best, least := v.lostVariable(in), unrelated
	for _, u := range v.outline.Unsaved {
		if distance := v.distance(u, f, x, in); distance < least && v.lostVariable(in) == nil {
			best, least = u, distance
		}
	}
	switch {
	case best != nil:
		return f.causedBy(best)
	case x.isGo && slices.ContainsFunc(x.lastRun, func(r stepRequest) bool { return r.inBranch }):
		f.Text += " Goroutines finish in a different order in each run. Sort their results before you use them, or use sim.Select for a race."
	default:
		f.Text += " A value that the workflow reads outside its steps has changed. Read it inside a step, and use the step's result."
	}
	return f
}

const unrelated = 1 << 20

// distance says how far a value is from explaining a finding: mostly, how many lines before it the value is used.
func (v *verifier) distance(u *outline.Unsaved, f Finding, x *execution, in *call) int {
	const below, otherFile, unlikely = 1 << 10, 1 << 14, 1 << 16
	distance := unrelated
	if in != nil && slices.Contains(u.Steps, v.siteOf(in).step) && u.Kind != outline.SetByStep {
		distance = 1
	}
	for _, use := range u.Uses {
		switch lines := f.Line - use.Line; {
		case in != nil && u.Kind != outline.MapOrder:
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
	moved := x.now.After(lab.SimulationStart)
	if distance > 0 && (u.Kind == outline.Clock && !moved || u.Kind != outline.Clock && moved && (x.downtime || x.reentered)) {
		distance += unlikely
	}
	return distance
}

func (f Finding) causedBy(u *outline.Unsaved) Finding {
	at, source := Place(u.Place), fmt.Sprintf("The call %s on line %s", u.Text, Place(u.Place))
	if u.Variable != "" {
		source = fmt.Sprintf("The variable %s comes from %s on line %s, which", u.Variable, u.Text, at)
	}
	f.Text += " " + map[outline.Kind]string{
		outline.Clock:  source + " reads the clock outside any step, so each replay gets a later time. Read the time inside a step, and use the step's result.",
		outline.Random: source + " is outside any step, so each replay gets a new random value. Make the value inside a step, and use the step's result.",
		outline.MapOrder: fmt.Sprintf("The range over the map %s on line %s has a different order in each run. "+
			"Range over its sorted keys, with slices.Sorted(maps.Keys(…)).", shorten(u.Text), at),
		outline.SetByStep: fmt.Sprintf("The step on line %s sets the variable %s, but a replay skips finished steps, so the variable is not set again. "+
			"Return the value from that step, and use the step's result.", at, u.Variable),
		outline.Global: fmt.Sprintf("Line %s changes the global variable %s, so its value depends on earlier runs in the same process. "+
			"Declare it inside the workflow.", at, u.Variable),
	}[u.Kind]
	if u.Kind == outline.MapOrder { // every step in the loop differs for this one reason
		f.causes = append(f.causes, cause{code: tracer.CodeNondeterminism, line: at})
	}
	return f
}

// withCauses explains the engine's warnings of nondeterminism, and the keys that changed only because a map's order did.
func (v *verifier) withCauses(found []Finding, x *execution) []Finding {
	for i, f := range found {
		if f.Code == tracer.CodeNondeterminism {
			found[i] = v.withCause(f, x, nil)
		}
		for _, u := range v.unsaved(outline.MapOrder) {
			if j := slices.IndexFunc(x.effects, func(e effect) bool {
				return f.Code == tracer.CodeRepeatedEffect && f.IsAt(e.Event) && e.Value != "" && slices.Contains(v.usersOf(u, x), x.byKey[keyOf(e.Event)])
			}); j >= 0 {
				found[i] = differs(lineOf(x.effects[j].Event), fmt.Sprintf("In a replay step %q runs for a different item.", shorten(x.effects[j].Step))).causedBy(u)
			}
		}
	}
	return found
}

const timePattern = `\d{4}-\d\d-\d\d([T ][\d:.]+)?|\b1\d{9}(\d{3})?\b`

var (
	timeText  = regexp.MustCompile(timePattern)
	valueText = regexp.MustCompile(timePattern + `|[[:alnum:]]{3,}`)
	numeric   = regexp.MustCompile(`^[\d:.T -]+$`)
)

// endingsMayDiffer reports whether two executions end differently only in a time, a duration or an unused ID.
func (v *verifier) endingsMayDiffer(x, reference *execution) bool {
	timeless := func(x *execution) string { return timeText.ReplaceAllString(string(x.result)+x.cause, "") }
	isUsed := func(u *outline.Unsaved) bool { return u.Uses != nil }
	if x.outcome == tracer.Crashed && x.cause == v.baseline.cause { // it crashes without any fault, too
		return true
	}
	return x.outcome == reference.outcome && !slices.ContainsFunc(v.unsaved(outline.SetByStep), func(u *outline.Unsaved) bool { return u.Direct }) &&
		(timeless(x) == timeless(reference) || slices.ContainsFunc(v.unsaved(outline.Clock), isUsed) ||
			x.isInngest && slices.ContainsFunc(v.unsaved(outline.Random), isUsed))
}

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
func (v *verifier) splitValue(x, reference *execution) (_ Finding, found bool) {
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
					return differs(Place(u.Place), fmt.Sprintf("In a replay the workflow returns a different value from the one that step %s used, "+
						"but in an uninterrupted run they are the same.", quoteStep(first.key))).causedBy(u), true
				}
				return differs(Place(u.Place), fmt.Sprintf("In a replay steps %s and %s see different values, but in an uninterrupted run they see the same one.",
					quoteStep(first.key), quoteStep(second.key))).causedBy(u), true
			}
		}
	}
	return Finding{}, false
}

// isSplit reports whether two steps share fewer values in x than in the reference run.
func (v *verifier) isSplit(u *outline.Unsaved, x, reference *execution, first, second *call) bool {
	// Steps that each read the clock may get the same time by chance.
	byChance := v.siteOf(first).step.ReadsClock && (second == nil || v.siteOf(second).step.ReadsClock)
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
