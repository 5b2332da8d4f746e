package play

import (
	"slices"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"reentry/tui/internal/flow/playground"
	"reentry/tui/internal/flow/runner"
	"reentry/tui/internal/screen"
	"reentry/tui/internal/screen/compare"
	"reentry/tui/internal/screen/editor"
	"reentry/tui/internal/screen/grid"
	"reentry/tui/internal/screen/live"
	"reentry/tui/internal/screen/stepper"
)

var (
	saveKey     = screen.Bind("ctrl+s", "save and run", "ctrl+s")
	stopKey     = screen.Bind("esc", "stop editing", "esc")
	editKey     = screen.Bind("enter", "edit", "enter")
	externalKey = screen.Bind("e", "edit in $EDITOR", "e")
	rerunKey    = screen.Bind("r", "run again", "r")
	visitKey    = screen.Bind("ctrl+g", "go to the next problem", "ctrl+g")
	resetKey    = screen.Bind("R", "start over", "R")
	functionKey = screen.Bind("F", "choose an Inngest function", "F")
)

// Keys implements [screen.Screen].
func (p *model) Keys(c screen.Canvas, press tea.KeyPressMsg) []screen.KeyGroup {
	save, visit := screen.On(saveKey, p.reloadAndSave), screen.On(visitKey, func() { p.visit() })
	if p.editing {
		return []screen.KeyGroup{screen.Group("Editor", save, screen.On(stopKey, func() { p.editing = false }), visit), {Bindings: p.editor.Keys()}}
	}
	trace := p.arrange(c).trace
	steps := p.stepper.Keys(trace.on(c), press)
	if p.exercise != nil && trace.height == 0 {
		steps = screen.KeyGroup{Title: steps.Title, Bindings: steps.Bindings} // see press
	}
	explore := func() screen.Screen { return p.explore(press) }
	inNode := runner.Choices(p.session.Err) != nil || p.stepper.Timeline.InNode()
	return []screen.KeyGroup{screen.Group("Playground",
		screen.On(editKey, func() { p.editing = true }),
		screen.On(externalKey, p.editOutside),
		save,
		screen.On(rerunKey, p.rerun),
		visit,
		screen.On(screen.Bind("!", "full report, file's path", "!"), p.fullReport),
		screen.On(screen.When(p.session.File != nil, resetKey), p.resetMenu),
		screen.On(screen.When(inNode, functionKey), p.listFunctions),
		screen.On(grid.Key, func() screen.Next { return p.whenSaved(p.verify) }),
		screen.On(screen.When(p.unsaved(), screen.Bind("esc/q", "leave, asking to save", "esc", "q")), func() screen.Next { return p.exit(press) }),
	), p.exerciseKeys(c, press), screen.Group(screen.More,
		screen.On(live.InterruptKey, func() screen.Screen { return live.InterruptMenu(p.session.Interrupts, p.session.InForce) }),
		screen.On(compare.Key, explore),
		screen.On(compare.MatrixKey, explore),
		screen.On(live.Key, explore),
	), steps}
}

// press handles the keys that have no command: those of the editor, and those of a trace that is behind the task.
func (p *model) press(c screen.Canvas, press tea.KeyPressMsg) (next screen.Next) {
	switch {
	case p.editing:
		p.edit(press)
	case p.exercise == nil:
	case key.Matches(press, stepper.LinesKey):
		return screen.Do(p.switchLines())
	case key.Matches(press, screen.UpKey, screen.DownKey):
		p.exercise.scroll(p.arrange(c).task.on(c), stepper.Direction(press))
	case p.hasTrace() && key.Matches(press, p.stepper.Keys(c, press).Bindings...): // the key uncovers the trace
		p.exercise.behind = true
		next, _ = screen.Perform(screen.ActionFor(press, p.stepper.Keys(p.arrange(c).trace.on(c), press)))
	}
	return next
}

func (p *model) switchLines() tea.Cmd {
	p.session.FlipLines, p.switched = !p.session.FlipLines, true
	return p.restart()
}

// exit handles q and esc while there are unsaved edits.
func (p *model) exit(press tea.KeyPressMsg) screen.Next {
	switch {
	case key.Matches(press, screen.QuitKey):
		return p.leave(func() screen.Next { return screen.Do(tea.Quit) })
	case p.stepper.Zoomed():
		p.stepper.Zoom("")
		return stay()
	}
	return p.leave(func() screen.Next { return screen.Pop(nil) })
}

func (p *model) verify() screen.Next {
	p.grid = grid.New(p.env.Work, p.session.VerifyOptions)
	return screen.Push(p.grid)
}

// explore returns the screen for a key that needs a version that runs.
func (p *model) explore(press tea.KeyPressMsg) screen.Screen {
	shown := p.session.Shown
	switch {
	case p.running():
		return screen.Notice("Not yet", "The file is still running. Try again when its trace appears.")
	case p.session.Err != nil:
		return screen.Notice("Nothing to run", "The file does not run as it is. Fix it and save, then try again.")
	case key.Matches(press, live.Key):
		return live.Menu(shown.Timeline.Trace(), shown.Scenario.Actions)
	}
	subject := compare.Interrupts(p.env.Work, p.doc.name(), shown.Scenario, p.env.Runner.Run)
	if key.Matches(press, compare.Key) {
		return subject.Menu()
	}
	return subject.Matrix()
}

// footer names the keys, the most useful first.
func (p *model) footer(c screen.Canvas, at layout) string {
	problems := slices.ContainsFunc(p.findings(), func(f playground.Finding) bool { return f.Line > 0 })
	visit := screen.When(problems, screen.Short(visitKey, "problem"))
	if p.editing {
		return screen.FooterWith(c, []key.Binding{saveKey, stopKey, visit, editor.UndoKey}, screen.Bind("f1", "help", "f1"))
	}
	if p.exercise != nil {
		return screen.Footer(c, p.exerciseHints(at)...)
	}
	hints := []key.Binding{
		editKey, screen.When(p.unsaved(), screen.Short(saveKey, "save")),
		screen.When(p.session.Function != "" || runner.Choices(p.session.Err) != nil, screen.Short(functionKey, "function")),
	}
	if at.trace.height > 0 {
		hints = append(hints, p.stepper.Hints(at.trace.on(c))...)
	}
	workflow, several := p.session.InForce != "", len(p.session.Interrupts) > 1
	return screen.Footer(c, slices.Concat(hints, []key.Binding{
		screen.When(workflow, screen.Short(grid.Key, "verify")), screen.Short(externalKey, "$EDITOR"), screen.Short(stepper.LinesKey, "lines"), screen.When(several, screen.Short(live.InterruptKey, "interrupt")),
		screen.When(several, screen.Short(compare.Key, "compare")), screen.When(several, screen.Short(compare.MatrixKey, "matrix")),
		screen.When(workflow, screen.Short(live.Key, "act")), visit,
		rerunKey, screen.When(p.session.File != nil, resetKey),
	}, p.stepper.MoreHints())...)
}
