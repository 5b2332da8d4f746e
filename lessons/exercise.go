package lessons

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"reentry/tracer"
)

// An Exercise is a file to mend, judged by what it does when it is run.
type Exercise struct {
	ID          string // "lesson/name"
	Name        string
	Title       string
	Task        string   // Markdown
	Hints       []string // Markdown, the gentlest first
	Explanation string   // Markdown, to go with the solution; may be empty
	Starter     Program
	Solution    Program
	Wrong       []Program // tempting answers that must fail
	Line        int       // where in the starter the work is, or 0 for the workflow

	setting Scenario // with a Program only if other code runs first
	outcome tracer.Outcome
	goals   []goal
}

// A goal is a condition of passing, and what to tell a learner who misses it.
type goal struct {
	claim
	complaint Prose
}

// deployAnswer is the action by which the learner's file takes over from older code.
const deployAnswer = "deploy answer"

// Scenario returns the run by which an answer is judged.
func (e *Exercise) Scenario(answer Program) Scenario {
	s := e.setting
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

// A Verdict is how an answer did. The zero one is of an answer that did not run.
type Verdict struct {
	Trace    *tracer.Trace // the run to show the learner
	Failures []string      // a sentence of plain text for each way in which it falls short
}

// Passes reports whether the answer ran, and did all that the task asks.
func (v Verdict) Passes() bool { return v.Trace != nil && len(v.Failures) == 0 }

// Try makes the runs that an answer is judged by, and judges it.
func (e *Exercise) Try(ctx context.Context, answer Program, run Runner) (Verdict, error) {
	t, err := run(ctx, e.Scenario(answer))
	if err != nil {
		return Verdict{}, err
	}
	return Verdict{t, e.Judge(t)}, nil
}

// Judge returns a sentence of plain text for each way in which a run of
// [Exercise.Scenario] falls short, and none if it passes.
func (e *Exercise) Judge(t *tracer.Trace) []string {
	var failures []string
	if got := t.Summary; got.Outcome != e.outcome {
		failure := fmt.Sprintf("The run should end as %s, and it ended as %s", e.outcome, got.Outcome)
		if got.Cause != "" {
			failure += ": " + strings.TrimSuffix(got.Cause, ".")
		}
		failures = append(failures, failure+".")
	}
	for _, g := range e.goals {
		if holds, _ := g.test(t); !holds {
			failures = append(failures, g.complaint.plain(t))
		}
	}
	return failures
}

func (l *loader) addExercises(lesson *Lesson, dir string) {
	for _, folder := range l.list(dir) {
		if folder.Type().IsRegular() {
			continue
		}
		own := path.Join(dir, folder.Name())
		name := l.name(entry{value: folder.Name(), at: l.position(own, 0)})
		if e := l.exercise(own); e != nil && name != "" {
			e.Name, e.ID = name, lesson.ID+"/"+name
			e.setting.Name, e.setting.Title = e.ID, e.Title
			lesson.Exercises = append(lesson.Exercises, e)
		}
	}
}

var outcomes = []tracer.Outcome{tracer.Completed, tracer.Failed, tracer.Crashed, tracer.Waiting, tracer.Stopped}

// exercise returns nil if anything is wrong with it, as it could not judge fairly.
func (l *loader) exercise(dir string) *Exercise {
	name, before := path.Join(dir, "exercise.md"), len(l.problems)
	blocks := l.blocks(name, l.position(dir, 0), "exercise", "hint", "solution")
	head, ok := l.opening(name, blocks, "exercise")
	if !ok {
		return nil
	}
	es := l.entries(head, "title", "code", "interrupt", "durable", "input", "first", "do", "outcome", "expect")
	e := &Exercise{
		Title: es.required("title").value, Task: strings.TrimSpace(head.prose.text),
		setting: l.exerciseSetting(es, dir), outcome: l.outcome(es.optional("outcome")), goals: l.goals(es),
	}
	if e.Task == "" {
		l.problems.addf(head.at, "this exercise block has no task after it")
	}
	for _, b := range blocks[1:] {
		l.noProse(b)
		if text := strings.TrimSpace(b.body.text); b.kind == "hint" {
			e.Hints = append(e.Hints, text)
		} else {
			e.Explanation = text
		}
	}
	e.Starter, e.Solution = l.answer(dir, "starter", head.at), l.answer(dir, "solution", head.at)
	e.Line = l.codeLine(es.optional("code"), e.Starter)
	for _, folder := range l.list(dir) {
		if folder.IsDir() && strings.HasPrefix(folder.Name(), "wrong") {
			e.Wrong = append(e.Wrong, l.answer(dir, folder.Name(), head.at))
		}
	}
	if len(l.problems) > before {
		return nil
	}
	return e
}

func (l *loader) exerciseSetting(es entries, dir string) Scenario {
	s := l.setting(es, dir)
	first := es.optional("first")
	s.Program = l.program(dir, first)
	deploysAnswer := slices.Contains(s.Actions, Action{Text: deployAnswer})
	if deploysAnswer != (first.value != "") {
		l.problems.addf(first.at, `"first: FILE" and "do: %s" go together`, deployAnswer)
	}
	return s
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

func (l *loader) goals(es entries) []goal {
	var goals []goal
	for _, e := range es.all("expect") {
		condition, complaint, found := strings.Cut(e.value, " :: ")
		if !found {
			l.problems.addf(e.at, `an exercise's expect is "condition :: what to say if it fails"`)
			continue
		}
		e.value = condition
		if c, ok := l.claim(e); ok {
			goals = append(goals, goal{c, l.prose(passage{strings.TrimSpace(complaint), e.at})})
		}
	}
	return goals
}

// answer reads the one program in a folder of an exercise.
func (l *loader) answer(dir, folder string, from Position) Program {
	dir = path.Join(dir, folder)
	var names []string
	for _, file := range l.list(dir) {
		if isProgram(file.Name()) {
			names = append(names, file.Name())
		}
	}
	if len(names) != 1 {
		l.problems.addf(from, "%s must hold one .go, .js or .ts file, and it has %d", dir, len(names))
		return Program{}
	}
	return l.program(dir, entry{value: names[0], at: from})
}
