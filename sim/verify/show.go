package verify

import (
	"cmp"
	"context"
	"slices"
	"time"

	"reentry/sim/lab"
	"reentry/tracer"
)

// maxRepeats is how often a trial is repeated to reproduce a finding. Go's randomness cannot be
// seeded: with 200 tries, a bug that shows one time in ten is missed once in a billion.
// JavaScript's is seeded, so only its clock varies.
var maxRepeats = map[string]int{"go": 200, "js": 5}

// A Showing is a trial's trace beside that of an uninterrupted run.
type Showing struct {
	Trace     *tracer.Trace // ends with a warning for each finding that the engine did not warn about
	Reference *tracer.Trace
	Findings  []Finding
	Repeats   int

	histories [2]*execution // of Trace and Reference
}

// Show runs a trial in processes of its own. If code is not empty, it repeats the trial until it finds that code.
func Show(ctx context.Context, opts Options, t Trial, code tracer.Code) (Showing, error) {
	s, err := newSearch(opts)
	if err != nil {
		return Showing{}, err
	}
	defer s.pool.Close()
	v := &verifier{search: s, input: t.Input}
	x, shown, err := v.show(ctx, t, func(f Finding) bool { return f.Code == code }, code != "")
	if err != nil {
		return shown, err
	}
	shown.histories[0] = x
	for _, f := range shown.Findings {
		if x.warning(f.Code) < 0 {
			shown.Trace.Append(tracer.Event{Kind: tracer.Warning, Run: tracer.NoRun, Code: f.Code, File: f.File, Line: f.Line, Text: f.Text, Micros: shown.Trace.At(shown.Trace.Len() - 1).Micros})
		}
	}
	if t.FromOld { // on the old code's memo, a reference run would diverge in the same way
		alone, err := v.runBaseline(ctx, false)
		if err == nil {
			shown.histories[1], shown.Reference, err = v.repeat(ctx, alone.trial, v.spec(alone.trial, v.pool.Fresh()))
		}
		return shown, err
	}
	shown.histories[1], shown.Reference, err = v.runReference(ctx, x, v.pool.Fresh(), t.Seed+1, 0)
	return shown, err
}

func (v *verifier) show(ctx context.Context, t Trial, wanted func(Finding) bool, repeat bool) (x *execution, shown Showing, err error) {
	for shown.Repeats = 1; ; shown.Repeats++ {
		v.references = memoized[string, *execution]{} // the reference run is random too
		if x, shown.Trace, shown.Findings, err = v.runTrial(ctx, t, v.pool.Fresh()); err != nil {
			return nil, shown, err
		}
		if !repeat || slices.ContainsFunc(shown.Findings, wanted) || shown.Repeats == maxRepeats[lab.Language(v.Program.File)] {
			return x, shown, nil
		}
		t.Seed++
	}
}

func (v *verifier) runTrial(ctx context.Context, t Trial, pool *lab.Pool) (*execution, *tracer.Trace, []Finding, error) {
	x, trace, err := v.repeat(ctx, t, v.spec(t, pool))
	if err != nil || x.notWorkflow {
		return nil, trace, nil, cmp.Or(err, ErrNoWorkflow)
	}
	fresh, err := v.runBaseline(ctx, false)
	if err != nil {
		return nil, trace, nil, err
	}
	found, err := v.examine(ctx, x, fresh)
	return x, trace, found, err
}

// confirm shrinks a finding's trial, and reports whether the finding is reproduced when processes are really killed.
func (v *verifier) confirm(ctx context.Context, f Finding, deadline time.Time) (_ Finding, confirmed bool) {
	if f.hangs {
		return f, true
	}
	same := func(other Finding) bool { return other.Code == f.Code && other.sharesCauseWith(f) }
	for _, t := range []Trial{v.shrink(ctx, f.Trial, same, deadline), f.Trial} {
		_, shown, err := v.show(ctx, t, same, true)
		if i := slices.IndexFunc(shown.Findings, same); i >= 0 {
			seen := shown.Findings[i]
			f.Trial, f.Text, f.File, f.Line = seen.Trial, seen.Text, seen.File, seen.Line
			return f, true
		} else if err != nil {
			return f, true
		}
	}
	return f, false
}

// shrink removes each action that the finding does not need, starting from the last.
func (v *verifier) shrink(ctx context.Context, t Trial, same func(Finding) bool, deadline time.Time) Trial {
	shows := func(smaller Trial) bool {
		if len(smaller.Actions) == 0 || time.Now().After(deadline) {
			return false
		}
		_, _, found, _ := v.runTrial(ctx, smaller, v.pool) // after an error there are no findings
		return slices.ContainsFunc(found, same)
	}
	if unseeded := (Trial{t.Interrupt, t.FromOld, 0, t.Input, t.Results, t.Actions}); lab.Language(v.Program.File) == "go" || shows(unseeded) {
		t = unseeded
	}
	for i := len(t.Actions) - 1; i >= 0; i-- {
		if without := slices.Delete(slices.Clone(t.Actions), i, i+1); shows(t.withActions(without)) {
			t.Actions = without
			continue
		}
		for j := len(t.Actions[i].Parts()) - 1; j >= 0; j-- {
			without, parts := slices.Clone(t.Actions), t.Actions[i].Parts()
			if without[i] = combine(slices.Delete(parts, j, j+1)); shows(t.withActions(without)) {
				t.Actions = without
			}
		}
	}
	return t
}

func (t Trial) withActions(actions []lab.Action) Trial {
	t.Actions = actions
	return t
}
