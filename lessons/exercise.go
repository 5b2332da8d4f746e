package lessons

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"reentry/tracer"
)

// An Exercise is a file to mend, judged by what it does when it is run. Of one
// that is in two languages, a lesson lists the version in Go.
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
	Twin        *Exercise // the same exercise, under the same ID, in the other language; may be nil

	setting Scenario // with a Program only if other code runs first
	outcome tracer.Outcome
	goals   []goal
}

// Language returns the language of this version of the exercise.
func (e *Exercise) Language() Language { return languageOf(e.Starter.File) }

// Versions returns the exercise, and then its twin if it has one.
func (e *Exercise) Versions() []*Exercise {
	if e.Twin == nil {
		return []*Exercise{e}
	}
	return []*Exercise{e, e.Twin}
}

// In returns the version of the exercise in a language, or nil.
func (e *Exercise) In(l Language) *Exercise {
	for _, version := range e.Versions() {
		if version.Language() == l {
			return version
		}
	}
	return nil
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
	switch got := t.Summary; {
	case got.Outcome == e.outcome:
	case got.Outcome == tracer.Stopped && strings.HasSuffix(got.Cause, "."): // a trial's own sentences, where a limit gives a clause
		failures = append(failures, got.Cause)
	default:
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
			for _, v := range e.Versions() {
				v.Name, v.ID = name, lesson.ID+"/"+name
				v.setting.Name, v.setting.Title = v.ID, v.Title
			}
			lesson.Exercises = append(lesson.Exercises, e)
		}
	}
}

var outcomes = []tracer.Outcome{tracer.Completed, tracer.Failed, tracer.Crashed, tracer.Waiting, tracer.Stopped}

var exerciseKeys = []string{"title", "code", "interrupt", "durable", "input", "first", "do", "outcome", "expect"}

// exercise returns nil if anything is wrong with it, as it could not judge fairly.
func (l *loader) exercise(dir string) *Exercise {
	name, before := path.Join(dir, "exercise.md"), len(l.problems)
	blocks := l.blocks(name, l.position(dir, 0), append([]string{"exercise", "hint", "solution"}, inEachLanguage("task", "hint", "solution")...)...)
	head, ok := l.opening(name, blocks, "exercise")
	if !ok {
		return nil
	}
	for _, b := range blocks[1:] {
		l.noProse(b)
	}
	es := l.entries(head, slices.Concat(exerciseKeys, inEachLanguage(exerciseKeys...))...)
	answers := l.answers(dir, head.at)
	var versions []*Exercise
	for _, language := range languages {
		if own := answers[language]; own != nil {
			versions = append(versions, l.version(own, es.in(language), blocks, dir))
		}
	}
	if len(l.problems) > before || len(versions) == 0 {
		return nil
	}
	if len(versions) == 2 {
		versions[0].Twin, versions[1].Twin = versions[1], versions[0]
	}
	return versions[0]
}

// version adds the words and the keys of its language to an exercise that has its programs.
func (l *loader) version(e *Exercise, es entries, blocks []block, dir string) *Exercise {
	e.Title, e.Task = es.required("title").value, strings.TrimSpace(es.block.prose.text)
	e.setting, e.outcome, e.goals = l.exerciseSetting(es, dir), l.outcome(es.optional("outcome")), l.goals(es)
	e.Line = l.codeLine(es.optional("code"), e.Starter)
	if first := e.setting.Program; first.File != "" && languageOf(first.File) != e.Language() {
		l.problems.addf(es.optional("first").at, "an answer in %s cannot take over from %s: add %q",
			e.Language().Name(), first.File, e.Language().mark("first: FILE"))
	}
	for _, b := range blocks {
		switch text := strings.TrimSpace(b.body.text); strings.TrimPrefix(b.kind, e.Language().mark("")) {
		case "task":
			e.Task = strings.TrimSpace(e.Task + "\n\n" + text)
		case "hint":
			e.Hints = append(e.Hints, text)
		case "solution":
			e.Explanation = strings.TrimSpace(e.Explanation + "\n\n" + text)
		}
	}
	if e.Task == "" {
		l.problems.addf(es.block.at, "this exercise block has no task after it")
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

// answers returns an exercise with only its programs, for each language that has a starter.
func (l *loader) answers(dir string, from Position) map[Language]*Exercise {
	versions := map[Language]*Exercise{}
	for _, starter := range l.programsIn(path.Join(dir, "starter"), from) {
		versions[languageOf(starter.File)] = &Exercise{Starter: starter}
	}
	versionOf := func(p Program) *Exercise {
		e := versions[languageOf(p.File)]
		if e == nil && len(versions) > 0 {
			l.problems.addf(from, "%s has no starter in its language", p.Path)
		}
		return cmp.Or(e, &Exercise{})
	}
	solutions := l.programsIn(path.Join(dir, "solution"), from)
	for _, solution := range solutions {
		versionOf(solution).Solution = solution
	}
	for _, e := range versions {
		if e.Solution.File == "" && len(solutions) > 0 {
			l.problems.addf(from, "%s has no solution in its language", e.Starter.Path)
		}
	}
	for _, folder := range l.list(dir) {
		if folder.IsDir() && strings.HasPrefix(folder.Name(), "wrong") {
			for _, wrong := range l.programsIn(path.Join(dir, folder.Name()), from) {
				e := versionOf(wrong)
				e.Wrong = append(e.Wrong, wrong)
			}
		}
	}
	return versions
}

// programsIn reads a folder of an exercise: one program, or one in each language.
func (l *loader) programsIn(dir string, from Position) []Program {
	var names []string
	for _, file := range l.list(dir) {
		if languageOf(file.Name()) != "" {
			names = append(names, file.Name())
		}
	}
	if len(names) != 1 && (len(names) != 2 || languageOf(names[0]) == languageOf(names[1])) {
		l.problems.addf(from, "%s must hold one .go, .js or .ts file, and it has %d. Two must be one in Go and one in JavaScript", dir, len(names))
		return nil
	}
	var programs []Program
	for _, name := range names {
		if p := l.program(dir, entry{value: name, at: from}); p.File != "" {
			programs = append(programs, p)
		}
	}
	return programs
}
