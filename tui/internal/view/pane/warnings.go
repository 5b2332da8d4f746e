package pane

import (
	"fmt"
	"strings"

	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
	"reentry/tui/internal/view/timeline"
)

// Warnings lists the warnings, crashes and stops.
var Warnings = define("warnings", kind{
	draw: scene.warnings, rank: 20,
	say:        func(c scene) []string { return DescribeList("Warnings", c.Problems(), sayProblem) },
	hasContent: func(s *Set) bool { return s.end.Problems().Len() > 0 },
	want: func(s *Set) want {
		return want{width: across(30, 50), rows: wrapping(3, []int{1, widest(s.end.Problems(), textOf)}), weight: 1.2}
	},
})

func (c scene) warnings() body {
	problems := c.Problems()
	b := body{title: "Warnings", empty: "None so far."}
	if problems.Len() > 1 {
		b.detail = text.In(theme.Warning, timeline.Number(problems.Len()))
	}
	var lines []text.Line
	const mostShown = mostWrapped / 4
	if earlier := problems.Len() - mostShown; earlier > 0 {
		lines = c.note(fmt.Sprintf("%s more came before these.", timeline.Number(earlier)))
	}
	for e := range problems.Last(mostShown) {
		b.start, b.follow = len(lines), len(lines)
		lines = append(lines, c.markRow(e.Index == c.Index, signOf(e.Event).with(timeline.Headline(e.Event))))
		message := timeline.Excerpt(strings.ReplaceAll(e.Text[:min(len(e.Text), 4000)], "\n", " "), 1000)
		lines = append(lines, bare(message).Hang(bare("  "), c.width)...)
	}
	return b.lines(lines)
}

func sayProblem(e timeline.Occurrence) string {
	return timeline.Headline(e.Event) + ": " + timeline.Excerpt(strings.ReplaceAll(e.Text, "\n", " "), longestText)
}
