package course

import (
	"fmt"
	"strings"

	"reentry/lessons"
	"reentry/tui/internal/screen"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
)

// A row is one line of the list. Its index is of a part or of a lesson.
type row struct {
	kind  rowKind
	index int
}

type rowKind uint8

const (
	blankRow rowKind = iota
	partRow
	lessonRow
	summaryRow
)

// A density is how much space the list uses.
type density uint8

const (
	tight  density = iota
	spaced         // a blank line between parts
	roomy          // and each lesson's summary
)

func (m *Map) rows(d density) []row {
	var rows []row
	index := 0
	for i, part := range m.course.Parts {
		if d >= spaced && (i > 0 || d == roomy) {
			rows = append(rows, row{})
		}
		if part.Title != "" {
			rows = append(rows, row{partRow, i})
		}
		for range part.Lessons {
			if rows = append(rows, row{lessonRow, index}); d == roomy {
				rows = append(rows, row{summaryRow, index})
			}
			index++
		}
	}
	return rows
}

func (m *Map) draw(t theme.Theme, r row, width int) string {
	switch r.kind {
	case partRow:
		title := text.Safe(m.course.Parts[r.index].Title)
		return t.Paint(theme.Title, title) + " " + t.Paint(theme.Border, text.Repeat("─", width-text.Width(title)-1))
	case lessonRow:
		return screen.Row(t, m.lessonLine(t, r.index, width-2), width, r.index == m.cursor)
	case summaryRow:
		return t.Paint(theme.Dim, text.Truncate(text.Spaces(8)+text.Safe(m.course.Lessons[r.index].Summary), width))
	}
	return ""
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
	const idWidth, barWidth, marksWidth = 12, 8, 4
	right := " " + bar(t, m.env.Progress.Seen(l), len(l.Beats), barWidth) + "  " + text.Fit(m.exerciseMarks(t, l.Exercises), marksWidth)
	switch {
	case width < 44:
		return left
	case width >= 68:
		right = " " + t.Paint(theme.Dim, text.Fit(text.Safe(l.ID), idWidth)) + right
	}
	return text.Spread(left, right, width)
}

func bar(t theme.Theme, done, all, width int) string {
	filled, role := done*width/all, theme.Accent
	if done == all {
		role = theme.Good
	} else if done > 0 {
		filled = max(filled, 1)
	}
	return t.Paint(role, text.Repeat("━", filled)) + t.Paint(theme.Border, text.Repeat("─", width-filled))
}

func (m *Map) exerciseMarks(t theme.Theme, exercises []*lessons.Exercise) string {
	var marks strings.Builder
	for _, e := range exercises {
		marks.WriteString(m.exerciseMark(t, e))
	}
	return marks.String()
}

func (m *Map) exerciseMark(t theme.Theme, e *lessons.Exercise) string {
	if m.env.Progress.Passed(e) {
		return t.Paint(theme.Good, "◆")
	}
	return t.Paint(theme.Dim, "◇")
}

func (m *Map) finished(l *lessons.Lesson) bool { return m.env.Progress.Seen(l) == len(l.Beats) }

func (m *Map) passed(exercises []*lessons.Exercise) int {
	count := 0
	for _, e := range exercises {
		if m.env.Progress.Passed(e) {
			count++
		}
	}
	return count
}
