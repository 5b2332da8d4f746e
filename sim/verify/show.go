package verify

import (
	"cmp"
	"context"
	"slices"
	"time"

	"reentry/sim"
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
}

// Show runs a trial in processes of its own. If code is not empty, it repeats the trial until it finds that code.
func Show(ctx context.Context, opts Options, t Trial, code tracer.Code) (Showing, error) {
	s := newSearch(opts, lab.NewPool())
	defer s.pool.Close()
	worlds, err := []*verifier{{search: s, input: t.Input, mocks: t.Mocks}}, error(nil)
	if t.Mocks == nil {
		if worlds, err = s.verifiersFor(ctx, t.Input); err != nil {
			return Showing{}, err
		}
	}
	v, wanted := worlds[0], func(f Finding) bool { return f.Code == code }
	if code != "" && len(worlds) > 1 {
		v = worlds[max(0, slices.IndexFunc(worlds, func(v *verifier) bool { return v.has(ctx, t, wanted) }))]
	}
	x, shown, err := v.show(ctx, t, v.pool.Fresh(), wanted, code != "")
	if x != nil {
		shown.Trace = x.trace
	}
	if err != nil {
		return shown, err
	}
	for _, f := range shown.Findings {
		if x.warning(f.Code) < 0 {
			shown.Trace.Append(tracer.Event{Kind: tracer.Warning, Run: tracer.NoRun, Code: f.Code, File: f.File, Line: f.Line, Text: f.Text, Micros: shown.Trace.At(shown.Trace.Len() - 1).Micros})
		}
	}
	var reference *execution
	if t.FromOld { // on the old code's memo, a reference run would diverge in the same way
		reference, err = v.repeat(ctx, v.baseline.trial, lab.Simulation{Pool: v.pool.Fresh()})
	} else {
		reference, err = v.runReference(ctx, x, v.pool.Fresh(), 0)
	}
	if err == nil {
		shown.Reference = reference.trace
	}
	return shown, err
}

func (v *verifier) show(ctx context.Context, t Trial, pool *lab.Pool, wanted func(Finding) bool, repeat bool) (x *execution, shown Showing, err error) {
	for shown.Repeats = 1; ; shown.Repeats++ {
		v.references = memoized[string, *execution]{} // the reference run is random too
		x, shown.Findings, err = v.runTrial(ctx, t, pool)
		if err != nil || !repeat || slices.ContainsFunc(shown.Findings, wanted) || shown.Repeats == maxRepeats[lab.Language(v.Program.File)] {
			return x, shown, err
		}
		t.Seed++
	}
}

func (v *verifier) runTrial(ctx context.Context, t Trial, pool *lab.Pool) (x *execution, found []Finding, err error) {
	if x, err = v.repeat(ctx, t, lab.Simulation{Pool: pool}); err == nil && x.notWorkflow {
		err = ErrNoWorkflow
	}
	if err == nil && v.baseline == nil { // only now, so that a trial with real effects comes first
		v.baseline, err = v.runBaseline(ctx, false)
	}
	if err == nil {
		found, err = v.examine(ctx, x)
	}
	return x, found, err
}

// has reports whether a trial has a finding. It ignores any error, which showing the trial reports.
func (v *verifier) has(ctx context.Context, t Trial, wanted func(Finding) bool) bool {
	_, found, _ := v.runTrial(ctx, t, v.pool)
	return slices.ContainsFunc(found, wanted)
}

// confirm shrinks a finding's trial, and reports whether the finding is reproduced when processes are really killed.
func (v *verifier) confirm(ctx context.Context, f *Finding) bool {
	same := func(other Finding) bool { return other.Code == f.Code && other.sharesCauseWith(*f) }
	pool := v.pool.Fresh()
	if f.Code == tracer.CodeRepeatedEffect && v.baseline.isInngest && !v.Local && !v.Online {
		pool = v.pool // the mocks themselves saw both calls, and an app takes seconds to load
	}
	for _, t := range []Trial{v.shrink(ctx, f.Trial, same), f.Trial} {
		_, shown, err := v.show(ctx, t, pool, same, true)
		if err != nil {
			return true
		}
		if i := slices.IndexFunc(shown.Findings, same); i >= 0 {
			seen := shown.Findings[i]
			f.Trial, f.Text, f.File, f.Line = seen.Trial, seen.Text, seen.File, seen.Line
			return true
		}
	}
	return false
}

// shrink removes each action that the finding does not need, starting from the last.
func (v *verifier) shrink(ctx context.Context, t Trial, same func(Finding) bool) Trial {
	// try replaces t with a simpler trial, if that has the finding too.
	try := func(seed uint64, actions []lab.Action) bool {
		simpler := t
		if simpler.Seed, simpler.Actions = seed, actions; len(actions) == 0 || time.Now().After(v.deadline) || !v.has(ctx, simpler, same) {
			return false
		}
		t = simpler
		return true
	}
	if lab.Language(v.Program.File) == "go" || try(0, t.Actions) {
		t.Seed = 0
	}
	for i := len(t.Actions) - 1; i >= 0; i-- {
		if try(t.Seed, slices.Delete(slices.Clone(t.Actions), i, i+1)) {
			continue
		}
		for j := len(t.Actions[i].Parts()) - 1; j >= 0; j-- {
			without := slices.Clone(t.Actions)
			without[i] = combine(slices.Delete(without[i].Parts(), j, j+1))
			try(t.Seed, without)
		}
	}
	return t
}

// A Mark says how an event compares with the other trace of a [Showing].
type Mark struct {
	ID      int  // equal for two events that should be shown side by side; 0 if it needs no partner
	Differs bool // the other trace has nothing like it, and that matters
}

// An occurrence is what an event does, and how often the same happened before.
type occurrence struct {
	tracer.Event // only the fields that are compared
	count        int
}

// landmarks are the kinds of event that keep two traces aligned. Any replay repeats the others.
var landmarks = []tracer.Kind{tracer.MemoMiss, tracer.StepRun, tracer.StepFail, tracer.MemoSave, tracer.Effect, tracer.Return}

// Marks compares the events of Trace and Reference. A correct workflow may be entered
// again, run a step twice or finish its branches in another order, so those are not differences.
func (s Showing) Marks() (marks [2][]Mark) {
	traces, has := []*tracer.Trace{s.Trace, s.Reference}, [2]map[occurrence]bool{{}, {}}
	var occurrences [2][]occurrence
	for side, trace := range traces {
		counts, saved := map[tracer.Event]int{}, map[sim.Key]string{}
		for _, e := range trace.All() {
			essence := s.essence(e, saved)
			o := occurrence{essence, counts[essence]}
			counts[essence]++
			occurrences[side], has[side][o] = append(occurrences[side], o), true
		}
	}
	ids := map[occurrence]int{}
	for side, trace := range traces {
		for i, e := range trace.All() {
			o, other := occurrences[side][i], has[1-side]
			mark := Mark{Differs: !other[o] && s.matters(e, o, other)}
			if mark.Differs || other[o] && slices.Contains(landmarks, e.Kind) {
				mark.ID = cmp.Or(ids[o], len(ids)+1)
				ids[o] = mark.ID
			}
			if e.Kind == tracer.Deploy { // the old code is allowed to differ
				for before := range marks[side] {
					marks[side][before].Differs = false
				}
			}
			marks[side] = append(marks[side], mark)
		}
	}
	return marks
}

// essence keeps the fields of an event that should be the same in both traces. It notes each result in saved.
func (s Showing) essence(e tracer.Event, saved map[sim.Key]string) tracer.Event {
	kept := tracer.Event{Kind: e.Kind, Step: e.Step, Repeat: e.Repeat}
	switch e.Kind {
	case tracer.Effect: // the service does not know which step called it
		if kept = (tracer.Event{Kind: e.Kind, State: e.State, Text: e.Text}); s.blames(e) {
			kept.Value = e.Value
		}
	case tracer.MemoHit:
		kept.Value = saved[keyOf(e)]
	case tracer.MemoSave:
		kept.Text, kept.Value, saved[keyOf(e)] = e.Text, e.Value, e.Value
	case tracer.Return, tracer.Print:
		kept.Text, kept.Value = e.Text, e.Value
	case tracer.Warning, tracer.Crash:
		kept.Code = e.Code
	}
	return kept
}

// matters reports whether an event that the other trace lacks is a real difference.
func (s Showing) matters(e tracer.Event, o occurrence, other map[occurrence]bool) bool {
	switch e.Kind {
	case tracer.Effect:
		return e.State == tracer.StateDone
	case tracer.MemoMiss, tracer.Return:
		return o.count == 0
	case tracer.Overruled:
		return s.blames(e)
	case tracer.MemoHit:
		o.Kind = tracer.MemoSave
		return s.blames(e) && o.count == 0 && !other[o]
	case tracer.Crash:
		return e.Code != tracer.CodeKilled
	case tracer.Warning:
		return slices.ContainsFunc(s.Findings, func(f Finding) bool { return f.Code == e.Code })
	}
	return false
}

// blames reports whether a finding says that the event's line produces different values.
// On other lines values may differ, because a step may return the time or a random number.
func (s Showing) blames(e tracer.Event) bool {
	return slices.ContainsFunc(s.Findings, func(f Finding) bool { return f.IsAt(e) && f.Code != tracer.CodeRepeatedEffect })
}
