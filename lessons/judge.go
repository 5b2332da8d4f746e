package lessons

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"reentry/lessons/internal/source"
	"reentry/sim/lab"
	"reentry/sim/verify"
	"reentry/tracer"
)

// A Verifier runs verify on a scenario's newest program. It returns the first finding that counts, with
// the trace that shows it. If there is none, the trace is nil.
type Verifier func(ctx context.Context, s Scenario, counts func(verify.Finding) bool) (verify.Finding, *tracer.Trace, error)

// A Verdict is the result of judging an answer. The zero Verdict means that the answer did not run.
type Verdict struct {
	Scenario Scenario      // the first run that failed, or else the exercise's own
	Trace    *tracer.Trace // of that run, to show the learner
	Case     string        // a sentence that says what run it is, unless it is the exercise's own
	Failures []string      // a plain-text sentence for each requirement that it misses

	Begun   bool // the exercise's own run did all that the task asks
	Pending bool // it did, and [Exercise.Probe] has more to try
}

// Passes reports whether the answer ran, and did all that the task asks.
func (v Verdict) Passes() bool { return v.Begun && !v.Pending && len(v.Failures) == 0 }

// Sentences returns the failures, preceded by a description of their run.
func (v Verdict) Sentences() []string {
	if v.Case == "" {
		return v.Failures
	}
	return append([]string{v.Case}, v.Failures...)
}

// Scenario returns the exercise's own run, which is the first that judges an answer.
func (e *Exercise) Scenario(answer Program) Scenario { return e.scenario(e.first, answer) }

// scenario gives each case a name of its own, so that two which do the same are still two runs.
func (e *Exercise) scenario(c testCase, answer Program) Scenario {
	s := c.scenario(answer)
	s.Name, s.Title = strings.TrimSpace(e.ID+" "+c.title), e.Title
	return s
}

// Try judges an answer by the exercise's own run, which is quick enough to wait for.
func (e *Exercise) Try(ctx context.Context, answer Program, run Runner) (Verdict, error) {
	s := e.Scenario(answer)
	t, err := run(ctx, s)
	if err != nil {
		return Verdict{}, err
	}
	v := Verdict{Scenario: s, Trace: t, Failures: e.first.judge(t)}
	v.Begun = len(v.Failures) == 0
	v.Pending = v.Begun && (len(e.keep) > 0 || len(e.cases) > 0 || e.verified)
	return v, nil
}

// Probe completes a verdict that [Exercise.Try] left pending. It checks the declarations that the answer
// must keep, runs the cases and then verify, and stops at the first failure.
func (e *Exercise) Probe(ctx context.Context, first Verdict, answer Program, run Runner, search Verifier) (Verdict, error) {
	if !first.Pending {
		return first, nil
	}
	first.Pending = false
	if first.Failures = e.rewritten(answer); len(first.Failures) > 0 {
		return first, nil
	}
	for _, c := range e.cases {
		if v, err := e.tryCase(ctx, c, first.Trace, answer, run); err != nil || len(v.Failures) > 0 {
			return v, err
		}
	}
	if !e.verified {
		return first, nil
	}
	found, t, err := search(ctx, first.Scenario, func(f verify.Finding) bool { return !slices.Contains(e.tolerated, string(f.Code)) })
	if err != nil {
		return Verdict{}, err
	}
	if t != nil {
		first.Trace, first.Case, first.Failures = t, foundBy(found), []string{found.Text}
	}
	return first, nil
}

func foundBy(f verify.Finding) string {
	var done []string
	for _, action := range f.Trial.Actions {
		done = append(done, action.String())
	}
	return fmt.Sprintf("verify found a run that goes wrong at line %d: %s.", f.Line, strings.Join(done, ", "))
}

// tryCase skips a case that doesn't fit the answer, since a correct answer may have any shape.
func (e *Exercise) tryCase(ctx context.Context, c testCase, first *tracer.Trace, answer Program, run Runner) (Verdict, error) {
	variant, fits := c.swapped(answer)
	if !fits || slices.ContainsFunc(c.when, func(when claim) bool { holds, _ := when.test(first); return !holds }) {
		return Verdict{}, nil
	}
	s := e.scenario(c, variant)
	t, err := run(ctx, s)
	if _, broken := errors.AsType[*lab.CompileError](err); broken && variant != answer {
		return Verdict{}, nil
	} else if err != nil {
		return Verdict{}, err
	}
	failures := c.judge(t)
	for _, figure := range c.contrasts {
		was, had := figure.read(first)
		if is, has := figure.read(t); had && has && is == was {
			failures = append(failures, figure.feedback.plain(t))
		}
	}
	return Verdict{Scenario: s, Trace: t, Case: c.title, Failures: failures, Begun: true}, nil
}

// judge returns a plain-text sentence for each requirement that a run misses.
func (c testCase) judge(t *tracer.Trace) []string {
	var failures []string
	switch got := t.Summary; {
	case got.Outcome == c.outcome, c.outcome == anyOutcome:
	case got.Outcome == tracer.Stopped && failedTrial(t): // the trial has explained it
		failures = append(failures, got.Cause)
	default:
		failure := fmt.Sprintf("The run should end as %s, and it ended as %s", c.outcome, got.Outcome)
		if got.Cause != "" {
			failure += ": " + strings.TrimSuffix(got.Cause, ".")
		}
		failures = append(failures, failure+".")
	}
	for _, g := range c.goals {
		if holds, _ := g.test(t); !holds {
			failures = append(failures, g.feedback.plain(t))
		}
	}
	return failures
}

func failedTrial(t *tracer.Trace) bool {
	for _, e := range t.All() {
		if e.Kind == tracer.Stop && e.Code == tracer.CodeEngine {
			return true
		}
	}
	return false
}

// rewritten returns a sentence for each declaration that the answer had to keep, but changed.
func (e *Exercise) rewritten(answer Program) (failures []string) {
	own := source.Declarations(answer.File, answer.Source)
	if own == nil {
		return nil // it ran, so the parser is at fault and not the answer
	}
	given := e.closestStarter(own)
	for _, name := range e.keep {
		if was, isGiven := given[name]; isGiven && own[name] != was {
			failures = append(failures, fmt.Sprintf("%s must not be changed. Restore it, and make your change in the code that uses it.", name))
		}
	}
	return failures
}

// closestStarter returns the declarations of the starter that has the most names in common with an answer's.
func (e *Exercise) closestStarter(own map[string]string) (nearest map[string]string) {
	most := -1
	for _, starter := range e.starters() {
		given, shared := source.Declarations(starter.File, starter.Source), 0
		for name := range given {
			if own[name] != "" {
				shared++
			}
		}
		if shared > most {
			nearest, most = given, shared
		}
	}
	return nearest
}
