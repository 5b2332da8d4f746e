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
	"slices"
	"sync"
	"time"

	"reentry/sim/internal/outline"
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
	Runtime, Function string            // as [lab.Spec] takes them
	Inputs            []json.RawMessage // each is verified; none stands for one workflow with no input
	Results           map[string]json.RawMessage
	Events            map[string][]json.RawMessage // by name, the values to send in turn; the last is repeated, and with none it is true
	Dir               string                       // the working folder; empty for a scratch one
	Local, Online     bool                         // as [lab.Simulation] takes them
	Seed              uint64
	Budget            time.Duration // zero for DefaultBudget
	SinglesOnly       bool          // try no combinations of faults
	Tried             func(Cell)    // if set, it is told of each schedule as it ends, one at a time
}

// A Trial is all that it takes to give a workflow one life again.
type Trial struct {
	Interrupt string // empty for the program's default
	FromOld   bool   // it begins on Options.Old
	Seed      uint64
	Input     json.RawMessage
	Results   map[string]json.RawMessage // besides those of the options, so that chance takes it down one path
	Actions   []lab.Action
}

// A Cell is a schedule that has been tried.
type Cell struct {
	Step    string // that it disturbs, as an action names it; empty if it is the whole workflow
	Fault   Fault
	Trial   Trial
	Codes   []tracer.Code // of what it showed; none if all went well
	Number  int           // its place in the plan, which has the steps in the order that they came up
	Planned int           // how many schedules are known of so far
}

// A Report is what was found, and how far the search went.
type Report struct {
	Findings []Finding
	Coverage Coverage
}

// ErrNoWorkflow is given for a plain program, a script or an engine.
var ErrNoWorkflow = errors.New("it defines no workflow, so there is nothing to verify")

// A search is one call of [Run] or [Show].
type search struct {
	Options
	pool    *lab.Pool
	outline *outline.Outline
	sites   memoized[site, []*outline.Step]

	mu       sync.Mutex
	coverage Coverage
}

// A verifier is the part of a search that is about one input.
type verifier struct {
	*search
	input json.RawMessage

	baselines  memoized[bool, *life] // with no fault, by whether it is of the old code
	references memoized[string, *life]
	stable     memoized[string, bool] // by cause, what further runs have made of a difference
	candidates []Finding              // guarded by mu
}

func newSearch(opts Options) (*search, error) {
	if lab.IsEngine(opts.Program) {
		return nil, ErrNoWorkflow
	}
	s := &search{Options: opts, pool: lab.NewPool()}
	// A program that does not parse fails when it is run, with a better message.
	if s.outline, s.coverage.unread = opts.Spec(Trial{}).Outline(); s.coverage.unread != nil {
		s.outline = &outline.Outline{}
	}
	return s, nil
}

// Run searches. If ctx ends, it returns what it has found so far with the error.
func Run(ctx context.Context, opts Options) (report Report, _ error) {
	s, err := newSearch(opts)
	if err != nil {
		return Report{}, err
	}
	defer s.pool.Close()
	inputs, budget := opts.Inputs, cmp.Or(opts.Budget, DefaultBudget)
	if len(inputs) == 0 {
		inputs = []json.RawMessage{nil}
	}
	for i, input := range inputs {
		v, share := &verifier{search: s, input: input}, budget/time.Duration(len(inputs)-i)
		deadline, err := v.tryFaults(ctx, share)
		if err != nil && ctx.Err() == nil {
			return Report{}, err
		}
		budget += max(time.Until(deadline), 0) - share
		earlier := report.Findings
		for _, f := range oneForEachCause(v.candidates) {
			confirmed := !slices.ContainsFunc(earlier, f.sharesCauseWith)
			if confirmed && ctx.Err() == nil {
				if f, confirmed = v.confirm(ctx, f, deadline); !confirmed {
					s.coverage.unconfirmed = append(s.coverage.unconfirmed, f)
				}
			}
			if confirmed {
				report.Findings = append(report.Findings, f)
			}
		}
	}
	s.coverage.Unreached = s.coverage.unreachedIn(s.outline)
	s.coverage.Steps = len(s.coverage.reached) + len(s.coverage.Unreached)
	s.coverage.interrupted = ctx.Err() != nil
	report.Coverage = s.coverage
	return report, ctx.Err()
}

// memoized computes each value once.
type memoized[K comparable, V any] struct{ values sync.Map }

func (m *memoized[K, V]) get(key K, compute func() (V, error)) (V, error) {
	once, _ := m.values.LoadOrStore(key, sync.OnceValues(compute))
	return once.(func() (V, error))()
}
