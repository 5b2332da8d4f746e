// Package verify looks for bugs in a workflow by injecting faults. It kills the
// process, fails steps, withholds events, moves the clock and deploys new code. One
// execution with its faults is a schedule. The baseline is the execution with none.
//
// Each execution is compared with a reference run, which has no interrupt and follows
// the execution's memo: each step's function is called, but the step returns the result
// that was saved. A step may therefore return the time or a random number, and any
// remaining difference is a bug in the workflow.
package verify

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"reentry/sim/internal/outline"
	"reentry/sim/lab"
	"reentry/sim/mock"
	"reentry/tracer"
)

// DefaultBudget is how long single faults are tried for each workflow, and after which no combination starts.
const DefaultBudget = 30 * time.Second

// Options say what to verify.
type Options struct {
	Lab               lab.Lab
	Program           lab.Program
	Old               *lab.Program // the code that was deployed before, if any
	Limits            lab.Limits
	Runtime, Function string            // as [lab.Spec] takes them
	Inputs            []json.RawMessage // each is verified; if empty, the workflow gets no input
	Results           map[string]json.RawMessage
	Events            map[string][]json.RawMessage // the values to send for each name, in turn; the last repeats, and the default is true
	Dir               string                       // the working folder; empty for a scratch one
	Local, Online     bool                         // as [lab.Simulation] takes them
	Mocks             mock.Worlds                  // nil to search for them
	Seed              uint64
	Budget            time.Duration // zero for DefaultBudget
	SinglesOnly       bool          // try no combinations of faults
	Strict            bool          // for an exercise: no comment accepts a finding, and any result that JSON changes is one
	Tried             func(Cell)    // if set, called as each schedule ends, never concurrently
}

// A Trial holds everything that is needed to repeat one execution.
type Trial struct {
	Interrupt string // empty for the program's default
	FromOld   bool   // it begins on Options.Old
	Seed      uint64
	Input     json.RawMessage
	Results   map[string]json.RawMessage // added to Options.Results, to keep a random workflow on one path
	Actions   []lab.Action
	Mocks     *mock.World // nil for the first world that has the finding
}

// A Cell is the result of one schedule.
type Cell struct {
	Step    string // the step that gets the fault, as an action names it; empty for the whole workflow
	Fault   Fault
	Trial   Trial
	Codes   []tracer.Code // of its findings
	Number  int           // its index in the plan, which follows the order of the steps
	Planned int           // how many schedules have been planned so far
}

// A Report holds the findings of a search, and what it covered.
type Report struct {
	Findings []Finding
	Coverage Coverage
	Mocks    mock.Worlds // those that it used, with the one function that it verified
}

// ErrNoWorkflow is returned for a plain program, a script or an engine.
var ErrNoWorkflow = errors.New("it defines no workflow, so there is nothing to verify")

// A search is one call of [Run] or [Show].
type search struct {
	Options
	pool    *lab.Pool
	outline *outline.Outline
	found   memoized[usage, []*outline.Step]

	planners []*planner // one for each input and mock world
	report   Report
	err      error

	mu       sync.Mutex
	coverage Coverage
}

// A verifier is the part of a search that tests one input in one mock world.
type verifier struct {
	*search
	input    json.RawMessage
	mocks    *mock.World
	planned  map[site]bool // the steps and mocked calls that have schedules, in any world of this input
	isExtra  bool          // it is not the first world of its input, so its workflow may well fail
	baseline *execution    // of the new code
	deadline time.Time
	halt     context.CancelFunc
	explored bool // it has looked for the steps that no single fault reaches

	references memoized[string, *execution]
	stable     memoized[string, bool] // by difference, whether it was reproduced
	candidates []Finding              // guarded by mu
}

func newSearch(opts Options, pool *lab.Pool) *search {
	s := &search{Options: opts, pool: pool, coverage: Coverage{ByFault: map[Fault]int{}, reached: map[site]bool{}}}
	// A program that does not parse fails when it is run, with a better message.
	spec := lab.Spec{Program: opts.Program, Function: opts.Function, Simulation: &lab.Simulation{Pool: pool}}
	if s.outline, s.coverage.outlineError = spec.Outline(); s.outline == nil {
		s.outline = &outline.Outline{}
	}
	if opts.Function == "" && lab.IsEngine(opts.Program) {
		s.err = ErrNoWorkflow
	}
	return s
}

// Run searches the workflow for bugs. If ctx ends, it returns the findings so far along with the error.
func Run(ctx context.Context, opts Options) (Report, error) {
	pool := lab.NewPool()
	defer pool.Close()
	reports, errs := RunAll(ctx, pool, []Options{opts})
	return reports[0], cmp.Or(ctx.Err(), errs[0])
}

// RunAll is [Run] for several workflows, which take turns on the cores. They share the budget of the first,
// and no combination is tried until every workflow's single faults have been.
func RunAll(ctx context.Context, pool *lab.Pool, all []Options) (reports []Report, errs []error) {
	searches := make([]*search, len(all))
	stage := func(do func(*search) error) {
		var working sync.WaitGroup
		for i, opts := range all {
			working.Go(func() {
				if searches[i] == nil {
					searches[i] = newSearch(opts, pool)
				}
				if s := searches[i]; s.err == nil {
					if err := do(s); ctx.Err() == nil {
						s.err = err
					}
				}
			})
		}
		working.Wait()
	}
	stage(func(s *search) error { return s.prepare(ctx) })
	began, budget := time.Now(), all[0].Budget // building is not counted
	stage(func(s *search) error {
		for _, p := range s.planners {
			p.deadline = began.Add(cmp.Or(budget, DefaultBudget*time.Duration(len(all))))
			if err := p.trySingles(ctx); err != nil {
				return err
			}
		}
		return nil
	})
	stage(func(s *search) error {
		for _, p := range s.planners {
			if !s.SinglesOnly {
				p.tryWaves(ctx, p.combinations(), nil, began.Add(cmp.Or(budget, DefaultBudget)))
			}
		}
		s.conclude(ctx)
		return nil
	})
	for _, s := range searches {
		reports, errs = append(reports, s.report), append(errs, s.err)
	}
	return reports, errs
}

// prepare finds the mock worlds of each input, and runs the baseline in each.
func (s *search) prepare(ctx context.Context) error {
	if len(s.Inputs) == 0 {
		s.Inputs = []json.RawMessage{nil}
	}
	s.report.Mocks = mock.Worlds{}
	for _, input := range s.Inputs {
		verifiers, err := s.verifiersFor(ctx, input, s.report.Mocks)
		if err != nil {
			return err
		}
		for _, v := range verifiers {
			if v.baseline, err = v.runBaseline(ctx, false); err != nil {
				return err
			}
			if v.note(v.baseline); !v.isExtra {
				v.coverage.noteEnding(v.baseline)
			}
			s.planners = append(s.planners, &planner{verifier: v, random: rand.New(rand.NewPCG(v.Seed, 0))})
		}
	}
	return nil
}

// conclude confirms one finding for each cause, and completes the report.
func (s *search) conclude(ctx context.Context) {
	r, others := &s.report, map[SharedCall][]Place{}
	for _, v := range s.planners {
		earlier := r.Findings
		for _, f := range oneForEachCause(v.candidates) {
			switch {
			case slices.ContainsFunc(earlier, f.sharesCauseWith), s.coverage.accepts(f):
			case f.Shared != SharedCall{} && slices.ContainsFunc(r.Findings, func(other Finding) bool { return other.Shared == f.Shared }):
				others[f.Shared] = addDistinct(others[f.Shared], Place{f.File, f.Line})
			case ctx.Err() != nil || f.hangs || v.confirm(ctx, &f):
				r.Findings = append(r.Findings, f)
			case !s.coverage.accepts(f): // confirming it may have found its comment
				s.coverage.unconfirmed = append(s.coverage.unconfirmed, f)
			}
		}
	}
	for i, f := range r.Findings {
		if others[f.Shared] != nil {
			r.Findings[i].Text += fmt.Sprintf(" Other steps repeat it too (%s).", listLines(others[f.Shared]))
		}
	}
	c := s.coverage
	c.Unreached, c.interrupted = s.unreached(), ctx.Err() != nil
	c.Steps = len(c.reached) + len(c.Unreached)
	r.Coverage = c
}

// memoized computes each value once.
type memoized[K comparable, V any] struct{ values sync.Map }

func (m *memoized[K, V]) get(key K, compute func() (V, error)) (V, error) {
	once, _ := m.values.LoadOrStore(key, sync.OnceValues(compute))
	return once.(func() (V, error))()
}

// merged returns a new map with the entries of both. The second wins.
func merged[K comparable, V any](first, second map[K]V) map[K]V {
	both := map[K]V{}
	maps.Copy(both, first)
	maps.Copy(both, second)
	return both
}

// groupBy groups the items that have the same key, in the order of each key's first use.
func groupBy[T any, K comparable](items []T, key func(T) K) (groups [][]T) {
	indexes := map[K]int{}
	for _, item := range items {
		i, known := indexes[key(item)]
		if !known {
			i, indexes[key(item)], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], item)
	}
	return groups
}
