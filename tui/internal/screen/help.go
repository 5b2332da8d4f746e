package screen

import (
	"slices"

	"charm.land/bubbles/v2/key"

	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
)

// help lists the keys that work now, from the same bindings that handle them.
func help(groups []KeyGroup) Screen {
	anywhere := KeyGroup{"Anywhere", []key.Binding{themeKey, BackKey, QuitKey, interruptKey}}
	groups = slices.Insert(slices.Clip(groups), min(len(groups), 1), anywhere)
	return NewReader("Keys", func(t theme.Theme, width int) []string {
		var sections [][]string
		for _, group := range groups {
			if lines := group.lines(t); len(lines) > 1 {
				sections = append(sections, lines)
			}
		}
		return inColumns(sections, width)
	})
}

func (g KeyGroup) lines(t theme.Theme) []string {
	enabled := slices.DeleteFunc(slices.Clone(g.Bindings), func(b key.Binding) bool { return !b.Enabled() })
	width := 0
	for _, binding := range enabled {
		width = max(width, text.Width(binding.Help().Key))
	}
	lines := []string{t.Paint(theme.Title, g.Title)}
	for _, binding := range enabled {
		lines = append(lines, text.Fit(t.Paint(theme.Key, binding.Help().Key), width+2)+binding.Help().Desc)
	}
	return lines
}

// inColumns puts sections in the two most even columns that fit in width, or
// else in one.
func inColumns(sections [][]string, width int) []string {
	const gap = 3
	best := stacked(sections)
	for split := 1; split < len(sections); split++ {
		left, right := stacked(sections[:split]), stacked(sections[split:])
		both := text.Beside(text.Block(left, text.Widest(left)+gap, len(left)), text.Block(right, text.Widest(right), len(right)))
		if len(both) < len(best) && text.Widest(both) <= width {
			best = both
		}
	}
	return best
}

func stacked(sections [][]string) []string {
	var lines []string
	for _, section := range sections {
		lines = append(append(lines, ""), section...)
	}
	return lines[1:]
}
