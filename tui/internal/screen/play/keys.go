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
	typedHelp   = screen.Bind("f1", "help", "f1")
	editKey     = screen.Bind("enter", "edit", "enter")
	externalKey = screen.Bind("e", "edit in $EDITOR", "e")
	rerunKey    = screen.Bind("r", "run again", "r")
	visitKey    = screen.Bind("ctrl+g", "go to the next problem", "ctrl+g")
	reportKey   = screen.Bind("!", "full report, file's path", "!")
	resetKey    = screen.Bind("R", "start over", "R")

	hintKey     = screen.Bind("H", "next hint", "H")
	solutionKey = screen.Bind("S", "show the solution", "S")
	languageKey = screen.Bind("J", "Go or JavaScript", "J")
	nextKey     = screen.Bind("space", "next exercise or lesson", "space")
	readKey     = screen.Bind("pgup/dn", "scroll the task", "pgup", "pgdown")
)

// Keys implements [screen.Screen].
func (p *model) Keys() []screen.KeyGroup {
	if p.editing {
		return []screen.KeyGroup{{Title: "Editor", Bindings: append([]key.Binding{saveKey, stopKey, visitKey}, editor.Keys()...)}}
	}
	asks := p.unsaved() // in which case this screen handles esc and q itself
	groups := []screen.KeyGroup{{Title: "Playground", Bindings: []key.Binding{
		editKey, externalKey, saveKey, rerunKey, visitKey, reportKey, screen.When(p.session.File != nil, resetKey),
		screen.When(p.mayHaveFunctions(), functionKey), grid.Key,
		screen.When(asks, screen.Bind("esc/q", "leave, asking to save", "esc", "q")),
	}}}
	if p.exercise != nil {
		groups = append(groups, screen.KeyGroup{Title: "Exercise", Bindings: []key.Binding{hintKey, solutionKey, screen.When(p.exercise.Twin != nil, languageKey), screen.When(p.offersNext(), nextKey), readKey}})
	}
	exploring := screen.KeyGroup{Title: screen.More, Bindings: []key.Binding{stepper.InterruptKey, compare.Key, compare.MatrixKey, live.Key}}
	return append(append(groups, exploring), p.stepper.Keys()...)
}

func (p *model) press(c screen.Canvas, at layout, press tea.KeyPressMsg) screen.Next {
	switch {
	case key.Matches(press, saveKey):
		return p.reloadAndSave()
	case !p.editing:
		return p.command(c, at, press)
	case key.Matches(press, stopKey):
		p.editing = false
	case key.Matches(press, visitKey):
		p.visit()
	default:
		p.edit(press)
	}
	return stay()
}

func (p *model) command(c screen.Canvas, at layout, press tea.KeyPressMsg) screen.Next {
	switch {
	case key.Matches(press, editKey):
		p.editing = true
	case key.Matches(press, externalKey):
		return p.editOutside()
	case key.Matches(press, rerunKey):
		return p.rerun()
	case key.Matches(press, grid.Key):
		return p.whenSaved(p.verify)
	case key.Matches(press, functionKey) && p.mayHaveFunctions():
		return screen.Do(p.listFunctions())
	case key.Matches(press, visitKey):
		p.visit()
	case key.Matches(press, reportKey):
		return screen.Push(p.fullReport())
	case key.Matches(press, resetKey) && p.session.File != nil:
		return screen.Push(p.resetMenu())
	case key.Matches(press, screen.QuitKey):
		return p.leave(func() screen.Next { return screen.Do(tea.Quit) })
	case key.Matches(press, screen.BackKey) && p.unsaved() && !p.stepper.Zoomed():
		return p.leave(func() screen.Next { return screen.Pop(nil) })
	case key.Matches(press, stepper.InterruptKey):
		return screen.Push(stepper.InterruptMenu(p.session.Interrupts, p.session.InForce))
	case key.Matches(press, stepper.LinesKey):
		p.session.FlipLines, p.switched = !p.session.FlipLines, true
		return screen.Do(p.restart())
	case key.Matches(press, compare.Key, compare.MatrixKey, live.Key):
		return screen.Push(p.explore(press))
	case p.exercise != nil && key.Matches(press, hintKey, solutionKey, languageKey, nextKey, readKey):
		return p.study(c, at, press)
	default:
		return p.browse(c, at, press)
	}
	return stay()
}

func (p *model) verify() screen.Next {
	p.grid = grid.New(p.env.Work, p.session.VerifyOptions)
	return screen.Push(p.grid)
}

// browse gives a key to the trace, which is revealed if the task covers it.
func (p *model) browse(c screen.Canvas, at layout, press tea.KeyPressMsg) screen.Next {
	if p.exercise != nil && at.trace.height == 0 {
		if key.Matches(press, screen.UpKey, screen.DownKey) {
			p.exercise.scroll(at.task.on(c), screen.Move(press, 1, 3, 1)-1)
			return stay()
		}
		if !p.hasTrace() {
			return stay()
		}
		p.exercise.behind = slices.ContainsFunc(p.stepper.Keys(), func(g screen.KeyGroup) bool { return key.Matches(press, g.Bindings...) })
		at = p.arrange(c)
	}
	return p.step(c, at, press)
}

// explore returns the screen for a key that needs a version that runs.
func (p *model) explore(press tea.KeyPressMsg) screen.Screen {
	shown := p.session.Shown
	switch {
	case p.executing.Running():
		return screen.Notice("Not yet", "The file is still running. Try again when its trace appears.")
	case p.session.Err != nil:
		return screen.Notice("Nothing to run", "The file does not run as it is. Fix it and save, then try again.")
	case key.Matches(press, live.Key):
		return live.Menu(shown.Timeline.Trace(), live.Known{Actions: shown.Scenario.Actions})
	}
	subject := compare.Interrupts(p.doc.name(), shown.Scenario, p.env.Runner.Run)
	if key.Matches(press, compare.Key) {
		return compare.Menu(p.env.Work, subject)
	}
	return compare.NewMatrix(p.env.Work, subject)
}

// hints returns the keys for the footer, the most useful first.
func (p *model) hints(c screen.Canvas, at layout) []key.Binding {
	problems := slices.ContainsFunc(p.findings(), func(f playground.Finding) bool { return f.Line > 0 })
	if p.editing {
		return append([]key.Binding{saveKey, stopKey, screen.When(problems, screen.Short(visitKey, "problem"))}, editor.Keys()[:1]...)
	}
	if p.exercise != nil {
		return p.exerciseHints(at)
	}
	hints := []key.Binding{
		editKey, screen.When(p.unsaved(), screen.Short(saveKey, "save")),
		screen.When(p.session.Function != "" || runner.Choices(p.session.Err) != nil, screen.Short(functionKey, "function")),
	}
	if at.trace.height > 0 {
		hints = append(hints, p.stepper.Hints(at.trace.on(c))...)
	}
	workflow, several := p.session.InForce != "", len(p.session.Interrupts) > 1
	return slices.Concat(hints, []key.Binding{
		screen.When(workflow, screen.Short(grid.Key, "verify")), screen.Short(externalKey, "$EDITOR"), screen.Short(stepper.LinesKey, "lines"), screen.When(several, screen.Short(stepper.InterruptKey, "interrupt")),
		screen.When(several, screen.Short(compare.Key, "compare")), screen.When(several, screen.Short(compare.MatrixKey, "matrix")),
		screen.When(workflow, screen.Short(live.Key, "act")), screen.When(problems, screen.Short(visitKey, "problem")),
		rerunKey, screen.When(p.session.File != nil, resetKey),
	}, p.stepper.MoreHints())
}
