package plain

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"reentry/lessons"
	"reentry/lessons/workspace"
	"reentry/sim/lab"
	"reentry/tui/internal/flow/practice"
	"reentry/tui/internal/flow/runner"
	"reentry/tui/internal/flow/walk"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/timeline"
)

// A bench is where the learner runs a file of their own, which they edit in
// their own editor: an answer to an exercise, or a copy of a lesson's code.
type bench struct {
	*session
	file     workspace.File
	setting  func(lessons.Program) lessons.Scenario // nil in an exercise
	exercise *practice.Exercise                     // nil in the playground

	visit walk.Visit // zero in an exercise
	last  place
	left  bool
}

func (s *session) desk() practice.Desk {
	return practice.Desk{Runner: s.runner, Workspace: s.workspace, Progress: s.progress}
}

func (s *session) exercise(ctx context.Context, e *lessons.Exercise) *bench {
	opened := s.desk().Open(s.desk().Choose(ctx, e))
	return &bench{session: s, file: opened.File, exercise: opened}
}

func (s *session) playground(v walk.Visit) *bench {
	original, setting := walk.Editable(v.Scenario)
	return &bench{session: s, file: s.workspace.Playground(original), setting: setting, visit: v}
}

func (b *bench) work(ctx context.Context) (err error) {
	if b.runner.Lab.Home == "" {
		b.sayf("There is no folder for your files: set REENTRY_HOME to one.")
		return nil
	}
	if !b.start(b.file) {
		return nil
	}
	b.introduce()
	for !b.left && err == nil {
		err = b.choose(ctx, b.menu(ctx))
	}
	return err
}

func (b *bench) introduce() {
	if b.exercise != nil {
		b.sayf("Exercise: %s", b.exercise.Title)
		b.prose(b.exercise.Task)
		if twin := b.exercise.Twin; twin != nil {
			b.sayf("This is in %s. Type l to do it in %s.", b.exercise.Language().Name(), twin.Language().Name())
		}
	}
	b.prose(b.visit.Suggestion)
	b.sayf("Change this file in your editor and save it, then press Enter here. Type c to read it, or t to verify it.")
	b.path(b.file.Path)
}

func (b *bench) menu(ctx context.Context) menu {
	m := menu{
		prompt: "Enter to run your file, or b to go back",
		enter:  command{does: "run your file", do: func(string) { b.run(ctx) }},
		commands: []command{
			{"back", "", "go back to the lesson", func(string) { b.left = true }},
			{"repeat", "", "read the task and the file's path again", func(string) { b.introduce() }},
			{"code", "", "read your file", func(string) { b.readCode() }},
			{"what", "", "hear what happened in its last run", func(string) { b.narrate(b.last.run) }},
			{"test", "", "verify your file: try every crash, failure and replay", func(string) { b.verify(ctx) }},
			{"original", "", "put the original back, and keep a copy of yours", func(string) { b.reset() }},
		},
	}
	if m.commands = append(m.commands, b.inside(&b.last)...); b.exercise == nil {
		m.commands = append(m.commands, command{"variables", "", switchesLines, func(string) { b.switchLines(ctx) }})
	} else {
		m.prompt = "Enter to check your file, h for a hint, or b to go back"
		m.enter.do = func(string) { b.check(ctx) }
		m.commands = append(m.commands,
			command{"hint", "", "hear the next hint", func(string) { b.hint() }},
			command{"solution", "", "hear a solution", func(string) { b.solution() }})
		if twin := b.exercise.Twin; twin != nil {
			m.commands = append(m.commands, command{"language", "", "do it in " + twin.Language().Name(), func(string) { b.turnTo(twin) }})
		}
	}
	return m
}

// turnTo takes up another version of the exercise, which has a file of its own.
func (b *bench) turnTo(version *lessons.Exercise) {
	opened := b.desk().Open(version)
	if b.start(opened.File) {
		b.file, b.exercise, b.last = opened.File, opened, place{}
		b.introduce()
	}
}

func (b *bench) start(file workspace.File) bool {
	err := b.desk().Start(file)
	if err != nil {
		b.sayf("Your file can't be made: %v", err)
	}
	return err == nil
}

func (b *bench) readCode() {
	if program, err := lab.ReadProgram(b.file.Path); err != nil {
		b.sayf("%v", err)
	} else {
		b.code(program.File, program.Source)
	}
}

func (b *bench) run(ctx context.Context) {
	if run := b.try(ctx); run != nil {
		b.last = place{run, -1}
		b.narrate(run)
	}
}

func (b *bench) switchLines(ctx context.Context) {
	b.visit.Scenario.Lines = !b.visit.Scenario.Lines
	if run := b.try(ctx); run != nil {
		b.switchTo(&b.last, run)
	}
}

// try runs the learner's file, or says why it does not run and returns nil.
func (b *bench) try(ctx context.Context) *timeline.Timeline {
	program, err := lab.ReadProgram(b.file.Path)
	if err != nil {
		b.sayf("%v", err)
		return nil
	}
	b.sayf("Running %s.", program.File)
	scenario := b.setting(runner.Answer(program))
	scenario.Lines = b.visit.Scenario.Lines
	trace, err := b.runner.Run(ctx, scenario)
	if err != nil {
		b.sayf("It did not run: %v", err)
		return nil
	}
	return timeline.New(trace).ForLearner(b.visit.Early)
}

func (b *bench) check(ctx context.Context) {
	b.sayf("Running %s.", filepath.Base(b.file.Path))
	verdict, fault, err := b.exercise.Check(ctx)
	if err := cmp.Or(fault, err); err != nil {
		b.sayf("It did not run: %v", err)
		return
	}
	b.last = place{timeline.New(verdict.Trace).ForAuthor(), -1}
	if verdict.Case != "" {
		b.sayf("%s", verdict.Case)
	}
	for _, failure := range verdict.Failures {
		b.sayf("Not yet: %s", failure)
	}
	if verdict.Passes() {
		b.save()
		b.sayf("Passed: the run did all that the task asks.")
	} else if b.exercise.Passed() {
		b.sayf("%s", practice.PassStands)
	}
}

func (b *bench) hint() {
	hints := b.exercise.TakeHint()
	if len(hints) == 0 {
		b.sayf("This exercise has no hints. Type s for a solution.")
		return
	}
	b.save()
	for _, hint := range hints {
		b.prose(hint.Title + ":\n\n" + hint.Text)
	}
}

// solution says the changes in words, since a screen reader may pass over a sign.
func (b *bench) solution() {
	b.prose(b.exercise.Explanation)
	b.code(b.exercise.Solution.File, b.exercise.Solution.Source)
	b.sayf("What it changes in the starter:")
	words := map[practice.Change]string{practice.Added: "Added", practice.Removed: "Removed"}
	for _, line := range b.exercise.Diff() {
		if code := strings.TrimSpace(line.Text); line.Change != practice.Kept && code != "" {
			b.lines(fmt.Sprintf("%s, line %d: %s", words[line.Change], line.Number, text.Safe(code)))
		}
	}
}

func (b *bench) reset() {
	kept, err := b.file.Reset()
	if kept != "" {
		b.sayf("Your version is kept as:")
		b.path(kept)
	}
	if err != nil {
		b.sayf("%v", err)
		return
	}
	b.sayf("The original is back.")
}
