package verify

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"sync"
	"time"

	"reentry/tracer"
)

// tryFaults tries single faults, then single faults on each new path that a fault reveals,
// then clock moves, and finally combinations.
func (v *verifier) tryFaults(ctx context.Context, budget time.Duration) (deadline time.Time, err error) {
	baseline, err := v.runBaseline(ctx, false)
	if err != nil {
		return deadline, err
	}
	deadline = time.Now().Add(budget) // building is not counted
	v.note(baseline)
	if v.coverage.noteEnding(baseline); baseline.outcome == tracer.Stopped && baseline.warning(tracer.CodeNondeterminism) < 0 {
		// Every schedule would hit the same limit. Only check whether the replay after a wait is what hangs.
		if slices.ContainsFunc(baseline.calls, func(c *call) bool { return c.isWait }) {
			v.candidates, err = v.examine(ctx, baseline, baseline)
		}
		return deadline, err
	}
	w := waves{verifier: v, planner: newPlanner(v.Seed, v.placeOf), baseline: baseline, deadline: deadline}
	wave, clock := w.singles(schedule{}, baseline)
	if v.Old != nil {
		old, err := v.runBaseline(ctx, true)
		if err == nil && old.outcome == tracer.Stopped {
			err = fmt.Errorf("it was stopped before any fault was injected: %s", old.cause)
		}
		if err != nil {
			return deadline, fmt.Errorf("cannot run the old code: %w", err)
		}
		wave = append(deploys(old), wave...)
	}
	ctx, w.halt = context.WithCancel(ctx)
	defer w.halt()
	for explored, combined := false, v.SinglesOnly; len(wave) > 0 && ctx.Err() == nil; {
		leads := w.tryAll(ctx, wave)
		wave = nil
		for _, lead := range leads {
			more, later := w.singles(lead.schedule, lead.execution)
			wave, clock = append(wave, more...), append(clock, later...)
		}
		if len(wave) == 0 && !explored && len(v.coverage.unreachedIn(v.outline)) > 0 {
			wave, explored = explorations(), true
		}
		if len(wave) == 0 {
			wave, clock = clock, nil
		}
		if len(wave) == 0 && !combined {
			wave, combined = w.combinations(), true
		}
	}
	return deadline, nil
}

func (v *verifier) runBaseline(ctx context.Context, old bool) (*execution, error) {
	x, err := v.baselines.get(old, func() (*execution, error) { return v.drive(ctx, schedule{old: old, seed: v.Seed}) })
	switch {
	case err != nil:
		return nil, err
	case x.notWorkflow:
		return nil, ErrNoWorkflow
	case !x.entered:
		return nil, fmt.Errorf("it could not be loaded: %s", x.cause)
	}
	return x, nil
}

// waves runs the schedules of one input, in batches whose results decide the next batch.
type waves struct {
	*verifier
	*planner
	baseline *execution
	deadline time.Time
	halt     context.CancelFunc
}

type lead struct {
	schedule  schedule
	execution *execution
}

// tryAll tries a wave of schedules on every core, and returns those that led to new steps.
func (w *waves) tryAll(ctx context.Context, wave []schedule) []lead {
	first := w.coverage.Planned
	w.coverage.plan(wave)
	leads, next := make([]lead, len(wave)), make(chan int)
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) + 1 { // one extra, because each worker spends some time waiting for its child process
		workers.Go(func() {
			for i := range next {
				leads[i] = lead{wave[i], w.try(ctx, first+i, wave[i])}
			}
		})
	}
	for i := 0; i < len(wave) && ctx.Err() == nil && time.Now().Before(w.deadline); i++ {
		next <- i
	}
	close(next)
	workers.Wait()
	return slices.DeleteFunc(leads, func(l lead) bool { return l.execution == nil })
}

// try runs a schedule. It returns the execution if that reached new steps without diverging.
func (w *waves) try(ctx context.Context, number int, s schedule) *execution {
	x, err := w.inject(ctx, s)
	var found []Finding
	if err == nil {
		found, err = w.examine(ctx, x, w.baseline)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if ctx.Err() != nil {
		return nil
	}
	if w.coverage.count(s, x, err); err != nil {
		return nil
	}
	cell := Cell{Step: s.step, Fault: s.fault, Trial: x.trial, Number: number, Planned: w.coverage.Planned}
	for _, f := range found {
		f.number, f.byClock = number, s.fault == MovedClock
		w.candidates, cell.Codes = append(w.candidates, f), append(cell.Codes, f.Code)
		if f.hangs { // most other schedules would hang too
			w.coverage.halted = true
			w.halt()
		}
	}
	if w.Tried != nil {
		w.Tried(cell)
	}
	if s.old {
		return nil
	}
	w.note(x)
	if slices.ContainsFunc(found, Finding.isDivergence) || !w.hasNewSteps(x) {
		return nil
	}
	return x
}

// inject runs a schedule until it reaches its target step. If a random result led to that step
// or made its ID, the earlier steps are given the results that they had in the origin.
func (w *waves) inject(ctx context.Context, s schedule) (*execution, error) {
	for {
		x, err := w.driveWithStallLimit(ctx, s, w.baseline)
		if err != nil || !s.misses(x) {
			return x, err
		}
		if c := s.firstChangedResult(x); c != nil {
			results := map[string]json.RawMessage{c.name(): json.RawMessage(c.saved.Value)}
			maps.Copy(results, s.results)
			s.results = results
		} else if s.seed != s.origin.trial.Seed {
			s.seed = s.origin.trial.Seed
		} else {
			return x, nil
		}
	}
}

// firstChangedResult returns the origin's first step before the target that had a different result in x.
func (s schedule) firstChangedResult(x *execution) *call {
	for _, c := range s.origin.calls {
		if c.key == *s.target {
			break
		}
		other := x.byKey[c.key]
		if !c.isWait && s.results[c.name()] == nil && c.saved != nil && json.Valid([]byte(c.saved.Value)) &&
			other != nil && other.saved != nil && other.saved.Value != c.saved.Value {
			return c
		}
	}
	return nil
}

// misses reports whether an execution never reached the step that its fault was meant for.
func (s schedule) misses(x *execution) bool {
	return s.target != nil && x.byKey[*s.target] == nil && x.outcome != tracer.Stopped
}
