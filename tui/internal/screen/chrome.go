package screen

import (
	"slices"
	"strings"

	"charm.land/bubbles/v2/key"
	"github.com/charmbracelet/x/ansi"

	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
)

// Header returns a screen's top line: the title, and on the right those facts
// that fit. The first facts are dropped first. All are safe, and may be painted.
func Header(c Canvas, title string, facts ...string) string {
	left := c.Theme.Paint(theme.Badge, " reentry ") + " " + c.Theme.Highlight(theme.Title, title)
	facts = slices.DeleteFunc(slices.Clone(facts), func(fact string) bool { return fact == "" })
	const leastTitle = 56
	right := func() string { return strings.Join(facts, "   ") + " " }
	for len(facts) > 0 && min(text.Width(left), leastTitle)+2+text.Width(right()) > c.Width {
		facts = facts[1:]
	}
	return text.Spread(left, right(), c.Width)
}

// Fact returns a labeled value for a [Header].
func Fact(c Canvas, label, value string) string {
	if value == "" {
		return ""
	}
	return c.Theme.Paint(theme.Dim, label+" ") + text.Safe(value)
}

// Footer returns a screen's bottom line: the first of the enabled keys, as many
// as fit, and then help and quit.
func Footer(c Canvas, keys ...key.Binding) string { return FooterWith(c, keys, HelpKey, QuitKey) }

// FooterWith is [Footer] with other keys at its end.
func FooterWith(c Canvas, keys []key.Binding, last ...key.Binding) string {
	right := Hints(c, c.Width, last...) + " "
	return text.Spread(" "+Hints(c, c.Width-text.Width(right)-3, keys...), right, c.Width)
}

// Hints names the first of the enabled keys, as many as fit in width.
func Hints(c Canvas, width int, keys ...key.Binding) string {
	line, gap := "", ""
	for _, binding := range Enabled(keys...) {
		help := binding.Help()
		longer := line + gap + c.Theme.Paint(theme.Key, help.Key) + " " + c.Theme.Paint(theme.Dim, help.Desc)
		if text.Width(longer) > width {
			break
		}
		line, gap = longer, "  "
	}
	return line
}

// Page returns a whole screen: body between a header and a footer. The body has
// [Body] to draw on.
func Page(c Canvas, header string, body []string, footer string) string {
	lines := text.Block(body, c.Width, Body(c).Height)
	return strings.Join(slices.Concat([]string{header}, lines, []string{footer}), "\n")
}

// Body returns the part of c between the header and the footer.
func Body(c Canvas) Canvas { return c.Rows(c.Height - 2) }

// Repaint gives all of each line one role, in place of its own colors.
func Repaint(t theme.Theme, role theme.Role, lines []string) []string {
	for i, line := range lines {
		lines[i] = t.Paint(role, ansi.Strip(line))
	}
	return lines
}

// Row returns a line of a list in width cells, marked if the cursor is on it.
func Row(t theme.Theme, line string, width int, selected bool) string {
	if !selected {
		return text.Fit("  "+line, width)
	}
	return t.Highlight(theme.Selection, text.Fit(t.Paint(theme.Accent, "▸ ")+line, width))
}

// Window returns the first of count rows to show in height, so that row at is
// near the middle.
func Window(at, count, height int) int { return max(min(at-height/2, count-height), 0) }

// Prose returns any text as safe lines of at most width cells.
func Prose(s string, width int) []string {
	return text.Wrap(strings.Join(text.SafeLines(s), "\n"), width)
}

// Paragraph returns any text as safe lines across the screen, with a margin.
func Paragraph(c Canvas, s string) []string { return text.Indent(" ", Prose(s, max(c.Width-2, 1))) }
