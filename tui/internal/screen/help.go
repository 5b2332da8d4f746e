package screen

import (
	"slices"

	"github.com/charmbracelet/x/ansi"

	"reentry/tui/internal/view/glossary"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
)

// More is the title of a [KeyGroup] that the help lists last, because a beginner can do without it.
const More = "More"

// help lists the keys that work now, from the same bindings that handle them.
func help(groups []KeyGroup) Screen {
	first, more := KeyGroup{Title: "Anywhere"}, KeyGroup{Title: More}
	for i, group := range groups {
		if group.Title == More {
			more.Bindings = append(more.Bindings, group.Bindings...)
			continue
		} else if i == 0 {
			first.Title = group.Title
		}
		first.Bindings = append(first.Bindings, group.Bindings...)
	}
	first.Bindings = append(first.Bindings, TermsKey, BackKey, QuitKey)
	more.Bindings = append(more.Bindings, themeKey)
	return NewReader("Keys", func(t theme.Theme, width int) []string {
		const shortList = 18
		columns := 1
		if len(first.Bindings)+len(more.Bindings) > shortList && width >= 70 {
			columns = 2
		}
		return slices.Concat(first.lines(t, columns, width), more.lines(t, columns, width))
	})
}

// lines lists a group's enabled keys under its title, down one column and then the next.
func (g KeyGroup) lines(t theme.Theme, columns, width int) []string {
	const labelWidth, columnWidth = 9, 38
	enabled := Enabled(g.Bindings...)
	rows := make([]string, (len(enabled)+columns-1)/columns)
	for i, binding := range enabled {
		entry := text.Fit(t.Paint(theme.Key, binding.Help().Key), labelWidth) + binding.Help().Desc
		if columns > 1 {
			entry = text.Fit(entry, min(columnWidth, width/columns))
		}
		rows[i%len(rows)] += entry
	}
	return append([]string{t.Paint(theme.Title, g.Title)}, rows...)
}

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
