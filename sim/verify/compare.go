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

// firstDifference compares an execution with its reference run. The finding has no code if they agree.
func (v *verifier) firstDifference(ctx context.Context, x *execution) (none Finding, _ error) {
	if x.outcome == tracer.Stopped && x.limit != tracer.CodeTime {
		return none, nil
	}
	reference, err := v.reference(ctx, x)
	switch {
	case err != nil:
		return none, err
	case x.limit == tracer.CodeTime && x.lastLine().Line != 0 && reference.outcome != tracer.Stopped && x.finalGap >= max(minHang, 10*reference.longestGap):
		f := differs(x.lastLine(), "A replay hangs here: it made no progress for %s, but an uninterrupted run does not hang.", x.finalGap.Round(time.Second))
		f.hangs = true
		return f, nil
	case x.outcome == tracer.Stopped, reference.outcome == tracer.Stopped:
		x.uncompared = reference
		return none, nil
	case x.downtime && reference.outcome == tracer.Waiting && slices.ContainsFunc(reference.calls, x.skipped):
		return none, nil // the sleep may have been over before the restart, but the reference run is still in it
	}
	if f := stepsDiffer(x, reference); f.Code != "" {
		return f, nil
	}
	if i := x.warning(tracer.CodeNondeterminism); i >= 0 {
		return x.warned(x.warnings[i]), nil // the same steps, in another order
	}
	if f := v.splitValue(x, reference); f.Code != "" {
		return f, nil
	}
	for _, d := range v.differencesInSteps(x, reference) {
		what := d.what
		if v.stepOf(d.in).Lost != nil {
			what += d.observe(x)
		}
		if stable, err := v.stable.get(what, func() (bool, error) { return v.isReproducible(ctx, x, d) }); stable || err != nil {
			d.finding.in = d.in
			return d.finding, err
		}
	}
	return v.endingsDiffer(x, reference), nil
}

// stepsDiffer compares which steps were called. It ignores their order, which varies in parallel branches.
func stepsDiffer(x, reference *execution) Finding {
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
		return diverged(x.lastRun, extra, "In a replay the workflow calls step %s, but in an uninterrupted run it calls %s.",
			quoteStep(x.lastRun[extra].key), quoteStep(reference.lastRun[missing].key))
	case extra >= 0:
		return diverged(x.lastRun, extra, "In a replay the workflow calls step %s, but in an uninterrupted run it does not.",
			quoteStep(x.lastRun[extra].key))
	case missing >= 0 && !x.isUnfinished(): // an unfinished one may still reach it
		return diverged(reference.lastRun, missing, "In a replay the workflow ends without calling step %s, but an uninterrupted run calls it.",
			quoteStep(reference.lastRun[missing].key))
	}
	return Finding{}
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

// endingsDiffer allows two executions to end with a different time, duration or unused ID.
func (v *verifier) endingsDiffer(x, reference *execution) Finding {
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
	timeless := func(x *execution) string { return timeText.ReplaceAllString(string(x.result)+x.cause, "") }
	losesVariable := slices.ContainsFunc(v.unsaved(outline.SetByStep), func(u *outline.Unsaved) bool { return u.Direct })
	switch {
	case x.isUnfinished(), ending(x) == ending(reference) && x.result == reference.result:
	case x.outcome == tracer.Crashed && reference.isUnfinished(): // it crashed inside a step, so the reference run has no result for that
	case x.outcome == tracer.Crashed && x.cause == v.baseline.cause: // it crashes without any fault, too
	case x.outcome == reference.outcome && !losesVariable && (timeless(x) == timeless(reference) || v.uses(outline.Clock) || x.isInngest && v.uses(outline.Random)):
	default:
		f := diverged(x.lastRun, len(x.lastRun), "In a replay the workflow %s, but in an uninterrupted run it %s.", ending(x), ending(reference))
		if x.endLine.Line != 0 {
			f.File, f.Line = x.endLine.File, x.endLine.Line
		}
		return f
	}
	return Finding{}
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
	// A retry may take another branch, as when it updates the row that its first attempt inserted.
	onlyInRetry := func(e effect) bool {
		return e.Step != "" && e.attempt > 1 && !slices.ContainsFunc(reference.effects, func(other effect) bool { return other.Text == e.Text })
	}
	for _, onLine := range groupBy(slices.Concat(x.effects, reference.effects), func(e effect) Place { return lineOf(e.Event) }) {
		line := lineOf(onLine[0].Event)
		effectsOf := func(x *execution) string {
			var done []string
			for _, e := range x.effects {
				if lineOf(e.Event) == line && comparable(e) && !onlyInRetry(e) {
					done = append(done, fmt.Sprintf("%q with the key %q", e.Text, e.Value))
				}
			}
			slices.Sort(done)
			return cmp.Or(strings.Join(slices.Compact(done), ", "), "none")
		}
		if ours, theirs := effectsOf(x), effectsOf(reference); ours != theirs {
			found = append(found, difference{fmt.Sprint("effect ", line), effectsOf, differs(line,
				"In a replay this line's effect is %s, but in an uninterrupted run it is %s.", shorten(ours), shorten(theirs)), x.byKey[keyOf(onLine[0].Event)]})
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
				"In a replay step %s returns %s, but in an uninterrupted run it returns %s.", quoteStep(c.key), shorten(resultOf(x)), shorten(resultOf(reference))), c})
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
		if seen[d.observe(reference)] = true; len(seen) > 1 && (v.stepOf(d.in).Lost == nil || seen[d.observe(x)]) {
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

// mustAgree reports whether a step must return the same result as in an uninterrupted run. In a later process it
// need not if time has passed, if a repeated attempt may have changed a file, or if it uses an in-memory fake of a service.
func (s *search) mustAgree(x *execution, c *call) bool {
	step := s.siteOf(c).step
	repeated := func(other *call) bool { return other.attempts > 1 }
	return c.inFirstProcess || s.stepOf(c).Lost != nil || step != nil && !x.downtime && !step.UsesService && !slices.ContainsFunc(x.calls, repeated)
}
