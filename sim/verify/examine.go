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

// examine returns what a life shows to be wrong.
func (v *verifier) examine(ctx context.Context, l, undisturbed *life) (found []Finding, err error) {
	if l.trial.FromOld {
		if found, err = v.examineDeploy(ctx, l, undisturbed); err != nil {
			return nil, err
		}
	} else {
		found = append(repeatedEffects(l), warningsOf(l)...)
		difference, err := v.difference(ctx, l, !slices.ContainsFunc(found, func(f Finding) bool { return f.Code == tracer.CodeNondeterminism }))
		if err != nil {
			return nil, err
		}
		if found = append(found, difference...); len(found) == 0 && l.crashesUnlike(undisturbed) {
			found = append(found, crashed(l))
		}
	}
	for i := range found {
		found[i].Trial = l.trial
	}
	return found, nil
}

// repeatedEffects finds each effect that was done more often than in any one
// execution of its step or, outside a step, in any one run.
func repeatedEffects(l *life) (found []Finding) {
	type place struct {
		step sim.Key
		line sourceLine
		name string
	}
	type execution struct {
		place
		number int
	}
	done, calls, most := map[place][]effect{}, map[execution]int{}, map[place]int{}
	for _, e := range l.effects {
		at := place{keyOf(e.Event), lineOf(e.Event), e.Text}
		calls[execution{at, e.execution}]++
		if most[at] = max(most[at], calls[execution{at, e.execution}]); e.State == tracer.StateDone {
			done[at] = append(done[at], e)
		}
	}
	for _, e := range l.effects {
		at := place{keyOf(e.Event), lineOf(e.Event), e.Text}
		if times := done[at]; len(times) > most[at] {
			found = append(found, repeatedEffect(times[0].Event, times[most[at]].Event, len(times)))
			delete(done, at)
		}
	}
	return found
}

// ofTheSchedule are the warnings about what a schedule did, and not about the workflow.
var ofTheSchedule = []tracer.Code{
	tracer.CodeUnreached, tracer.CodeMissedEvent, tracer.CodeLosingEvent, tracer.CodeUnheardEvent, tracer.CodeRefusedEvent,
}

// warningsOf returns the engine's own warnings that tell of a mistake. They are
// made for a run that is interrupted, so those of any other are passed over.
func warningsOf(l *life) (found []Finding) {
	unawaited := l.outcome != tracer.Completed // a workflow that fails may well leave steps behind
	for _, w := range l.warnings {
		switch {
		case l.trial.Interrupt == lab.NoInterrupt, w.Code == tracer.CodeLeak:
		case slices.Contains(ofTheSchedule, w.Code):
		case w.Code == tracer.CodeUnawaitedStep && unawaited:
		default:
			unawaited = unawaited || w.Code == tracer.CodeUnawaitedStep // the steps after it are left for the same reason
			found = append(found, l.warned(w))
		}
	}
	// The engine executes such a step all the same, and so has no warning for it.
	if e := l.forsaken; e != nil && !unawaited && l.failures() == 0 {
		found = append(found, l.warned(tracer.Event{Code: tracer.CodeUnawaitedStep, File: e.File, Line: e.Line, Text: fmt.Sprintf(
			"The workflow returned without waiting for step %s. Wait for its goroutine or, if it is a race, use sim.Select.", said(keyOf(*e)))}))
	}
	return found
}

// difference compares a life with its reference, and returns the first thing in which they differ.
func (v *verifier) difference(ctx context.Context, l *life, wanted bool) ([]Finding, error) {
	if !wanted || l.outcome == tracer.Stopped && l.limit != tracer.CodeTime {
		return nil, nil
	}
	reference, err := v.reference(ctx, l)
	switch {
	case err != nil:
		return nil, err
	case l.hangsUnlike(reference):
		return []Finding{v.explained(hung(l), l, nil)}, nil
	case l.outcome == tracer.Stopped, reference.outcome == tracer.Stopped:
		l.uncompared = reference
		return nil, nil
	}
	if f, differs := stepsDiffer(l, reference); differs {
		return []Finding{v.explained(f, l, nil)}, nil
	}
	if i := slices.IndexFunc(l.warnings, func(w tracer.Event) bool { return w.Code == tracer.CodeNondeterminism }); i >= 0 {
		return []Finding{l.warned(l.warnings[i])}, nil // the same steps, in another order
	}
	for _, d := range v.differencesInSteps(l, reference) {
		what := d.what
		if v.readsLost(d.in) {
			what += d.observe(l)
		}
		stable, err := v.stable.get(what, func() (bool, error) { return v.isMoreThanChance(ctx, l, d) })
		if err != nil {
			return nil, err
		}
		if stable {
			return []Finding{v.explained(d.finding, l, d.in)}, nil
		}
	}
	if f, differs := endingsDiffer(l, reference); differs {
		return []Finding{v.explained(f, l, nil)}, nil
	}
	return nil, nil
}

// stepsDiffer compares the steps that were asked for, in any order: parallel branches have none.
func stepsDiffer(l, reference *life) (_ Finding, differs bool) {
	failed := l.failures() > 0 // then it may give up on its other branches, however far they have come
	notIn := func(other *life) func(asking) bool {
		asked := map[sim.Key]bool{}
		for _, a := range other.lastRun {
			asked[a.key] = true
		}
		return func(a asking) bool { return !asked[a.key] && (!failed || !a.inBranch) }
	}
	extra, missing := slices.IndexFunc(l.lastRun, notIn(reference)), slices.IndexFunc(reference.lastRun, notIn(l))
	switch {
	case extra >= 0 && missing >= 0:
		return l.diverged(l.lastRun, extra, fmt.Sprintf("In a replay the workflow asks for step %s, but in an uninterrupted run it asks for %s.",
			said(l.lastRun[extra].key), said(reference.lastRun[missing].key))), true
	case extra >= 0:
		return l.diverged(l.lastRun, extra, fmt.Sprintf("In a replay the workflow asks for step %s, but in an uninterrupted run it does not.",
			said(l.lastRun[extra].key))), true
	case missing >= 0 && !l.isUnfinished(): // one that is has yet to come to it
		return l.diverged(reference.lastRun, missing, fmt.Sprintf("In a replay the workflow ends as %s without asking for step %s, but an uninterrupted run asks for it.",
			l.outcome, said(reference.lastRun[missing].key))), true
	}
	return Finding{}, false
}

func endingsDiffer(l, reference *life) (_ Finding, differs bool) {
	failures := l.failures()
	ending := func(l *life) string {
		switch {
		case l.result != "":
			return fmt.Sprintf("returns %s", brief(string(l.result)))
		case l.outcome == tracer.Failed && failures <= 1: // of several, it may report whichever it hears of first
			return fmt.Sprintf("fails with %q", brief(l.cause))
		}
		return "ends as " + string(l.outcome)
	}
	if l.isUnfinished() || ending(l) == ending(reference) && l.result == reference.result {
		return Finding{}, false
	}
	f := l.diverged(l.lastRun, len(l.lastRun), fmt.Sprintf("In a replay the workflow %s, but in an uninterrupted run it %s.", ending(l), ending(reference)))
	if l.endLine.number != 0 {
		f = f.at(l.endLine)
	}
	return f, true
}

// A difference is in what a step's function did. That may be its right, since it
// may read the clock or throw a die.
type difference struct {
	what    string // names it in any life
	observe func(*life) string
	finding Finding
	in      *call // the step whose function it is, if any
}

// differencesInSteps compares effects by name and key, and then results.
func (v *verifier) differencesInSteps(l, reference *life) (found []difference) {
	// A step that a kill cut short for good, or whose luck was not the same, is not compared.
	comparable := func(e effect) bool {
		c, twin := l.byKey[keyOf(e.Event)], reference.byKey[keyOf(e.Event)]
		return e.Step == "" || c != nil && twin != nil && c.saved != nil && twin.saved != nil && twin.ownOutcome().State == c.saved.State
	}
	var lines []sourceLine
	for _, e := range slices.Concat(l.effects, reference.effects) {
		if !slices.Contains(lines, lineOf(e.Event)) {
			lines = append(lines, lineOf(e.Event))
		}
	}
	for _, line := range lines {
		effectsOf := func(l *life) string {
			var done []string
			for _, e := range l.effects {
				if lineOf(e.Event) == line && comparable(e) {
					done = append(done, fmt.Sprintf("%s with the key %q", e.Text, e.Value))
				}
			}
			slices.Sort(done)
			return cmp.Or(strings.Join(slices.Compact(done), ", "), "nothing")
		}
		if ours, theirs := effectsOf(l), effectsOf(reference); ours != theirs {
			both := slices.Concat(l.effects, reference.effects)
			first := both[slices.IndexFunc(both, func(e effect) bool { return lineOf(e.Event) == line })]
			found = append(found, difference{fmt.Sprint("effect ", line), effectsOf, differs(line,
				fmt.Sprintf("In a replay this line does %s, but in an uninterrupted run it does %s.", brief(ours), brief(theirs))), l.byKey[keyOf(first.Event)]})
		}
	}
	for _, c := range l.calls {
		if twin := reference.byKey[c.key]; twin != nil && twin.own != nil && !c.isWait && v.mustAgree(c) {
			resultOf := func(l *life) string {
				if c := l.byKey[c.key]; c != nil && c.saved != nil {
					return cmp.Or(c.ownOutcome().Value, "an error")
				}
				return ""
			}
			found = append(found, difference{fmt.Sprint("result ", c.line), resultOf, differs(c.line,
				fmt.Sprintf("In a replay step %s returns %s, but in an uninterrupted run it returns %s.", said(c.key), brief(resultOf(l)), brief(resultOf(reference)))), c})
		}
	}
	return found
}

// isMoreThanChance reports whether the straight run always does the same, whatever
// the time and the dice, while the replay often does not. For a step that reads a
// lost variable, it is enough that no straight run does what two replays both do.
func (v *verifier) isMoreThanChance(ctx context.Context, l *life, d difference) (bool, error) {
	const samples, often = 20, 6
	seen, readsLost := map[string]bool{}, v.readsLost(d.in)
	if t := l.trial; readsLost {
		t.Seed++
		again, _, err := v.repeat(ctx, t, v.spec(t, v.pool))
		if err != nil {
			return false, err
		}
		readsLost = d.observe(again) == d.observe(l)
	}
	for i := range uint64(samples) {
		reference, _, err := v.straight(ctx, l, v.pool, l.trial.Seed+i+1, time.Duration(i)*(41*24*time.Hour+5*time.Hour+7*time.Minute+11*time.Second))
		if err != nil {
			return false, err
		}
		if seen[d.observe(reference)] = true; len(seen) > 1 && (!readsLost || seen[d.observe(l)]) {
			return false, nil
		}
	}
	differing := 0
	for i := uint64(0); i < samples && differing < often; i++ {
		t := l.trial
		t.Seed += i
		again, _, err := v.repeat(ctx, t, v.spec(t, v.pool))
		if err != nil {
			return false, err
		}
		if len(seen) > 1 && d.observe(again) != d.observe(l) {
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
