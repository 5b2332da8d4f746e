package verify

import (
	"context"
	"encoding/json"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"

	"reentry/tracer"
)

// trySingles tries single faults, then single faults on each new path that a fault reveals, and then clock moves.
func (v *verifier) trySingles(ctx context.Context, deadline time.Time) (err error) {
	v.deadline = deadline
	if x := v.baseline; x.outcome == tracer.Stopped && x.warning(tracer.CodeNondeterminism) < 0 {
		// Every schedule would hit the same limit. Only check whether the replay after a wait is what hangs.
		if slices.ContainsFunc(x.calls, func(c *call) bool { return c.isWait }) {
			v.candidates, err = v.examine(ctx, x)
		}
		return err
	}
	wave, clock := v.singles(v.baseline)
	if v.Old != nil {
		old, err := v.runBaseline(ctx, true)
		if err != nil {
			return fmt.Errorf("cannot run the old code: %w", err)
		}
		wave = append(deploys(old), wave...)
	}
	v.tryWaves(ctx, wave, clock, v.deadline)
	return nil
}

// tryWaves tries a wave of schedules and all that it leads to, and leaves those that move the clock until last.
func (v *verifier) tryWaves(ctx context.Context, wave, clock []schedule, deadline time.Time) {
	ctx, v.halt = context.WithCancel(ctx)
	defer v.halt()
	for len(wave) > 0 && ctx.Err() == nil && !v.coverage.halted {
		leads := v.tryAll(ctx, wave, deadline)
		wave = nil
		for _, lead := range leads {
			more, later := v.singles(lead)
			wave, clock = append(wave, more...), append(clock, later...)
		}
		switch {
		case len(wave) > 0:
		case !v.explored && len(v.unreached()) > 0:
			wave, v.explored = v.explorations(), true
		default:
			wave, clock = clock, nil
		}
	}
}

func (v *verifier) runBaseline(ctx context.Context, old bool) (*execution, error) {
	x, err := v.drive(ctx, schedule{old: old, seed: v.Seed})
	switch {
	case err != nil:
		return nil, err
	case x.notWorkflow:
		return nil, ErrNoWorkflow
	case !x.entered:
		return nil, fmt.Errorf("it could not be loaded: %s", x.cause)
	case old && x.outcome == tracer.Stopped:
		return nil, fmt.Errorf("it was stopped before any fault was injected: %s", x.cause)
	}
	return x, nil
}

// tryAll tries a wave of schedules on every core, and returns the executions that reached new steps.
func (v *verifier) tryAll(ctx context.Context, wave []schedule, deadline time.Time) []*execution {
	first := v.coverage.Planned
	if v.coverage.Planned += len(wave); wave[0].fault != Combined {
		v.coverage.left += len(wave)
	}
	leads := make([]*execution, len(wave))
	var workers sync.WaitGroup
	busy := make(chan struct{}, runtime.GOMAXPROCS(0)+1) // one extra, because each spends some time waiting for its child process
	for i := 0; i < len(wave) && ctx.Err() == nil && time.Now().Before(deadline); i++ {
		busy <- struct{}{}
		workers.Go(func() {
			if x := v.try(ctx, first+i, wave[i]); x != nil && len(v.newSteps(x)) > 0 {
				leads[i] = x
			}
			<-busy
		})
	}
	workers.Wait()
	return slices.DeleteFunc(leads, func(x *execution) bool { return x == nil })
}

// try runs a schedule. It returns the execution unless that diverged or began on the old code.
func (v *verifier) try(ctx context.Context, number int, s schedule) *execution {
	x, err := v.inject(ctx, s)
	var found []Finding
	if err == nil {
		found, err = v.examine(ctx, x)
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	if ctx.Err() != nil {
		return nil
	}
	if v.count(s, x, err); err != nil {
		return nil
	}
	cell := Cell{Step: s.step, Fault: s.fault, Trial: x.trial, Number: number, Planned: v.coverage.Planned}
	for _, f := range found {
		f.number, f.byClock = number, s.fault == MovedClock
		v.candidates, cell.Codes = append(v.candidates, f), append(cell.Codes, f.Code)
		if f.hangs { // most other schedules would hang too
			v.coverage.halted = true
			v.halt()
		}
	}
	if v.Tried != nil {
		v.Tried(cell)
	}
	if s.old {
		return nil
	}
	if v.note(x); slices.ContainsFunc(found, Finding.isDivergence) {
		return nil
	}
	return x
}

// inject runs a schedule until it reaches its target step. If a random result led to that step
// or made its ID, the earlier steps are given the results that they had in the origin.
func (v *verifier) inject(ctx context.Context, s schedule) (*execution, error) {
	for {
		x, err := v.driveWithStallLimit(ctx, s)
		if err != nil || !s.misses(x) {
			return x, err
		}
		if c := s.firstChangedResult(x); c != nil {
			s.results = merged(s.results, map[string]json.RawMessage{c.name(): json.RawMessage(c.saved.Value)})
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

// minHang is how long a replay must make no progress to count as hung. The pause must
// also be ten times as long as any pause of the uninterrupted run.
const minHang = 2 * time.Second

// driveWithStallLimit is [verifier.drive] for a schedule that may hang. It stops a stalled execution
// early, then repeats it with a longer limit so that a slow one is not mistaken for a hang.
func (v *verifier) driveWithStallLimit(ctx context.Context, s schedule) (*execution, error) {
	s.stallLimit = max(minHang/4, 5*v.baseline.longestGap)
	x, err := v.drive(ctx, s)
	if err != nil || x.limit != tracer.CodeTime || x.finalGap < s.stallLimit {
		return x, err
	}
	reference, err := v.reference(ctx, x)
	if err != nil {
		return nil, err
	}
	s.stallLimit, s.ownProcess = 0, true
	if reference.outcome != tracer.Stopped {
		s.stallLimit = max(minHang, 10*reference.longestGap, 10*v.baseline.longestGap)
	}
	return v.drive(ctx, s)
}
