package screen

import (
	"slices"

	"github.com/charmbracelet/x/ansi"

	"reentry/tui/internal/view/glossary"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
)

// TermsKey opens the glossary, on any screen.
var TermsKey = Bind("t", "explain terms and symbols", "t")

// terms returns the glossary, starting with what a frame shows.
func terms(frame string) Screen {
	found, others := glossary.Split(ansi.Strip(frame))
	return NewReader("Terms", func(t theme.Theme, width int) []string {
		const nameWidth, widest = 16, 100
		section := func(title string, entries []glossary.Entry) []string {
			lines := []string{t.Paint(theme.Title, title)}
			for _, entry := range entries {
				meaning := Prose(entry.Meaning, max(min(width, widest)-nameWidth, 1))
				lines = append(lines, text.Indent(text.Fit(t.Paint(theme.Key, entry.Name), nameWidth), meaning)...)
			}
			return lines
		}
		return slices.Concat(section("On this screen", found), []string{""}, section("Other terms", others))
	})
}
