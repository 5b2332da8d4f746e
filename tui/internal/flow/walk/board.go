package walk

import (
	"reentry/lessons"
	"reentry/tui/internal/view/markdown"
	"reentry/tui/internal/view/pane"
	"reentry/tui/internal/view/theme"
)

// Board returns the layout that all of a lesson's beats share.
func Board(lesson *lessons.Lesson) *pane.Board {
	var panes [][]pane.Name
	for _, beat := range lesson.Beats {
		panes = append(panes, beat.Panes)
	}
	return pane.NewBoard(panes, func(width int) (most int) {
		for _, beat := range lesson.Beats {
			most = max(most, textHeight(beat, width))
		}
		return most
	})
}

// textHeight returns the lines of a beat's prose, with its options or its verdict.
func textHeight(beat lessons.Beat, width int) int {
	const optionMark, verdictLines = 4, 2
	lines := len(markdown.Render(theme.Dark, beat.Prose.Fill(nil), width))
	if beat.Reveal != nil {
		return lines + verdictLines
	}
	if beat.Ask != nil {
		for _, option := range beat.Ask.Options {
			lines += len(markdown.Render(theme.Dark, option.Text, max(width-optionMark, 1)))
		}
	}
	return lines
}
