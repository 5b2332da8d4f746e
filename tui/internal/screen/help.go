package screen

import (
	"slices"

	"charm.land/bubbles/v2/key"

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
	enabled := slices.DeleteFunc(slices.Clone(g.Bindings), func(b key.Binding) bool { return !b.Enabled() })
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
