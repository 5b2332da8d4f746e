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
	Notes    []string // advice that is not a finding
	Coverage Coverage
	Mocks    mock.Worlds // those that it used, with the one function that it verified
	Err      error       // why the workflow could not be verified
}

// ErrNoWorkflow is returned for a plain program, a script or an engine.
var ErrNoWorkflow = errors.New("it defines no workflow, so there is nothing to verify")

// A search is one call of [Run] or [Show].
type search struct {
	Options
	pool      *lab.Pool
	outline   *outline.Outline
	found     memoized[stepRequest, []*outline.Step]
	verifiers []*verifier // one for each input and mock world
	used      mock.Worlds

	mu       sync.Mutex
	coverage Coverage
	reached  map[site]bool
	notes    map[string][]string // each is a sentence, or a template with the items to list in it
	awaited  map[string]bool     // by the event's name
}

// A verifier is the part of a search that tests one input in one mock world.
type verifier struct {
	*search
	input    json.RawMessage
	mocks    *mock.World
	planned  map[site]bool // the steps and mocked calls that have schedules, in any world of this input
	isExtra  bool          // it is not the first world of its input, so its workflow may well fail
	baseline *execution    // of the new code
	random   *rand.Rand
	perStep  []schedule // those planned so far that have a fault at one step
	deadline time.Time
	halt     context.CancelFunc
	explored bool // it has looked for the steps that no single fault reaches

	references memoized[string, *execution]
	stable     memoized[string, bool] // by difference, whether it was reproduced
	candidates []Finding              // guarded by mu
}

func newSearch(opts Options, pool *lab.Pool) *search {
	s := &search{Options: opts, pool: pool, used: mock.Worlds{}, coverage: Coverage{ByFault: map[Fault]int{}}}
	s.reached, s.notes, s.awaited = map[site]bool{}, map[string][]string{}, map[string]bool{}
	// A program that does not parse fails when it is run, with a better message.
	spec := lab.Spec{Program: opts.Program, Function: opts.Function, Simulation: &lab.Simulation{Pool: pool}}
	if s.outline, s.coverage.outlineError = spec.Outline(); s.outline == nil {
		s.outline = &outline.Outline{}
	}
	return s
}

// Run searches the workflow for bugs. If ctx ends, it returns the findings so far along with the error.
func Run(ctx context.Context, opts Options) (Report, error) {
	pool := lab.NewPool()
	defer pool.Close()
	report := RunAll(ctx, pool, []Options{opts})[0]
	return report, cmp.Or(ctx.Err(), report.Err)
}

// RunAll is [Run] for several workflows, which take turns on the cores. They share one budget,
// and no combination is tried until every workflow's single faults have been.
func RunAll(ctx context.Context, pool *lab.Pool, all []Options) []Report {
	var preparing, tryingSingles, searching sync.WaitGroup
	preparing.Add(len(all))
	tryingSingles.Add(len(all))
	reports := make([]Report, len(all))
	for i, opts := range all {
		searching.Go(func() {
			s := newSearch(opts, pool)
			err := s.prepare(ctx)
			preparing.Done()
			preparing.Wait() // building is not counted
			began := time.Now()
			for j := 0; j < len(s.verifiers) && err == nil; j++ {
				err = s.verifiers[j].trySingles(ctx, began.Add(cmp.Or(s.Budget, DefaultBudget*time.Duration(len(all)))))
			}
			if tryingSingles.Done(); err != nil && ctx.Err() == nil {
				reports[i].Err = err
				return
			}
			tryingSingles.Wait()
			for j := 0; j < len(s.verifiers) && !s.SinglesOnly; j++ {
				s.verifiers[j].tryWaves(ctx, s.verifiers[j].combinations(), nil, began.Add(cmp.Or(s.Budget, DefaultBudget)))
			}
			reports[i] = s.conclude(ctx)
		})
	}
	searching.Wait()
	return reports
}

// prepare finds the mock worlds of each input, and runs the baseline in each.
func (s *search) prepare(ctx context.Context) error {
	if len(s.Inputs) == 0 {
		s.Inputs = []json.RawMessage{nil}
	}
	for _, input := range s.Inputs {
		verifiers, err := s.verifiersFor(ctx, input)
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
			v.random, s.verifiers = rand.New(rand.NewPCG(v.Seed, 0)), append(s.verifiers, v)
		}
	}
	return nil
}

// conclude confirms one finding for each cause, and completes the report.
func (s *search) conclude(ctx context.Context) (r Report) {
	others := map[SharedCall][]Place{}
	for _, v := range s.verifiers {
		earlier := r.Findings
		for _, f := range oneForEachCause(v.candidates) {
			switch {
			case slices.ContainsFunc(earlier, f.sharesCauseWith), s.coverage.accepts(f):
			case f.Shared != SharedCall{} && slices.ContainsFunc(r.Findings, func(other Finding) bool { return other.Shared == f.Shared }):
				others[f.Shared] = append(others[f.Shared], f.place())
			case ctx.Err() != nil || f.hangs || v.confirm(ctx, &f):
				r.Findings = append(r.Findings, f)
			case !s.coverage.accepts(f): // confirming it may have found its comment
				s.coverage.unconfirmed = append(s.coverage.unconfirmed, f)
				s.advise("Seen only once, on line %s: %s: %s", f.place(), f.Code, f.Text)
			}
		}
	}
	for i, f := range r.Findings {
		if others[f.Shared] != nil {
			r.Findings[i].Text += fmt.Sprintf(" Other steps repeat it too (%s).", listLines(others[f.Shared]))
		}
	}
	r.Coverage, r.Notes, r.Mocks = s.coverage, s.finalNotes(r.Findings), s.used
	r.Coverage.Unreached, r.Coverage.interrupted = s.unreached(), ctx.Err() != nil
	r.Coverage.Steps = len(s.reached) + len(r.Coverage.Unreached)
	return r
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
