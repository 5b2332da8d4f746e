package play

import (
	tea "charm.land/bubbletea/v2"

	"reentry/tui/internal/screen"
	"reentry/tui/internal/view/text"
)

// An area is a part of the screen. One with no height is not shown.
type area struct{ x, y, width, height int }

func (a area) contains(m tea.Mouse) bool {
	return a.x <= m.X && m.X < a.x+a.width && a.y <= m.Y && m.Y < a.y+a.height
}

// on returns the canvas of the area.
func (a area) on(c screen.Canvas) screen.Canvas {
	c.Width, c.Height = a.width, a.height
	return c
}

// cut takes rows off the top of a.
func (a *area) cut(rows int) area {
	top := *a
	top.height = max(min(rows, a.height), 0)
	a.y, a.height = a.y+top.height, a.height-top.height
	return top
}

// A layout has the editor over its report, and the task over the trace. The
// second pair is on the right of a wide screen, and else below.
type layout struct {
	suggestion, editor, report, task, trace area
	wide                                    bool
}

const (
	wideFrom   = 120 // columns
	leastTrace = 8   // rows: three runs in their box, a sentence and the scrubber
	leastTask  = 5
)

// arrange lays the screen out, and gives the editor its size.
func (p *model) arrange(c screen.Canvas) layout {
	rest := area{y: 1, width: c.Width, height: screen.Body(c).Height}
	if p.stepper.Zoomed() && !p.editing {
		return layout{trace: rest}
	}
	at := layout{suggestion: rest.cut(len(p.viewSuggestion(c)))}
	switch {
	case c.Width >= wideFrom:
		left := rest
		left.width = min(max(c.Width/2, 72), 100)
		rest.x, rest.width, at.wide = left.width, c.Width-left.width, true
		at.editor = left.cut(left.height - len(p.report(c.Theme, left.width, left.height/3)))
		at.report = left
	default:
		report := len(p.report(c.Theme, c.Width, max(rest.height/5, 1)))
		at.editor = rest.cut(rest.height - report - p.below(c, rest.height-report))
		at.report = rest.cut(report)
	}
	at.task = rest.cut(p.taskRows(c, rest))
	at.trace = rest
	p.editor.SetSize(text.Inside(at.editor.width, at.editor.height))
	return at
}

// below returns how many of the rows go under the editor of a narrow screen.
// The focused part gets more.
func (p *model) below(c screen.Canvas, rows int) int {
	share := rows * 3 / 5
	if p.editing {
		share = rows * 2 / 5
	}
	if p.editing && share < leastTask {
		return 0
	}
	if e := p.exercise; e != nil && !e.behind {
		if task := e.height(c.Theme, c.Width); task+leastTrace > share || !p.hasTrace() {
			return min(task, share)
		}
	}
	return share
}

// taskRows shares an area between the task and the trace, or gives it to one.
func (p *model) taskRows(c screen.Canvas, room area) int {
	if p.exercise == nil {
		return 0
	}
	wanted := p.exercise.height(c.Theme, room.width)
	switch rows := min(wanted, room.height/2); {
	case !p.hasTrace(): // the task gets all of it
	case room.height-wanted >= leastTrace:
		return wanted
	case rows >= 2*leastTask:
		return rows
	case p.exercise.behind:
		return 0
	}
	return room.height
}
