package verify

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"reentry/sim"
	"reentry/sim/lab"
	"reentry/tracer"
)

// examine returns the bugs that an execution shows.
func (v *verifier) examine(ctx context.Context, x, baseline *execution) (found []Finding, err error) {
	defer func() {
		for i := range found {
			found[i].Trial = x.trial
		}
	}()
	if x.trial.FromOld {
		return v.examineDeploy(ctx, x, baseline)
	}
	found = append(repeatedEffects(x), warningsOf(x)...)
	if slices.ContainsFunc(found, Finding.isDivergence) {
		return found, nil
	}
	difference, err := v.firstDifference(ctx, x)
	if err != nil {
		return nil, err
	}
	if found = append(found, difference...); len(found) == 0 && x.crashesOnlyWithFault(baseline) {
		found = append(found, crashed(x))
	}
	return found, nil
}

// repeatedEffects finds each effect that happened more often in total than in any one
// attempt of its step or, outside a step, in any one run.
func repeatedEffects(x *execution) (found []Finding) {
	type place struct {
		step sim.Key
		line sourceLine
		name string
	}
	type attempt struct {
		place
		number int
	}
	done, calls, most := map[place][]effect{}, map[attempt]int{}, map[place]int{}
	for _, e := range x.effects {
		at := place{keyOf(e.Event), lineOf(e.Event), e.Text}
		calls[attempt{at, e.attempt}]++
		if most[at] = max(most[at], calls[attempt{at, e.attempt}]); e.State == tracer.StateDone {
			done[at] = append(done[at], e)
		}
	}
	for _, e := range x.effects {
		at := place{keyOf(e.Event), lineOf(e.Event), e.Text}
		if times := done[at]; len(times) > most[at] {
			found = append(found, repeatedEffect(times[0].Event, times[most[at]].Event, len(times)))
			delete(done, at)
		}
	}
	return found
}

// scheduleWarnings are caused by a schedule's faults, not by the workflow.
var scheduleWarnings = []tracer.Code{
	tracer.CodeUnreached, tracer.CodeMissedEvent, tracer.CodeLosingEvent, tracer.CodeUnheardEvent, tracer.CodeRefusedEvent,
}

// warningsOf returns the engine's warnings that show a bug. They are only reliable
// when every step interrupts the workflow, so those of other executions are ignored.
func warningsOf(x *execution) (found []Finding) {
	unawaited := x.outcome != tracer.Completed // a workflow that fails may well leave steps behind
	for _, w := range x.warnings {
		switch {
		case x.trial.Interrupt == lab.NoInterrupt, w.Code == tracer.CodeLeak:
		case slices.Contains(scheduleWarnings, w.Code):
		case w.Code == tracer.CodeUnawaitedStep && unawaited:
		default:
			unawaited = unawaited || w.Code == tracer.CodeUnawaitedStep // the steps after it are left for the same reason
			found = append(found, x.warned(w))
		}
	}
	// The engine still executes such a step, so it has no warning for it.
	if e := x.unawaited; e != nil && !unawaited && len(x.failures()) == 0 {
		found = append(found, x.warned(tracer.Event{Code: tracer.CodeUnawaitedStep, Step: e.Step, Repeat: e.Repeat, File: e.File, Line: e.Line, Text: fmt.Sprintf(
			"The workflow returned without waiting for step %s. Wait for its goroutine or, if it is a race, use sim.Select.", quoteStep(keyOf(*e)))}))
	}
	return found
}

// firstDifference compares an execution with its reference run, and returns at most one finding.
func (v *verifier) firstDifference(ctx context.Context, x *execution) ([]Finding, error) {
	if x.outcome == tracer.Stopped && x.limit != tracer.CodeTime {
		return nil, nil
	}
	reference, err := v.reference(ctx, x)
	switch {
	case err != nil:
		return nil, err
	case x.hangsOnlyInReplay(reference):
		return []Finding{v.withCause(hung(x), x, nil)}, nil
	case x.outcome == tracer.Stopped, reference.outcome == tracer.Stopped:
		x.uncompared = reference
		return nil, nil
	}
	if f, differs := stepsDiffer(x, reference); differs {
		return []Finding{v.withCause(f, x, nil)}, nil
	}
	if i := x.warning(tracer.CodeNondeterminism); i >= 0 {
		return []Finding{x.warned(x.warnings[i])}, nil // the same steps, in another order
	}
	for _, d := range v.differencesInSteps(x, reference) {
		what := d.what
		if v.readsLostVariable(d.in) {
			what += d.observe(x)
		}
		stable, err := v.stable.get(what, func() (bool, error) { return v.isReproducible(ctx, x, d) })
		if err != nil {
			return nil, err
		}
		if stable {
			return []Finding{v.withCause(d.finding, x, d.in)}, nil
		}
	}
	if f, differs := endingsDiffer(x, reference); differs {
		return []Finding{v.withCause(f, x, nil)}, nil
	}
	return nil, nil
}

// stepsDiffer compares which steps were called. It ignores their order, which varies in parallel branches.
func stepsDiffer(x, reference *execution) (_ Finding, differs bool) {
	failed := len(x.failures()) > 0 // then it may abandon its other branches at any point
	notIn := func(other *execution) func(stepRequest) bool {
		asked := other.lastKeys()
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
	if x.isUnfinished() || ending(x) == ending(reference) && x.result == reference.result {
		return Finding{}, false
	}
	f := diverged(x.lastRun, len(x.lastRun), fmt.Sprintf("In a replay the workflow %s, but in an uninterrupted run it %s.", ending(x), ending(reference)))
	if x.endLine.number != 0 {
		f.File, f.Line = x.endLine.file, x.endLine.number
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
	var lines []sourceLine
	for _, e := range slices.Concat(x.effects, reference.effects) {
		if !slices.Contains(lines, lineOf(e.Event)) {
			lines = append(lines, lineOf(e.Event))
		}
	}
	for _, line := range lines {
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
			both := slices.Concat(x.effects, reference.effects)
			first := both[slices.IndexFunc(both, func(e effect) bool { return lineOf(e.Event) == line })]
			found = append(found, difference{fmt.Sprint("effect ", line), effectsOf, differs(line,
				fmt.Sprintf("In a replay this line's effect is %s, but in an uninterrupted run it is %s.", shorten(ours), shorten(theirs))), x.byKey[keyOf(first.Event)]})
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
	seen, readsLostVariable := map[string]bool{}, v.readsLostVariable(d.in)
	if t := x.trial; readsLostVariable {
		t.Seed++
		again, _, err := v.repeat(ctx, t, v.spec(t, v.pool))
		if err != nil {
			return false, err
		}
		readsLostVariable = d.observe(again) == d.observe(x)
	}
	for i := range uint64(samples) {
		reference, _, err := v.runReference(ctx, x, v.pool, x.trial.Seed+i+1, time.Duration(i)*(41*24*time.Hour+5*time.Hour+7*time.Minute+11*time.Second))
		if err != nil {
			return false, err
		}
		if seen[d.observe(reference)] = true; len(seen) > 1 && (!readsLostVariable || seen[d.observe(x)]) {
			return false, nil
		}
	}
	differing := 0
	for i := uint64(0); i < samples && differing < often; i++ {
		t := x.trial
		t.Seed += i
		again, _, err := v.repeat(ctx, t, v.spec(t, v.pool))
		if err != nil {
			return false, err
		}
		if len(seen) > 1 && d.observe(again) != d.observe(x) {
			return false, nil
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
