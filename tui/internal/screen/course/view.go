package course

import (
	"fmt"
	"slices"
	"strings"

	"reentry/tui/internal/flow/walk"
	"reentry/tui/internal/screen"
	"reentry/tui/internal/screen/lesson"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
)

// A layout is where the parts of the map go.
type layout struct {
	x, y          int // of the list's box, on the screen
	width, height int // of the list's box
	side          int // the width of the box beside it; 0 if there is no room
	rows          []row
	first         int // the first row in view

	above, below []string
}

const (
	widestList = 84
	widestSide = 78
	leastSide  = 40
	leastList  = 66
)

func (m *Map) arrange(c screen.Canvas) layout {
	l := layout{width: c.Width}
	if c.Width >= leastList+leastSide {
		l.width = min(max(c.Width*11/20, leastList), widestList)
		l.side = min(c.Width-l.width, widestSide)
	}
	l.x = (c.Width - l.width - l.side) / 2
	room := screen.Body(c).Height

	l.below = m.beneath(c, l)
	room -= len(l.below)
	if l.rows = m.rows(true); len(l.rows)+2 > room {
		l.rows = m.rows(false)
	}
	if banner := m.banner(c.Theme, l.width+l.side); len(banner)+len(l.rows)+2 <= room {
		l.above = banner
	}
	room -= len(l.above)
	l.y, l.height = 1+len(l.above), max(room, 0)

	_, visible := text.Inside(l.width, l.height)
	l.first = screen.Window(slices.Index(l.rows, row{lessonRow, m.cursor}), len(l.rows), visible)
	return l
}

func (l layout) lessonAt(x, y int) (index int, ok bool) {
	_, visible := text.Inside(l.width, l.height)
	line := y - l.y - (l.height-visible)/2
	if x < l.x || x >= l.x+l.width || line < 0 || line >= min(visible, len(l.rows)-l.first) {
		return 0, false
	}
	r := l.rows[l.first+line]
	return r.index, r.kind == lessonRow || r.kind == summaryRow
}

// beneath returns the lines under the list: a warning, or else the summary that
// has no room at the side.
func (m *Map) beneath(c screen.Canvas, l layout) []string {
	const rows = 2
	width := max(l.width+l.side-2, 1)
	switch {
	case c.Height < 12 && m.warning() == "":
		return nil
	case m.warning() != "":
		lines := text.Block(text.Indent("⚠ ", screen.Prose(m.warning(), max(width-2, 1))), width, rows)
		for i, line := range lines {
			lines[i] = " " + c.Theme.Paint(theme.Warning, line)
		}
		return lines
	case l.side > 0 || len(m.course.Lessons) == 0:
		return nil
	}
	summary := text.Block(screen.Prose(m.selected().Summary, width), width, rows)
	return text.Indent(" ", append(summary, c.Theme.Paint(theme.Dim, m.status(m.selected()))))
}

// View implements [screen.Screen].
func (m *Map) View(c screen.Canvas) string {
	l := m.arrange(c)
	columns, visible := text.Inside(l.width, l.height)
	var lines []string
	for _, r := range l.rows[l.first:min(l.first+visible, len(l.rows))] {
		lines = append(lines, m.draw(c.Theme, r, columns))
	}
	box := text.Box{Title: "Lessons", Focused: true}
	if l.first+visible < len(l.rows) {
		box.Note = "↓ more"
	}
	boxes := box.Draw(c.Theme, lines, l.width, l.height)
	if l.side > 0 && len(m.course.Lessons) > 0 {
		boxes = text.Beside(boxes, m.detail(c.Theme, l.side, l.height))
	}
	body := slices.Concat(l.above, boxes, l.below)
	for i, line := range body {
		body[i] = text.Spaces(l.x) + line
	}
	return screen.Page(c, m.header(c), strings.Join(body, "\n"), m.footer(c))
}

func (m *Map) header(c screen.Canvas) string {
	label, counted, finished := "finished", m.course.Lessons, 0
	if parts := m.course.Parts; len(parts) > 0 && parts[0].Core {
		label, counted = "core path", parts[0].Lessons
	}
	for _, l := range counted {
		if m.finished(l) {
			finished++
		}
	}
	return screen.Header(c, text.Safe(m.course.Title), screen.Fact(c, label, fmt.Sprintf("%d/%d", finished, len(counted))), m.course.Language.Name())
}

func (m *Map) footer(c screen.Canvas) string {
	if len(m.course.Lessons) == 0 {
		return screen.Footer(c)
	}
	selected, open := m.selected(), "start"
	if walk.Start(m.env.Progress, selected) > 0 {
		open = "resume"
	} else if m.finished(selected) {
		open = "start over"
	}
	return screen.Footer(c,
		screen.Short(openKey, open), screen.When(m.warning() != "", screen.Short(lesson.WhyKey, "warning")), screen.Bind("↑/↓", "choose", "up"),
		screen.When(len(selected.Exercises) > 0, lesson.ExerciseKey),
		screen.When(m.course.Bilingual(), screen.Short(languageKey, "switch to "+m.course.Language.Other().Name())), lesson.PlaygroundKey)
}
