package course

import (
	"fmt"
	"slices"
	"strings"

	"reentry/lessons"
	"reentry/sim/lab"
	"reentry/tui/internal/screen"
	"reentry/tui/internal/view/highlight"
	"reentry/tui/internal/view/markdown"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
	"reentry/tui/internal/view/timeline"
)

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

func languages(e *lessons.Exercise) string {
	var names []string
	for _, version := range e.Versions() {
		names = append(names, version.Language().Name())
	}
	return strings.Join(names, " or ")
}

// status says how far the learner has come in a lesson.
func (m *Map) status(l *lessons.Lesson) string {
	status := fmt.Sprintf("%d%% read", 100*m.env.Progress.Seen(l)/len(l.Beats))
	if len(l.Exercises) > 0 {
		status += fmt.Sprintf(" · %d of %s passed", m.passed(l.Exercises), timeline.Plural(len(l.Exercises), "exercise"))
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
		lines = append(lines, text.Hang(m.exerciseMark(t, e)+" ", text.Safe(e.Title)+t.Paint(theme.Dim, " ("+languages(e)+")"), columns)...)
	}
	program := l.Beats[0].Scenario.Program
	lines = append(lines, "", t.Paint(theme.Title, text.Safe(program.File)))
	lines = append(lines, highlight.Lines(t, lab.Language(program.File), program.Source)...)
	return text.Box{Title: text.Safe(l.Title), Note: "reentry " + text.Safe(l.ID)}.Draw(t, lines, width, height)
}
