package verify

import (
	"cmp"
	"context"
	"slices"
	"time"

	"reentry/sim/lab"
	"reentry/tracer"
)

// mostRepeats is how often a trial is run for a fault that is left to Go's own
// randomness. One that shows in a tenth of them is missed once in a billion.
// JavaScript's is seeded, which leaves only the ticking of its clock.
var mostRepeats = map[string]int{"go": 200, "js": 5}

// A Showing is a trial's trace, beside the one that nothing interrupted.
type Showing struct {
	Trace    *tracer.Trace // it ends with a warning for each finding that the engine has none for
	Straight *tracer.Trace
	Findings []Finding
	Repeats  int
}

// Show runs a trial in processes of its own. Given a code, it repeats that until such a finding shows.
func Show(ctx context.Context, opts Options, t Trial, code tracer.Code) (Showing, error) {
	s, err := newSearch(opts)
	if err != nil {
		return Showing{}, err
	}
	defer s.pool.Close()
	v := &verifier{search: s, input: t.Input}
	l, shown, err := v.show(ctx, t, func(f Finding) bool { return f.Code == code }, code != "")
	if err != nil {
		return shown, err
	}
	for _, f := range shown.Findings {
		if !slices.ContainsFunc(l.warnings, func(w tracer.Event) bool { return w.Code == f.Code }) {
			shown.Trace.Append(tracer.Event{Kind: tracer.Warning, Run: tracer.NoRun, Code: f.Code, File: f.File, Line: f.Line, Text: f.Text, Micros: shown.Trace.At(shown.Trace.Len() - 1).Micros})
		}
	}
	if t.FromOld { // along the old code's memo, the new code would go astray in the same way
		alone, err := v.undisturbed(ctx, false)
		if err == nil {
			_, shown.Straight, err = v.repeat(ctx, alone.trial, v.spec(alone.trial, v.pool.Fresh()))
		}
		return shown, err
	}
	_, shown.Straight, err = v.straight(ctx, l, v.pool.Fresh(), t.Seed+1, 0)
	return shown, err
}

func (v *verifier) show(ctx context.Context, t Trial, wanted func(Finding) bool, repeat bool) (l *life, shown Showing, err error) {
	for shown.Repeats = 1; ; shown.Repeats++ {
		v.references = memoized[string, *life]{} // that side has its luck too
		if l, shown.Trace, shown.Findings, err = v.judge(ctx, t, v.pool.Fresh()); err != nil {
			return nil, shown, err
		}
		if !repeat || slices.ContainsFunc(shown.Findings, wanted) || shown.Repeats == mostRepeats[lab.Language(v.Program.File)] {
			return l, shown, nil
		}
		t.Seed++
	}
}

func (v *verifier) judge(ctx context.Context, t Trial, pool *lab.Pool) (*life, *tracer.Trace, []Finding, error) {
	l, trace, err := v.repeat(ctx, t, v.spec(t, pool))
	if err != nil || l.plain {
		return nil, trace, nil, cmp.Or(err, ErrNoWorkflow)
	}
	fresh, err := v.undisturbed(ctx, false)
	if err != nil {
		return nil, trace, nil, err
	}
	found, err := v.examine(ctx, l, fresh)
	return l, trace, found, err
}

// confirm makes a finding's trial as small as it can, and reports whether it then
// shows when every kill is a real one.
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

// shrink drops each action, from the last, without which the finding still shows.
func (v *verifier) shrink(ctx context.Context, t Trial, same func(Finding) bool, deadline time.Time) Trial {
	shows := func(smaller Trial) bool {
		if len(smaller.Actions) == 0 || time.Now().After(deadline) {
			return false
		}
		_, _, found, _ := v.judge(ctx, smaller, v.pool) // an error shows nothing
		return slices.ContainsFunc(found, same)
	}
	if unseeded := (Trial{t.Interrupt, t.FromOld, 0, t.Input, t.Results, t.Actions}); lab.Language(v.Program.File) == "go" || shows(unseeded) {
		t = unseeded
	}
	for i := len(t.Actions) - 1; i >= 0; i-- {
		if without := slices.Delete(slices.Clone(t.Actions), i, i+1); shows(t.doing(without)) {
			t.Actions = without
			continue
		}
		for j := len(t.Actions[i].Parts()) - 1; j >= 0; j-- {
			without, parts := slices.Clone(t.Actions), t.Actions[i].Parts()
			if without[i] = together(slices.Delete(parts, j, j+1)); t.Actions[i].String() != "run" && shows(t.doing(without)) {
				t.Actions = without
			}
		}
	}
	return t
}

func (t Trial) doing(actions []lab.Action) Trial {
	t.Actions = actions
	return t
}
