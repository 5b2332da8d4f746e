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

func (p *playPrompt) run(ctx context.Context, work *playground.Session) {
	if p.desk.Runner.Lab.Home == "" {
		p.say("There is no folder for your files: set REENTRY_HOME to one.")
		return
	}
	for p.open(work); p.work != nil && !p.left && p.staying(); {
		p.choose(ctx, p.menu(ctx))
	}
}

// open switches to a session, unless its file can't be created.
func (p *playPrompt) open(work *playground.Session) {
	if err := p.desk.Start(*work.File); err != nil {
		p.sayf("Your file can't be created: %v", err)
		return
	}
	p.work, p.last = work, place{}
	p.introduce()
}

func (p *playPrompt) introduce() {
	if e := p.work.Exercise; e != nil {
		p.say(p.work.Title)
		p.prose(e.Task)
		if e.Twin != nil {
			p.sayf("This is in %s. Type l to do it in %s.", e.Language().Name(), e.Twin.Language().Name())
		}
	}
	p.prose(p.work.Suggestion)
	p.say("Change this file in your editor and save it, then press Enter here. Type c to read it, or t to verify it.")
	p.path(p.work.File.Path)
}

func (p *playPrompt) menu(ctx context.Context) menu {
	m := menu{
		prompt: "Enter to run your file, or b to go back",
		enter:  command{does: "run your file", do: func(string) { p.report(ctx) }},
		commands: append([]command{
			{"back", "", "go back to the lesson", func(string) { p.left = true }},
			{"repeat", "", "read the task and the file's path again", func(string) { p.introduce() }},
			{"code", "", "read your file", func(string) { p.readCode() }},
			{"what", "", "read what happened in its last run", func(string) { p.narrate(p.last.run) }},
			{"test", "", "verify your file: try every crash, failure and replay", func(string) { p.verify(ctx) }},
			{"original", "", "restore the original, and keep a copy of yours", func(string) { p.reset() }},
		}, p.inside(&p.last)...),
	}
	e := p.work.Exercise
	if e == nil {
		m.commands = append(m.commands, command{"variables", "", switchesLines, func(string) { p.switchLines(ctx) }})
		return m
	}
	m.prompt = "Enter to check your file, h for a hint, or b to go back"
	if next := e.Next(); e.Passed() && next.String() != "" {
		m.prompt = fmt.Sprintf("n for %s, Enter to check your file, or b to go back", next)
		m.commands = append([]command{{"next", "", "go to " + next.String(), func(string) { p.goTo(next) }}}, m.commands...)
	}
	m.commands = append(m.commands,
		command{"hint", "", "read the next hint", func(string) { p.hint(e) }},
		command{"solution", "", "read a solution", func(string) { p.solution(e) }})
	if e.Twin != nil {
		m.commands = append(m.commands, command{"language", "", "do it in " + e.Twin.Language().Name(), func(string) { p.open(playground.Exercise(p.desk, e.Twin)) }})
	}
	return m
}

func (p *playPrompt) goTo(next practice.Next) {
	switch {
	case next.Exercise != nil:
		p.open(playground.Exercise(p.desk, next.Exercise))
	case next.Lesson != nil:
		p.next = next.Lesson
	default:
		p.prose(next.Ending)
	}
}

// load reads the learner's file into the session, or says why it can't.
func (p *playPrompt) load() (lessons.Program, bool) {
	program, err := lab.ReadProgram(p.work.File.Path)
	if err != nil {
		p.say(err.Error())
	} else {
		p.work.Load(program.Path, program.Source)
	}
	return p.work.Latest.Program, err == nil
}

func (p *playPrompt) readCode() {
	if program, ok := p.load(); ok {
		p.code(program.File, program.Source)
	}
}

// execute runs and judges the learner's file, or says why it did not run.
func (p *playPrompt) execute(ctx context.Context) bool {
	program, ok := p.load()
	if !ok {
		return false
	}
	p.sayf("Running %s.", program.File)
	runs := walk.NewRuns(p.desk.Runner)
	defer runs.Close() //nolint:errcheck // at worst a temporary folder stays
	for job := p.work.Run(runs); job != nil; job = p.work.Settle() {
		p.work.Record(job(ctx))
	}
	if p.work.Err != nil {
		p.sayf("It did not run: %v", p.work.Err)
	}
	return p.work.Err == nil
}

// report executes the file, and reads out an exercise's verdict or else the whole trace.
func (p *playPrompt) report(ctx context.Context) {
	if !p.execute(ctx) {
		return
	}
	if p.last = (place{p.work.Shown.Timeline, -1}); p.work.Exercise == nil {
		p.narrate(p.last.run)
		return
	}
	p.save()
	for _, f := range p.work.Report(p.work.Latest.Program.Source) {
		if f.Line > 0 {
			f.Text = fmt.Sprintf("%s (line %d)", f.Text, f.Line)
		}
		p.say(strings.TrimPrefix(f.Label+": "+f.Text, ": "))
	}
}

func (p *playPrompt) switchLines(ctx context.Context) {
	if p.work.FlipLines = !p.work.FlipLines; p.execute(ctx) {
		p.switchTo(&p.last, p.work.Shown.Timeline)
	}
}

func (p *playPrompt) verify(ctx context.Context) {
	program, ok := p.load()
	if !ok {
		return
	}
	p.sayf("Verifying %s. %s", program.File, faults.Caution)
	paragraphs, err := faults.Describe(ctx, p.work.VerifyOptions())
	if err != nil {
		p.sayf("It was not verified: %v", err)
	}
	p.say(strings.Join(paragraphs, "\n\n"))
}

func (p *playPrompt) hint(e *practice.Exercise) {
	hints := e.TakeHint()
	if len(hints) == 0 {
		p.say("This exercise has no hints. Type s for a solution.")
	}
	p.save()
	for _, hint := range hints {
		p.prose(hint.Title + ":\n\n" + hint.Text)
	}
}

// solution says the changes in words, since a screen reader may pass over a sign.
func (p *playPrompt) solution(e *practice.Exercise) {
	p.prose(e.Explanation)
	p.code(e.Solution.File, e.Solution.Source)
	p.say("What it changes in the starter:")
	words := map[practice.Change]string{practice.Added: "Added", practice.Removed: "Removed"}
	for _, line := range e.Diff() {
		if code := strings.TrimSpace(line.Text); line.Change != practice.Kept && code != "" {
			p.lines(fmt.Sprintf("%s, line %d: %s", words[line.Change], line.Number, text.Safe(code)))
		}
	}
}

func (p *playPrompt) reset() {
	kept, err := p.work.Reset()
	if kept != "" {
		p.say("Your version is kept as:")
		p.path(kept)
	}
	if err != nil {
		p.say(err.Error())
		return
	}
	p.say("The original is back.")
}
