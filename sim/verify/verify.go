// Package verify looks for what can go wrong in a workflow. It kills it, fails its
// steps, withholds its events, moves its clock and deploys over it, and compares
// each life that comes of that with one in which nothing interrupts it.
//
// That reference is run afterwards, and follows the first life's memo: each
// step's function is called, but the step gives what it gave there. So a step may
// return the time or a random number, and whatever still differs is the
// workflow's own doing.
package verify

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"

	"reentry/sim/lab"
	"reentry/tracer"
)

// DefaultBudget is how long new schedules are begun for.
const DefaultBudget = 30 * time.Second

// Options say what to verify.
type Options struct {
	Lab               lab.Lab
	Program           lab.Program
	Old               *lab.Program // the code that runs in flight began on, if there is any
	Limits            lab.Limits
	Runtime, Function string // as [lab.Spec] takes them
	Input             json.RawMessage
	Results           map[string]json.RawMessage
	Events            map[string][]json.RawMessage // by name, the values to send in turn; the last is repeated, and with none it is true
	Dir               string                       // the working folder; empty for a scratch one
	Local, Online     bool                         // as [lab.Rehearsal] takes them
	Seed              uint64
	Budget            time.Duration // zero for DefaultBudget
	Tried             func(Cell)    // if set, it is told of each schedule as it ends, one at a time
}

// A Trial is all that it takes to give a workflow one life again.
type Trial struct {
	Interrupt string // empty for the program's default
	FromOld   bool   // it begins on Options.Old
	Seed      uint64
	Actions   []lab.Action
}

// A Cell is a schedule that has been tried.
type Cell struct {
	Step    string // that it disturbs, as an action names it; empty if it is the whole workflow
	Fault   Fault
	Trial   Trial
	Codes   []string // of what it showed; none if all went well
	Number  int      // its place in the plan, which has the steps in the order that they came up
	Planned int      // how many schedules are known of so far
}

// A Report is what was found, and how far the search went.
type Report struct {
	Findings []Finding
	Coverage Coverage
}

// ErrNoWorkflow is given for a plain program, a script or an engine.
var ErrNoWorkflow = errors.New("it defines no workflow, so there is nothing to verify")

// A verifier is one search.
type verifier struct {
	Options
	pool *lab.Pool

	references memoized[string, *life]
	stable     memoized[string, bool] // by cause, what further runs have made of a difference

	mu         sync.Mutex
	candidates []Finding
	coverage   Coverage
}

func newVerifier(opts Options) *verifier { return &verifier{Options: opts, pool: lab.NewPool()} }

// Run searches. If ctx ends, it returns what it has found so far with the error.
func Run(ctx context.Context, opts Options) (Report, error) {
	if lab.IsEngine(opts.Program) {
		return Report{}, ErrNoWorkflow
	}
	v := newVerifier(opts)
	defer v.pool.Close()
	deadline, err := v.search(ctx)
	if err != nil && ctx.Err() == nil {
		return Report{}, err
	}
	findings := oneForEachCause(v.candidates)
	if ctx.Err() == nil {
		findings = v.confirm(ctx, findings, deadline)
	}
	return Report{findings, v.coverage}, ctx.Err()
}

// search tries single faults, then those of each path that a fault opens, then combinations.
func (v *verifier) search(ctx context.Context) (deadline time.Time, err error) {
	undisturbed, err := v.undisturbed(ctx, false)
	if err != nil {
		return deadline, err
	}
	deadline = time.Now().Add(cmp.Or(v.Budget, DefaultBudget)) // building is not counted
	p := newPlanner(v.Seed)
	wave := p.singles(schedule{}, undisturbed)
	if v.Old != nil {
		old, err := v.undisturbed(ctx, true)
		if err != nil {
			return deadline, fmt.Errorf("the old code: %w", err)
		}
		wave = append(deploys(old), wave...)
	}
	for combined := false; len(wave) > 0 && ctx.Err() == nil; {
		tried := v.tryAll(ctx, wave, p, undisturbed, deadline)
		wave = nil
		for _, t := range tried {
			wave = append(wave, p.singles(t.schedule, t.life)...)
		}
		if len(wave) == 0 && !combined {
			wave, combined = p.combinations(), true
		}
	}
	v.coverage.describe(p, undisturbed)
	return deadline, nil
}

func (v *verifier) undisturbed(ctx context.Context, old bool) (*life, error) {
	l, err := v.drive(ctx, schedule{old: old, seed: v.Seed})
	switch {
	case err != nil:
		return nil, err
	case l.plain:
		return nil, ErrNoWorkflow
	case slices.ContainsFunc(l.warnings, func(w tracer.Event) bool { return w.Code == nondeterminism }): // which may be why it never ends
	case l.outcome == tracer.Stopped, l.outcome == tracer.Crashed && l.crash != "panic":
		return nil, fmt.Errorf("it cannot be verified, since with nothing done to it, it ends as %s: %s", l.outcome, l.cause)
	}
	return l, nil
}

type tried struct {
	schedule schedule
	life     *life
}

// tryAll tries a wave of schedules on every core, and returns those that led to new steps.
func (v *verifier) tryAll(ctx context.Context, wave []schedule, p *planner, undisturbed *life, deadline time.Time) (leads []tried) {
	first := v.coverage.Planned
	v.coverage.Planned += len(wave)
	lives, next := make([]*life, len(wave)), make(chan int)
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) + 1 { // each waits on its child for part of the time
		workers.Go(func() {
			for i := range next {
				if l := v.try(ctx, first+i, wave[i], undisturbed); l != nil && p.opensPath(wave[i], l) {
					lives[i] = l
				}
			}
		})
	}
	for i := 0; i < len(wave) && ctx.Err() == nil && time.Now().Before(deadline); i++ {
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

// try returns nil if the schedule could not be run.
func (v *verifier) try(ctx context.Context, number int, s schedule, undisturbed *life) *life {
	l, err := v.drive(ctx, s)
	var found []Finding
	if err == nil {
		found, err = v.examine(ctx, l, undisturbed)
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	if ctx.Err() != nil {
		return nil
	}
	if v.coverage.count(s, l, err); err != nil {
		return nil
	}
	cell := Cell{Step: s.step, Fault: s.fault, Trial: l.trial, Number: number, Planned: v.coverage.Planned}
	for _, f := range found {
		f.number, f.byClock = number, s.fault == MovedClock
		v.candidates, cell.Codes = append(v.candidates, f), append(cell.Codes, f.Code)
	}
	if v.Tried != nil {
		v.Tried(cell)
	}
	return l
}

// memoized computes each value once.
type memoized[K comparable, V any] struct{ values sync.Map }

func (m *memoized[K, V]) get(key K, compute func() (V, error)) (V, error) {
	once, _ := m.values.LoadOrStore(key, sync.OnceValues(compute))
	return once.(func() (V, error))()
}
