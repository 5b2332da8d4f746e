package pane

import (
	"fmt"
	"strings"

	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
	"reentry/tui/internal/view/timeline"
)

// Warnings is those, and the crashes and stops.
var Warnings = define("warnings", kind{
	draw: scene.warnings, rank: 20, spoils: true,
	say:     func(c scene) []string { return DescribeList("Warnings", c.Problems(), sayProblem) },
	telling: func(s *Set) bool { return s.end.Problems().Len() > 0 },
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
	first := max(problems.Len()-mostWrapped/4, 0)
	if first > 0 {
		lines = c.aside(fmt.Sprintf("%s before these.", timeline.Number(first)))
	}
	for i := first; i < problems.Len(); i++ {
		e := problems.At(i)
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
