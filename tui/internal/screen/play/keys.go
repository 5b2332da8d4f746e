package play

import (
	"slices"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"reentry/sim/lab"
	"reentry/tui/internal/flow/playground"
	"reentry/tui/internal/flow/practice"
	"reentry/tui/internal/flow/runner"
	"reentry/tui/internal/screen"
	"reentry/tui/internal/screen/compare"
	"reentry/tui/internal/screen/editor"
	"reentry/tui/internal/screen/grid"
	"reentry/tui/internal/screen/live"
	"reentry/tui/internal/screen/stepper"
	"reentry/tui/internal/view/highlight"
	"reentry/tui/internal/view/markdown"
	"reentry/tui/internal/view/pane"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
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

// An exercise is the task beside the editor.
type exercise struct {
	*practice.Exercise

	behind bool // if only one fits, show the trace instead of the task
	top    int  // the first line of the task in view
}

// lines returns the task and the hints that were taken.
func (e *exercise) lines(t theme.Theme, width int) []string {
	lines := markdown.Render(t, e.Task, width)
	for _, hint := range e.Taken() {
		lines = append(lines, "", t.Paint(theme.Accent, text.Truncate(hint.Title, width)))
		lines = append(lines, markdown.Render(t, hint.Text, width)...)
	}
	return lines
}

// height returns the number of rows that the whole task needs.
func (e *exercise) height(t theme.Theme, width int) int {
	return len(e.lines(t, max(width-4, 1))) + 2
}

func (e *exercise) scroll(box screen.Canvas, lines int) {
	hidden := max(e.height(box.Theme, box.Width)-box.Height, 0)
	e.top = max(min(min(e.top, hidden)+lines, hidden), 0)
}

func (e *exercise) view(box screen.Canvas) []string {
	columns, rows := text.Inside(box.Width, box.Height)
	lines := e.lines(box.Theme, max(columns, 1))
	hidden := max(len(lines)-rows, 0)
	top, note := min(e.top, hidden), ""
	if top < hidden {
		note = box.Theme.Paint(theme.Accent, "pgdn more")
	} else if top > 0 {
		note = "pgup more"
	}
	return text.Box{Title: "Task", Note: note}.Draw(box.Theme, lines[top:], box.Width, box.Height)
}

// solution shows the solution as a diff from the starter.
func (e *exercise) solution(t theme.Theme, width int) []string {
	const widest = 100
	var lines []string
	if e.Explanation != "" {
		lines = append(markdown.Render(t, e.Explanation, min(width, widest)), "")
	}
	code := highlight.Lines(t, lab.Language(e.Solution.File), e.Solution.Source)
	for _, line := range e.Diff() {
		mark := string(line.Change) + " "
		switch line.Change {
		case practice.Removed:
			lines = append(lines, text.Hang(t.Paint(theme.Bad, mark), t.Paint(theme.Dim, text.Safe(line.Text)), width)...)
		case practice.Added:
			lines = append(lines, text.Hang(t.Paint(theme.Good, mark), code[line.Number-1], width)...)
		default:
			lines = append(lines, text.Hang(mark, code[line.Number-1], width)...)
		}
	}
	return lines
}

// hasTrace reports whether the screen has a trace beside the code. An exercise may not need one.
func (p *model) hasTrace() bool {
	return p.exercise == nil || !slices.Equal(p.exercise.Panes, []pane.Name{pane.Code})
}

func (p *model) offersNext() bool { return p.exercise.Passed() && p.exercise.Next() != practice.Next{} }

func (p *model) openNext() screen.Next {
	next := p.exercise.Next()
	switch {
	case next.Exercise != nil:
		return screen.Replace(Exercise(p.env, next.Exercise))
	case next.Lesson != nil:
		return p.env.Lesson(next.Lesson)
	}
	return screen.Push(screen.NewReader("The end of the course", func(t theme.Theme, width int) []string {
		return markdown.Render(t, next.Ending, min(width, 76))
	}))
}

// exerciseHints returns three keys for the footer, which adds help and quit.
func (p *model) exerciseHints(at layout) []key.Binding {
	help := screen.Short(solutionKey, "solution")
	if p.exercise.HasHint() && !p.session.Passes() {
		help = screen.Short(hintKey, "hint")
	}
	hints := screen.Enabled(
		screen.When(p.offersNext(), screen.Short(nextKey, "next")), editKey, screen.When(p.unsaved(), screen.Short(saveKey, "save")), help,
		screen.When(at.task.height == 0, screen.Bind("pgup", "task", "pgup")),
		screen.When(at.trace.height == 0 && p.hasTrace(), screen.Bind("tab", "trace", "tab")),
	)
	return hints[:min(len(hints), 3)]
}

// The keys of an exercise that its footer names.
var (
	hintKey     = screen.Bind("H", "next hint", "H")
	solutionKey = screen.Bind("S", "show the solution", "S")
	nextKey     = screen.Bind("space", "next exercise or lesson", "space")
)

func (p *model) exerciseKeys(c screen.Canvas, press tea.KeyPressMsg) screen.KeyGroup {
	e := p.exercise
	if e == nil {
		return screen.KeyGroup{}
	}
	openTwin := func() screen.Next { return screen.Replace(Exercise(p.env, e.Twin)) }
	return screen.Group("Exercise",
		screen.On(hintKey, func() tea.Cmd { return p.takeHint(c) }),
		screen.On(solutionKey, func() screen.Screen { return screen.NewReader("A solution", e.solution) }),
		screen.On(screen.When(e.Twin != nil, screen.Bind("J", "Go or JavaScript", "J")), func() screen.Next { return p.leave(openTwin) }),
		screen.On(screen.When(p.offersNext(), nextKey), func() screen.Next { return p.leave(p.openNext) }),
		screen.On(screen.Bind("pgup/dn", "scroll the task", "pgup", "pgdown"), func() {
			if task := p.arrange(c).task; task.height > 0 {
				e.scroll(task.on(c), stepper.Direction(press)*max(task.height-3, 1))
			}
			e.behind = false
		}))
}

// takeHint adds a hint to the task, and scrolls to it.
func (p *model) takeHint(c screen.Canvas) tea.Cmd {
	e := p.exercise
	if e.behind = false; !e.HasHint() {
		p.inform("There are no more hints. S shows the solution.")
		return nil
	}
	e.top = e.height(c.Theme, p.arrange(c).task.width) - 1
	e.TakeHint()
	return p.saveProgress()
}
