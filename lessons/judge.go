package lessons

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"reentry/lessons/internal/query"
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
	s := c.setting
	if s.Program.File == "" {
		s.Program = answer
	}
	s.Actions = slices.Clone(s.Actions)
	for i, action := range s.Actions {
		if action.Text == deployAnswer {
			s.Actions[i].Deploy = &answer
		}
	}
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
		actions := strings.Join(each(found.Trial.Actions, lab.Action.String), ", ")
		first.Case = fmt.Sprintf("verify found a run that goes wrong at line %d: %s.", found.Line, actions)
		first.Trace, first.Failures = t, []string{found.Text}
	}
	return first, nil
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

var engineBug, _ = query.ParseEvents("stop code=" + string(tracer.CodeEngine))

// judge returns a plain-text sentence for each requirement that a run misses.
func (c testCase) judge(t *tracer.Trace) (failures []string) {
	_, failedTrial := engineBug.Find(t)
	switch got := t.Summary; {
	case got.Outcome == c.outcome, c.outcome == anyOutcome:
	case got.Outcome == tracer.Stopped && failedTrial: // the trial has explained it
		failures = append(failures, got.Cause)
	case got.Cause == "":
		failures = append(failures, fmt.Sprintf("The run should end as %s, and it ended as %s.", c.outcome, got.Outcome))
	default:
		cause := strings.TrimSuffix(got.Cause, ".")
		failures = append(failures, fmt.Sprintf("The run should end as %s, and it ended as %s: %s.", c.outcome, got.Outcome, cause))
	}
	for _, g := range c.goals {
		if holds, _ := g.test(t); !holds {
			failures = append(failures, g.feedback.plain(t))
		}
	}
	return failures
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

// A testCase is one run of an answer, and what it must show.
type testCase struct {
	title   string   // a sentence that says how it differs from the first run; empty for that one
	setting Scenario // with a Program only if other code runs first
	outcome tracer.Outcome
	goals   []goal

	when      []claim // what the first run must show, for the case to fit the answer
	swaps     []source.Swap
	contrasts []contrast
}

// A goal is a condition for passing, and the feedback for a learner who misses it.
type goal struct {
	claim
	feedback Prose
}

// A contrast is a figure that must differ from its value in the first run.
type contrast struct {
	read     query.Figure
	feedback Prose
}

const (
	// deployAnswer is the action by which the learner's file takes over from older code.
	deployAnswer = "deploy answer"

	anyOutcome tracer.Outcome = "any"
)

var outcomes = []tracer.Outcome{tracer.Completed, tracer.Failed, tracer.Crashed, tracer.Waiting, tracer.Stopped, anyOutcome}

var (
	// runKeys are the keys that a case inherits from its exercise, unless it sets them itself.
	runKeys  = []string{"interrupt", "durable", "input", "result", "do", "outcome"}
	caseKeys = withPrefixes(append([]string{"title", "when", "swap", "expect", "differs"}, runKeys...)...)
)

// swapped returns the answer as the case runs it, if it has all the code that the case replaces.
func (c testCase) swapped(answer Program) (_ Program, fits bool) {
	for _, swap := range c.swaps {
		if answer.Source, fits = swap.Apply(answer.Source); !fits {
			return answer, false
		}
	}
	return answer, true
}

// laterCase reads a case block. The entries of the exercise's own block are in head.
func (l *loader) laterCase(e *Exercise, b block, head entries, dir string) testCase {
	es := l.entries(b, caseKeys...).in(e.Language())
	for _, key := range runKeys {
		if len(es.all(key)) == 0 {
			es.lines = append(es.lines, head.all(key)...)
		}
	}
	c := l.testCase(es, dir)
	c.title, c.when = es.required("title").value, l.claims(es.all("when"))
	if c.deploysAnswer() {
		if c.setting.Program = e.first.setting.Program; !e.first.deploysAnswer() {
			l.problems.addf(b.at, `"do: %s" needs "first: FILE" in the exercise block`, deployAnswer)
		}
	}
	for _, written := range es.all("swap") {
		if swap, err := source.ParseSwap(written.value); !l.failed(written.at, err) {
			c.swaps = append(c.swaps, swap)
		}
	}
	if !l.skipParsing && !slices.ContainsFunc(e.starters(), func(p Program) bool { _, fits := c.swapped(p); return fits }) {
		l.problems.addf(b.at, "%s does not have the code that this case swaps", e.Starter.InCourse)
	}
	for _, written := range es.all("differs") {
		if figure, feedback, ok := l.feedback(written, "figure"); ok {
			read, err := query.ParseFigure(figure.value)
			l.failed(written.at, err)
			c.contrasts = append(c.contrasts, contrast{read, feedback})
		}
	}
	return c
}

func (l *loader) firstCase(es entries, dir string) testCase {
	c, first := l.testCase(es, dir), es.optional("first")
	c.setting.Program = l.program(dir, first)
	if c.deploysAnswer() != (first.value != "") {
		l.problems.addf(first.at, `"first: FILE" and "do: %s" go together`, deployAnswer)
	}
	return c
}

func (c testCase) deploysAnswer() bool {
	return slices.Contains(c.setting.Actions, Action{Text: deployAnswer})
}

// testCase reads the keys that an exercise and its cases share.
func (l *loader) testCase(es entries, dir string) testCase {
	written := es.optional("outcome")
	outcome, err := find("outcome", cmp.Or(written.value, string(tracer.Completed)), outcomes, func(o tracer.Outcome) string { return string(o) })
	l.failed(written.at, err)
	c := testCase{setting: l.setting(es, dir), outcome: outcome}
	c.setting.Results = map[string]json.RawMessage{}
	for _, e := range es.all("result") {
		step, value, err := lab.ParseResult(e.value)
		l.failed(e.at, err)
		c.setting.Results[step] = value
	}
	for _, e := range es.all("expect") {
		if condition, feedback, ok := l.feedback(e, "condition"); ok {
			if claim, ok := l.claim(condition); ok {
				c.goals = append(c.goals, goal{claim, feedback})
			}
		}
	}
	return c
}

// feedback splits a line into what it tests, and what to say if that fails.
func (l *loader) feedback(e entry, tested string) (entry, Prose, bool) {
	test, feedback, found := strings.Cut(e.value, " :: ")
	if !found {
		l.problems.addf(e.at, `an exercise's %s is "%s :: what to say if it fails"`, e.key, tested)
		return e, Prose{}, false
	}
	e.value = test
	return e, l.prose(passage{strings.TrimSpace(feedback), e.at}), true
}
