package play

import (
	"fmt"
	"slices"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"reentry/lessons"
	"reentry/sim/lab"
	"reentry/tui/internal/flow/practice"
	"reentry/tui/internal/screen"
	"reentry/tui/internal/view/highlight"
	"reentry/tui/internal/view/markdown"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
)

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
	return p.exercise == nil || !slices.Equal(p.exercise.Panes, []lessons.Pane{lessons.PaneCode})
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
	hints := slices.DeleteFunc([]key.Binding{
		screen.When(p.offersNext(), screen.Short(nextKey, "next")), editKey, screen.When(p.unsaved(), screen.Short(saveKey, "save")), help,
		screen.When(at.task.height == 0, screen.Bind("pgup", "task", "pgup")),
		screen.When(at.trace.height == 0 && p.hasTrace(), screen.Bind("tab", "trace", "tab")),
	}, func(b key.Binding) bool { return !b.Enabled() })
	return hints[:min(len(hints), 3)]
}

// study handles the keys that only an exercise has.
func (p *model) study(c screen.Canvas, at layout, press tea.KeyPressMsg) screen.Next {
	e := p.exercise
	switch {
	case key.Matches(press, solutionKey):
		return screen.Push(screen.NewReader("A solution", e.solution))
	case key.Matches(press, languageKey) && e.Twin == nil:
		p.inform(fmt.Sprintf("This exercise is in %s only.", e.Language().Name()))
	case key.Matches(press, languageKey):
		return p.leave(func() screen.Next { return screen.Replace(Exercise(p.env, e.Twin)) })
	case key.Matches(press, nextKey) && p.offersNext():
		return p.leave(p.openNext)
	case key.Matches(press, nextKey):
	case key.Matches(press, readKey) && at.task.height == 0:
		e.behind = false
	case key.Matches(press, readKey):
		page := max(at.task.height-3, 1)
		e.scroll(at.task.on(c), screen.Move(press, page, 2*page+1, page)-page)
	case !e.HasHint():
		e.behind = false
		p.inform("There are no more hints. S shows the solution.")
	default:
		e.behind = false
		e.top = len(e.lines(c.Theme, max(p.arrange(c).task.width-4, 1))) + 1
		e.TakeHint()
		return screen.Do(p.saveProgress())
	}
	return stay()
}
