package verify

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"reentry/sim"
	"reentry/sim/internal/outline"
	"reentry/sim/lab"
	"reentry/tracer"
)

// firstDifference compares an execution with its reference run, and returns at most one finding.
func (v *verifier) firstDifference(ctx context.Context, x *execution) ([]Finding, error) {
	if x.outcome == tracer.Stopped && x.limit != tracer.CodeTime {
		return nil, nil
	}
	reference, err := v.reference(ctx, x)
	switch {
	case err != nil:
		return nil, err
	case x.limit == tracer.CodeTime && x.lastLine().Line != 0 && reference.outcome != tracer.Stopped && x.finalGap >= max(minHang, 10*reference.longestGap):
		f := differs(x.lastLine(), fmt.Sprintf("A replay hangs here: it made no progress for %s, but an uninterrupted run does not hang.", x.finalGap.Round(time.Second)))
		f.hangs = true
		return []Finding{v.withCause(f, x, nil)}, nil
	case x.outcome == tracer.Stopped, reference.outcome == tracer.Stopped:
		x.uncompared = reference
		return nil, nil
	case x.downtime && reference.outcome == tracer.Waiting && slices.ContainsFunc(reference.calls, x.skipped):
		return nil, nil // the sleep may have been over before the restart, but the reference run is still in it
	}
	if f, differs := stepsDiffer(x, reference); differs {
		return []Finding{v.withCause(f, x, nil)}, nil
	}
	if i := x.warning(tracer.CodeNondeterminism); i >= 0 {
		return []Finding{v.withCause(x.warned(x.warnings[i]), x, nil)}, nil // the same steps, in another order
	}
	if f, split := v.splitValue(x, reference); split {
		return []Finding{f}, nil
	}
	for _, d := range v.differencesInSteps(x, reference) {
		what := d.what
		if v.lostVariable(d.in) != nil {
			what += d.observe(x)
		}
		if stable, err := v.stable.get(what, func() (bool, error) { return v.isReproducible(ctx, x, d) }); stable || err != nil {
			return []Finding{v.withCause(d.finding, x, d.in)}, err
		}
	}
	if f, differs := endingsDiffer(x, reference); differs && !v.endingsMayDiffer(x, reference) {
		return []Finding{v.withCause(f, x, nil)}, nil
	}
	return nil, nil
}

// stepsDiffer compares which steps were called. It ignores their order, which varies in parallel branches.
func stepsDiffer(x, reference *execution) (_ Finding, differs bool) {
	failed := len(x.failures()) > 0 // then it may abandon its other branches at any point
	notIn := func(other *execution) func(stepRequest) bool {
		asked := other.lastKeys()
		for _, sleep := range other.endedSleeps() {
			asked[sleep] = true
		}
		return func(a stepRequest) bool { return !asked[a.key] && (!failed || !a.inBranch) }
	}
	extra, missing := slices.IndexFunc(x.lastRun, notIn(reference)), slices.IndexFunc(reference.lastRun, notIn(x))
	switch {
	case extra >= 0 && missing >= 0:
		return diverged(x.lastRun, extra, fmt.Sprintf("In a replay the workflow calls step %s, but in an uninterrupted run it calls %s.",
			quoteStep(x.lastRun[extra].key), quoteStep(reference.lastRun[missing].key))), true
	case extra >= 0:
		return diverged(x.lastRun, extra, fmt.Sprintf("In a replay the workflow calls step %s, but in an uninterrupted run it does not.",
			quoteStep(x.lastRun[extra].key))), true
	case missing >= 0 && !x.isUnfinished(): // an unfinished one may still reach it
		return diverged(reference.lastRun, missing, fmt.Sprintf("In a replay the workflow ends without calling step %s, but an uninterrupted run calls it.",
			quoteStep(reference.lastRun[missing].key))), true
	}
	return Finding{}, false
}

// skipped reports whether a call is a sleep that the last run left out.
func (x *execution) skipped(c *call) bool { return c.isSleep && !x.lastKeys()[c.key] }

// endedSleeps returns the sleeps that an earlier run began, and that the last run left out. That is harmless.
func (x *execution) endedSleeps() (keys []sim.Key) {
	for _, c := range x.calls {
		if x.skipped(c) && !c.until.After(x.now) {
			keys = append(keys, c.key)
		}
	}
	return keys
}

func endingsDiffer(x, reference *execution) (_ Finding, differs bool) {
	failures := len(x.failures())
	ending := func(x *execution) string {
		switch {
		case x.result != "":
			return fmt.Sprintf("returns %s", shorten(string(x.result)))
		case x.outcome == tracer.Failed && failures <= 1: // with several failures, it may report any of them
			return fmt.Sprintf("fails with %q", shorten(x.cause))
		}
		return fmt.Sprintf("ends with the outcome %q", x.outcome)
	}
	// If it crashed inside a step, the reference run has no result for that step, and waits.
	if x.isUnfinished() || x.outcome == tracer.Crashed && reference.isUnfinished() || ending(x) == ending(reference) && x.result == reference.result {
		return Finding{}, false
	}
	f := diverged(x.lastRun, len(x.lastRun), fmt.Sprintf("In a replay the workflow %s, but in an uninterrupted run it %s.", ending(x), ending(reference)))
	if x.endLine.Line != 0 {
		f.File, f.Line = x.endLine.File, x.endLine.Line
	}
	return f, true
}

// A difference is a mismatch in what a step's function did. It may be harmless,
// because a step is allowed to read the clock or use random numbers.
type difference struct {
	what    string // identifies it across executions
	observe func(*execution) string
	finding Finding
	in      *call // the step whose function it is, if any
}

// differencesInSteps compares effects by name and key, and then results.
func (v *verifier) differencesInSteps(x, reference *execution) (found []difference) {
	// Skip a step that never finished, or that failed in only one of the two.
	comparable := func(e effect) bool {
		c, other := x.byKey[keyOf(e.Event)], reference.byKey[keyOf(e.Event)]
		return e.Step == "" || c != nil && other != nil && c.saved != nil && other.saved != nil && other.actualOutcome().State == c.saved.State
	}
	for _, onLine := range groupBy(slices.Concat(x.effects, reference.effects), func(e effect) Place { return lineOf(e.Event) }) {
		line := lineOf(onLine[0].Event)
		effectsOf := func(x *execution) string {
			var done []string
			for _, e := range x.effects {
				if lineOf(e.Event) == line && comparable(e) {
					done = append(done, fmt.Sprintf("%q with the key %q", e.Text, e.Value))
				}
			}
			slices.Sort(done)
			return cmp.Or(strings.Join(slices.Compact(done), ", "), "none")
		}
		if ours, theirs := effectsOf(x), effectsOf(reference); ours != theirs {
			found = append(found, difference{fmt.Sprint("effect ", line), effectsOf, differs(line,
				fmt.Sprintf("In a replay this line's effect is %s, but in an uninterrupted run it is %s.", shorten(ours), shorten(theirs))), x.byKey[keyOf(onLine[0].Event)]})
		}
	}
	for _, c := range x.calls {
		if other := reference.byKey[c.key]; other != nil && other.overruled != nil && !c.isWait && v.mustAgree(x, c) {
			resultOf := func(x *execution) string {
				if c := x.byKey[c.key]; c != nil && c.saved != nil {
					return cmp.Or(c.actualOutcome().Value, "an error")
				}
				return ""
			}
			found = append(found, difference{fmt.Sprint("result ", c.line), resultOf, differs(c.line,
				fmt.Sprintf("In a replay step %s returns %s, but in an uninterrupted run it returns %s.", quoteStep(c.key), shorten(resultOf(x)), shorten(resultOf(reference)))), c})
		}
	}
	return found
}

// isReproducible reports whether a difference is caused by replay and not by chance: reference
// runs agree at any time and with any seed, while replays often differ. For a step that reads a
// lost variable, it is enough that two replays agree and that no reference run matches them.
func (v *verifier) isReproducible(ctx context.Context, x *execution, d difference) (bool, error) {
	const samples, often = 20, 6
	seen := map[string]bool{}
	for i := range uint64(samples) {
		reference, err := v.runReference(ctx, x, v.pool, i)
		if err != nil {
			return false, err
		}
		if seen[d.observe(reference)] = true; len(seen) > 1 && (v.lostVariable(d.in) == nil || seen[d.observe(x)]) {
			return false, nil
		}
	}
	differing := 0
	for t := x.trial; t.Seed-x.trial.Seed < samples && differing < often; t.Seed++ {
		again, err := v.repeat(ctx, t, lab.Simulation{Pool: v.pool})
		if err != nil || len(seen) > 1 && d.observe(again) != d.observe(x) {
			return false, err
		}
		reference, err := v.reference(ctx, again)
		if err != nil {
			return false, err
		}
		if slices.ContainsFunc(v.differencesInSteps(again, reference), func(other difference) bool { return other.what == d.what }) {
			differing++
		}
	}
	return differing == often, nil
}

// lostVariable returns a variable that a step reads and that only another step's function sets, so a replay loses it.
func (s *search) lostVariable(c *call) *outline.Unsaved {
	if c == nil || s.siteOf(c).step == nil {
		return nil
	}
	return s.outline.LostTo(s.siteOf(c).step)
}

// mustAgree reports whether a step must return the same result as in an uninterrupted run. In a later process it
// need not if time has passed, if a repeated attempt may have changed a file, or if it uses an in-memory fake of a service.
func (s *search) mustAgree(x *execution, c *call) bool {
	step := s.siteOf(c).step
	repeated := func(other *call) bool { return other.attempts > 1 }
	return c.inFirstProcess || s.lostVariable(c) != nil || step != nil && !x.downtime && !s.outline.UsesService(step) && !slices.ContainsFunc(x.calls, repeated)
}
