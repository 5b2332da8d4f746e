package course

import (
	"fmt"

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

func (m *Map) rows(withSummaries bool) []row {
	var rows []row
	index := 0
	for i, part := range m.course.Parts {
		if i > 0 {
			rows = append(rows, row{})
		}
		if part.Title != "" {
			rows = append(rows, row{partRow, i})
		}
		for range part.Lessons {
			if rows = append(rows, row{lessonRow, index}); withSummaries {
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
		title := text.Safe(m.course.Parts[r.index].Heading())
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

func (m *Map) exerciseMark(t theme.Theme, e *lessons.Exercise) string {
	if m.env.Progress.Passed(e) {
		return t.Paint(theme.Good, "✓")
	}
	return t.Paint(theme.Dim, "○")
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
