package lessons

import (
	"encoding/json"
	"slices"
	"strings"

	"reentry/lessons/internal/query"
	"reentry/lessons/internal/source"
	"reentry/sim/lab"
	"reentry/tracer"
)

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
	caseKeys = append([]string{"title", "when", "swap", "expect", "differs"}, runKeys...)
)

func (c testCase) scenario(answer Program) Scenario {
	s := c.setting
	s.Actions = slices.Clone(s.Actions)
	if s.Program.Path == "" {
		s.Program = answer
	}
	for i, action := range s.Actions {
		if action.Text == deployAnswer {
			s.Actions[i].Deploy = &answer
		}
	}
	return s
}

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
	es := l.entries(b, slices.Concat(caseKeys, inEachLanguage(caseKeys...))...).in(e.Language())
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
		swap, err := source.ParseSwap(written.value)
		if err != nil {
			l.problems.addf(written.at, "%v", err)
			continue
		}
		c.swaps = append(c.swaps, swap)
	}
	if !l.skipParsing && !slices.ContainsFunc(e.starters(), func(p Program) bool { _, fits := c.swapped(p); return fits }) {
		l.problems.addf(b.at, "%s does not have the code that this case swaps", e.Starter.Path)
	}
	for _, written := range es.all("differs") {
		if figure, feedback, ok := l.feedback(written, "figure"); ok {
			read, err := query.ParseFigure(figure.value)
			if err != nil {
				l.problems.addf(written.at, "%v", err)
			}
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
	c := testCase{setting: l.setting(es, dir), outcome: l.outcome(es.optional("outcome"))}
	c.setting.Results = map[string]json.RawMessage{}
	for _, e := range es.all("result") {
		step, value, err := lab.ParseResult(e.value)
		if err != nil {
			l.problems.addf(e.at, "%v", err)
		}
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

func (l *loader) outcome(e entry) tracer.Outcome {
	if e.value == "" {
		return tracer.Completed
	}
	outcome, err := find("outcome", e.value, outcomes, func(o tracer.Outcome) string { return string(o) })
	if err != nil {
		l.problems.addf(e.at, "%v", err)
	}
	return outcome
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
