package course

import (
	"fmt"
	"slices"
	"strings"

	"reentry/lessons"
	"reentry/sim/lab"
	"reentry/tui/internal/flow/walk"
	"reentry/tui/internal/screen"
	"reentry/tui/internal/screen/lesson"
	"reentry/tui/internal/view/highlight"
	"reentry/tui/internal/view/markdown"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
	"reentry/tui/internal/view/timeline"
)

// A layout is where the parts of the map go.
type layout struct {
	x, y          int   // of the list's box, on the screen
	width, height int   // of the list's box
	side          int   // the width of the box beside it; 0 if there is no room
	rows          []row // those in view
	more          bool  // some are below the view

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
	columns, _ := text.Inside(l.width, room)
	if l.rows = m.rows(c.Theme, columns, true); len(l.rows)+2 > room {
		l.rows = m.rows(c.Theme, columns, false)
	}
	if banner := m.banner(c.Theme, l.width+l.side); len(banner)+len(l.rows)+2 <= room {
		l.above = banner
	}
	room -= len(l.above)
	l.y, l.height = 1+len(l.above), max(room, 0)

	_, visible := text.Inside(l.width, l.height)
	l.rows = l.rows[screen.Window(slices.IndexFunc(l.rows, func(r row) bool { return r.lesson == m.cursor }), len(l.rows), visible):]
	l.rows, l.more = l.rows[:min(visible, len(l.rows))], len(l.rows) > visible
	return l
}

// lessonAt returns the index of the lesson that is drawn at a cell, or -1.
func (l layout) lessonAt(x, y int) int {
	if line := y - l.y - 1; l.x <= x && x < l.x+l.width && 0 <= line && line < len(l.rows) {
		return l.rows[line].lesson
	}
	return -1
}

// beneath returns the lines under the list: a warning, or else the summary that
// has no room at the side.
func (m *Map) beneath(c screen.Canvas, l layout) []string {
	const rows = 2
	width := max(l.width+l.side-2, 1)
	switch {
	case m.warning() != "":
		lines := text.Block(text.Indent("⚠ ", screen.Prose(m.warning(), max(width-2, 1))), width, rows)
		return text.Indent(" ", screen.Repaint(c.Theme, theme.Warning, lines))
	case c.Height < 12 || l.side > 0:
		return nil
	}
	summary := text.Block(screen.Prose(m.selected().Summary, width), width, rows)
	return text.Indent(" ", append(summary, c.Theme.Paint(theme.Dim, m.status(m.selected()))))
}

// View implements [screen.Screen].
func (m *Map) View(c screen.Canvas) string {
	l := m.arrange(c)
	var lines []string
	for _, r := range l.rows {
		lines = append(lines, r.text)
	}
	box := text.Box{Title: "Lessons", Focused: true}
	if l.more {
		box.Note = "↓ more"
	}
	boxes := box.Draw(c.Theme, lines, l.width, l.height)
	if l.side > 0 {
		boxes = text.Beside(boxes, m.detail(c.Theme, l.side, l.height))
	}
	body := text.Indent(text.Spaces(l.x), slices.Concat(l.above, boxes, l.below))
	return screen.Page(c, m.header(c), body, m.footer(c))
}

func (m *Map) header(c screen.Canvas) string {
	label, counted := "finished", m.course.Lessons
	if parts := m.course.Parts; len(parts) > 0 && parts[0].Core {
		label, counted = "core path", parts[0].Lessons
	}
	finished := count(counted, m.finished)
	return screen.Header(c, text.Safe(m.course.Title), screen.Fact(c, label, fmt.Sprintf("%d/%d", finished, len(counted))), m.course.Language.Name())
}

func (m *Map) footer(c screen.Canvas) string {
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

// A row is one line of the list.
type row struct {
	text   string
	lesson int // its index in the course, or -1
}

func (m *Map) rows(t theme.Theme, width int, withSummaries bool) []row {
	var rows []row
	index := 0
	for i, part := range m.course.Parts {
		if i > 0 {
			rows = append(rows, row{"", -1})
		}
		if title := text.Safe(part.Heading()); part.Title != "" {
			rows = append(rows, row{t.Paint(theme.Title, title) + " " + t.Paint(theme.Border, text.Repeat("─", width-text.Width(title)-1)), -1})
		}
		for _, l := range part.Lessons {
			rows = append(rows, row{screen.Row(t, m.lessonLine(t, index, width-2), width, index == m.cursor), index})
			if withSummaries {
				rows = append(rows, row{t.Paint(theme.Dim, text.Truncate(text.Spaces(8)+text.Safe(l.Summary), width)), index})
			}
			index++
		}
	}
	return rows
}

func (m *Map) lessonLine(t theme.Theme, index, width int) string {
	l := m.course.Lessons[index]
	mark := t.Paint(theme.Dim, "○")
	if m.finished(l) {
		mark = t.Paint(theme.Good, "✓")
	} else if m.env.Progress.Seen(l) > 0 {
		mark = t.Paint(theme.Accent, "●")
	}
	left := mark + t.Paint(theme.Dim, fmt.Sprintf(" %2d  ", index+1)) + text.Safe(l.Title)
	right := ""
	if seen := m.env.Progress.Seen(l); 0 < seen && seen < len(l.Beats) {
		right = " started  "
	}
	if l.Minutes > 0 {
		right += fmt.Sprintf(" %2d min ", l.Minutes)
	}
	if width < 44 {
		return left
	}
	return text.Spread(left, t.Paint(theme.Dim, right), width)
}

func (m *Map) finished(l *lessons.Lesson) bool { return m.env.Progress.Seen(l) == len(l.Beats) }

// banner returns the first paragraph about the course, for a tall screen.
func (m *Map) banner(t theme.Theme, width int) []string {
	first, _, _ := strings.Cut(m.course.About, "\n\n")
	if first == "" {
		return nil
	}
	return slices.Concat([]string{""}, text.Indent("  ", markdown.Render(t, first, max(width-4, 1))), []string{""})
}

// about returns the full description of the course and its parts.
func (m *Map) about(t theme.Theme, width int) []string {
	width = min(width, 76)
	lines := markdown.Render(t, m.course.About, width)
	for _, part := range m.course.Parts {
		if part.About != "" {
			title := text.Wrap(t.Paint(theme.Title, text.Safe(part.Title)), width)
			lines = slices.Concat(lines, []string{""}, title, markdown.Render(t, part.About, width))
		}
	}
	legend := t.Paint(theme.Dim, "○ new  ● started  ✓ finished")
	return slices.Concat(lines, []string{""}, text.Wrap(legend, width))
}

// status says how far the learner has come in a lesson.
func (m *Map) status(l *lessons.Lesson) string {
	status := fmt.Sprintf("%d%% read", 100*m.env.Progress.Seen(l)/len(l.Beats))
	if len(l.Exercises) > 0 {
		status += fmt.Sprintf(" · %d of %s passed", count(l.Exercises, m.env.Progress.Passed), timeline.Plural(len(l.Exercises), "exercise"))
	}
	return status
}

// detail returns the box about the selected lesson.
func (m *Map) detail(t theme.Theme, width, height int) []string {
	l := m.selected()
	columns, _ := text.Inside(width, height)
	columns = max(columns, 1)
	lines := append(screen.Prose(l.Summary, columns), "", t.Paint(theme.Dim, m.status(l)))
	if len(l.Exercises) > 0 {
		lines = append(lines, "", t.Paint(theme.Title, "Exercises"))
	}
	for _, e := range l.Exercises {
		mark, languages := t.Paint(theme.Dim, "○"), e.Language().Name()
		if m.env.Progress.Passed(e) {
			mark = t.Paint(theme.Good, "✓")
		}
		if e.Twin != nil {
			languages += " or " + e.Twin.Language().Name()
		}
		lines = append(lines, text.Hang(mark+" ", text.Safe(e.Title)+t.Paint(theme.Dim, " ("+languages+")"), columns)...)
	}
	program := l.Beats[0].Scenario.Program
	lines = append(lines, "", t.Paint(theme.Title, text.Safe(program.File)))
	lines = append(lines, highlight.Lines(t, lab.Language(program.File), program.Source)...)
	return text.Box{Title: text.Safe(l.Title), Note: "reentry " + text.Safe(l.ID)}.Draw(t, lines, width, height)
}

func count[T any](all []T, counts func(T) bool) int {
	return len(all) - len(slices.DeleteFunc(slices.Clone(all), counts))
}
