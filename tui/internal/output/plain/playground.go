package plain

import (
	"context"
	"fmt"
	"strings"

	"reentry/lessons"
	"reentry/sim/lab"
	"reentry/tui/internal/flow/faults"
	"reentry/tui/internal/flow/playground"
	"reentry/tui/internal/flow/practice"
	"reentry/tui/internal/flow/walk"
	"reentry/tui/internal/view/text"
)

// A playPrompt presents a playground session. The learner edits the file in their own editor.
type playPrompt struct {
	*session
	work *playground.Session
	last place
	left bool
}

func (b *playPrompt) run(ctx context.Context, work *playground.Session) {
	if b.desk.Runner.Lab.Home == "" {
		b.say("There is no folder for your files: set REENTRY_HOME to one.")
		return
	}
	for b.open(work); b.work != nil && !b.left && b.staying(); {
		b.choose(ctx, b.menu(ctx))
	}
}

// open switches to a session, unless its file can't be created.
func (b *playPrompt) open(work *playground.Session) {
	if err := b.desk.Start(*work.File); err != nil {
		b.sayf("Your file can't be created: %v", err)
		return
	}
	b.work, b.last = work, place{}
	b.introduce()
}

func (b *playPrompt) introduce() {
	if e := b.work.Exercise; e != nil {
		b.say(b.work.Title)
		b.prose(e.Task)
		if e.Twin != nil {
			b.sayf("This is in %s. Type l to do it in %s.", e.Language().Name(), e.Twin.Language().Name())
		}
	}
	b.prose(b.work.Suggestion)
	b.say("Change this file in your editor and save it, then press Enter here. Type c to read it, or t to verify it.")
	b.path(b.work.File.Path)
}

func (b *playPrompt) menu(ctx context.Context) menu {
	m := menu{
		prompt: "Enter to run your file, or b to go back",
		enter:  command{does: "run your file", do: func(string) { b.report(ctx) }},
		commands: append([]command{
			{"back", "", "go back to the lesson", func(string) { b.left = true }},
			{"repeat", "", "read the task and the file's path again", func(string) { b.introduce() }},
			{"code", "", "read your file", func(string) { b.readCode() }},
			{"what", "", "read what happened in its last run", func(string) { b.narrate(b.last.run) }},
			{"test", "", "verify your file: try every crash, failure and replay", func(string) { b.verify(ctx) }},
			{"original", "", "restore the original, and keep a copy of yours", func(string) { b.reset() }},
		}, b.inside(&b.last)...),
	}
	e := b.work.Exercise
	if e == nil {
		m.commands = append(m.commands, command{"variables", "", switchesLines, func(string) { b.switchLines(ctx) }})
		return m
	}
	m.prompt = "Enter to check your file, h for a hint, or b to go back"
	if next := e.Next(); e.Passed() && next.String() != "" {
		m.prompt = fmt.Sprintf("n for %s, Enter to check your file, or b to go back", next)
		m.commands = append([]command{{"next", "", "go to " + next.String(), func(string) { b.goTo(next) }}}, m.commands...)
	}
	m.commands = append(m.commands,
		command{"hint", "", "read the next hint", func(string) { b.hint(e) }},
		command{"solution", "", "read a solution", func(string) { b.solution(e) }})
	if e.Twin != nil {
		m.commands = append(m.commands, command{"language", "", "do it in " + e.Twin.Language().Name(), func(string) { b.open(playground.Exercise(b.desk, e.Twin)) }})
	}
	return m
}

func (b *playPrompt) goTo(next practice.Next) {
	switch {
	case next.Exercise != nil:
		b.open(playground.Exercise(b.desk, next.Exercise))
	case next.Lesson != nil:
		b.next = next.Lesson
	default:
		b.prose(next.Ending)
	}
}

// load reads the learner's file into the session, or says why it can't.
func (b *playPrompt) load() (lessons.Program, bool) {
	program, err := lab.ReadProgram(b.work.File.Path)
	if err != nil {
		b.say(err.Error())
	} else {
		b.work.Load(program.Path, program.Source)
	}
	return b.work.Latest.Program, err == nil
}

func (b *playPrompt) readCode() {
	if program, ok := b.load(); ok {
		b.code(program.File, program.Source)
	}
}

// execute runs and judges the learner's file, or says why it did not run.
func (b *playPrompt) execute(ctx context.Context) bool {
	program, ok := b.load()
	if !ok {
		return false
	}
	b.sayf("Running %s.", program.File)
	runs := walk.NewRuns(b.desk.Runner)
	defer runs.Close() //nolint:errcheck // at worst a temporary folder stays
	for job := b.work.Run(runs); job != nil; job = b.work.Settle() {
		b.work.Record(job(ctx))
	}
	if b.work.Err != nil {
		b.sayf("It did not run: %v", b.work.Err)
	}
	return b.work.Err == nil
}

// report executes the file, and reads out an exercise's verdict or else the whole trace.
func (b *playPrompt) report(ctx context.Context) {
	if !b.execute(ctx) {
		return
	}
	if b.last = (place{b.work.Shown.Timeline, -1}); b.work.Exercise == nil {
		b.narrate(b.last.run)
		return
	}
	b.save()
	for _, f := range b.work.Report(b.work.Latest.Program.Source) {
		if f.Line > 0 {
			f.Text = fmt.Sprintf("%s (line %d)", f.Text, f.Line)
		}
		b.say(strings.TrimPrefix(f.Label+": "+f.Text, ": "))
	}
}

func (b *playPrompt) switchLines(ctx context.Context) {
	if b.work.FlipLines = !b.work.FlipLines; b.execute(ctx) {
		b.switchTo(&b.last, b.work.Shown.Timeline)
	}
}

func (b *playPrompt) verify(ctx context.Context) {
	program, ok := b.load()
	if !ok {
		return
	}
	b.sayf("Verifying %s. %s", program.File, faults.Caution)
	paragraphs, err := faults.Describe(ctx, b.work.VerifyOptions())
	if err != nil {
		b.sayf("It was not verified: %v", err)
	}
	b.say(strings.Join(paragraphs, "\n\n"))
}

func (b *playPrompt) hint(e *practice.Exercise) {
	hints := e.TakeHint()
	if len(hints) == 0 {
		b.say("This exercise has no hints. Type s for a solution.")
	}
	b.save()
	for _, hint := range hints {
		b.prose(hint.Title + ":\n\n" + hint.Text)
	}
}

// solution says the changes in words, since a screen reader may pass over a sign.
func (b *playPrompt) solution(e *practice.Exercise) {
	b.prose(e.Explanation)
	b.code(e.Solution.File, e.Solution.Source)
	b.say("What it changes in the starter:")
	words := map[practice.Change]string{practice.Added: "Added", practice.Removed: "Removed"}
	for _, line := range e.Diff() {
		if code := strings.TrimSpace(line.Text); line.Change != practice.Kept && code != "" {
			b.lines(fmt.Sprintf("%s, line %d: %s", words[line.Change], line.Number, text.Safe(code)))
		}
	}
}

func (b *playPrompt) reset() {
	kept, err := b.work.Reset()
	if kept != "" {
		b.say("Your version is kept as:")
		b.path(kept)
	}
	if err != nil {
		b.say(err.Error())
		return
	}
	b.say("The original is back.")
}
