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

// tryFaults tries single faults, then those of each path that a fault opens, then
// moves of the clock, and last combinations.
func (v *verifier) tryFaults(ctx context.Context, budget time.Duration) (deadline time.Time, err error) {
	undisturbed, err := v.undisturbed(ctx, false)
	if err != nil {
		return deadline, err
	}
	deadline = time.Now().Add(budget) // building is not counted
	v.note(undisturbed)
	if v.coverage.noteEnding(undisturbed); undisturbed.outcome == tracer.Stopped && !undisturbed.isNondeterministic() {
		// Every schedule would take as long, and show as little. But it may be the replay after a wait that hangs.
		if slices.ContainsFunc(undisturbed.calls, func(c *call) bool { return c.isWait }) {
			v.candidates, err = v.examine(ctx, undisturbed, undisturbed)
		}
		return deadline, err
	}
	w := waves{verifier: v, planner: newPlanner(v.Seed, v.placeOf), undisturbed: undisturbed, deadline: deadline}
	wave, clock := w.singles(schedule{}, undisturbed)
	if v.Old != nil {
		old, err := v.undisturbed(ctx, true)
		if err == nil && old.outcome == tracer.Stopped {
			err = fmt.Errorf("it was stopped before any fault was injected: %s", old.cause)
		}
		if err != nil {
			return deadline, fmt.Errorf("the old code: %w", err)
		}
		wave = append(deploys(old), wave...)
	}
	ctx, w.halt = context.WithCancel(ctx)
	defer w.halt()
	for detoured, combined := false, v.SinglesOnly; len(wave) > 0 && ctx.Err() == nil; {
		leads := w.tryAll(ctx, wave)
		wave = nil
		for _, lead := range leads {
			more, later := w.singles(lead.schedule, lead.life)
			wave, clock = append(wave, more...), append(clock, later...)
		}
		if len(wave) == 0 && !detoured && len(v.coverage.unreachedIn(v.outline)) > 0 {
			wave, detoured = detours(), true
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

func (v *verifier) undisturbed(ctx context.Context, old bool) (*life, error) {
	l, err := v.baselines.get(old, func() (*life, error) { return v.drive(ctx, schedule{old: old, seed: v.Seed}) })
	switch {
	case err != nil:
		return nil, err
	case l.plain:
		return nil, ErrNoWorkflow
	case !l.entered:
		return nil, fmt.Errorf("it could not be loaded: %s", l.cause)
	}
	return l, nil
}

// waves are the schedules of one input.
type waves struct {
	*verifier
	*planner
	undisturbed *life
	deadline    time.Time
	halt        context.CancelFunc
}

type tried struct {
	schedule schedule
	life     *life
}

// tryAll tries a wave of schedules on every core, and returns those that led to new steps.
func (w *waves) tryAll(ctx context.Context, wave []schedule) (leads []tried) {
	first := w.coverage.Planned
	w.coverage.plan(wave)
	lives, next := make([]*life, len(wave)), make(chan int)
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) + 1 { // each waits on its child for part of the time
		workers.Go(func() {
			for i := range next {
				lives[i] = w.try(ctx, first+i, wave[i])
			}
		})
	}
	for i := 0; i < len(wave) && ctx.Err() == nil && time.Now().Before(w.deadline); i++ {
		next <- i
	}
	close(next)
	workers.Wait()
	for i, l := range lives {
		if l != nil {
			leads = append(leads, tried{wave[i], l})
		}
	}
	return leads
}

// try runs a schedule, and returns its life if that came to new steps by a right path.
func (w *waves) try(ctx context.Context, number int, s schedule) *life {
	l, err := w.inject(ctx, s)
	var found []Finding
	if err == nil {
		found, err = w.examine(ctx, l, w.undisturbed)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if ctx.Err() != nil {
		return nil
	}
	if w.coverage.count(s, l, err); err != nil {
		return nil
	}
	cell := Cell{Step: s.step, Fault: s.fault, Trial: l.trial, Number: number, Planned: w.coverage.Planned}
	for _, f := range found {
		f.number, f.byClock = number, s.fault == MovedClock
		w.candidates, cell.Codes = append(w.candidates, f), append(cell.Codes, f.Code)
		if f.hangs { // so would most of the others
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
	w.note(l)
	wentAstray := slices.ContainsFunc(found, func(f Finding) bool { return f.Code == tracer.CodeReplayDiffers || f.Code == tracer.CodeNondeterminism })
	if wentAstray || !w.hasNewSteps(l) {
		return nil
	}
	return l
}

// inject runs a schedule until its step comes up. Where chance led to that step, or
// gave it its ID, the steps that threw the dice are given the results that they had then.
func (w *waves) inject(ctx context.Context, s schedule) (*life, error) {
	for {
		l, err := w.driveWarily(ctx, s, w.undisturbed)
		if err != nil || !s.misses(l) {
			return l, err
		}
		if c := s.firstToDiffer(l); c != nil {
			results := map[string]json.RawMessage{c.name(): json.RawMessage(c.saved.Value)}
			maps.Copy(results, s.results)
			s.results = results
		} else if s.seed != s.origin.trial.Seed {
			s.seed = s.origin.trial.Seed
		} else {
			return l, nil
		}
	}
}

// firstToDiffer returns a step before the target, as it was in the origin, that gave another result in l.
func (s schedule) firstToDiffer(l *life) *call {
	for _, c := range s.origin.calls {
		if c.key == *s.target {
			break
		}
		twin := l.byKey[c.key]
		if !c.isWait && s.results[c.name()] == nil && c.saved != nil && json.Valid([]byte(c.saved.Value)) &&
			twin != nil && twin.saved != nil && twin.saved.Value != c.saved.Value {
			return c
		}
	}
	return nil
}

// misses reports whether a life never came to the step that its fault was for.
func (s schedule) misses(l *life) bool {
	return s.target != nil && l.byKey[*s.target] == nil && l.outcome != tracer.Stopped
}

func (l *life) isNondeterministic() bool {
	return slices.ContainsFunc(l.warnings, func(w tracer.Event) bool { return w.Code == tracer.CodeNondeterminism })
}
