package play

import (
	"slices"

	"reentry/tui/internal/screen"
	"reentry/tui/internal/view/markdown"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
)

// viewSuggestion draws what the lesson said to try, in the few rows that it may have.
func (p *playground) viewSuggestion(c screen.Canvas) []string {
	if p.suggestion == "" {
		return nil
	}
	lines := markdown.Render(c.Theme, p.suggestion, max(c.Width-4, 1))
	lines = slices.Clone(lines[:min(len(lines), c.Height/5)])
	for i, line := range lines {
		lines[i] = text.Fit(c.Theme.Paint(theme.Accent, " ▌ ")+line, c.Width)
	}
	return lines
}
