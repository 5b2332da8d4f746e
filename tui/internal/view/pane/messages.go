package pane

import (
	"fmt"
	"strings"

	"reentry/tracer"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
	"reentry/tui/internal/view/timeline"
)

// Output shows what the workflow printed.
var Output = define("output", kind{
	draw: scene.output, rank: 40,
	say:        func(c scene) []string { return DescribeList("Output", c.Events(tracer.Print), c.sayPrint) },
	hasContent: func(s *Set) bool { return s.end.Count(tracer.Print) > 0 },
	want: func(s *Set) want {
		prints := s.end.Events(tracer.Print)
		w := want{width: across(24, min(widest(prints, textOf), 66)+6), height: down(2, prints.Len(), listRows), weight: 1.2}
		if prints.Len() <= mostWrapped {
			w.rows = wrapping(2, widths(prints, textOf))
		}
		return w
	},
})

// mostWrapped is how many lines of output, or warnings, are wrapped for a frame.
const mostWrapped = 40

func (c scene) output() body {
	prints := c.Events(tracer.Print)
	b := body{title: "Output", empty: "Nothing has been printed yet."}
	labels := len("run ") + c.lanes.numbers + 1
	if c.end.Runs().Len() <= 1 || c.width < 3*labels {
		labels = 0
	}
	label := func(i int) text.Line {
		if run := prints.At(i).Run; run >= 0 && (i == 0 || prints.At(i-1).Run != run) {
			return dim(text.Fit(fmt.Sprintf("run %d", run), labels))
		}
		return bare(text.Spaces(labels))
	}
	if c.end.Count(tracer.Print) > mostWrapped {
		b.rows, b.follow, b.detail = prints.Len(), prints.Len()-1, dim(timeline.Plural(prints.Len(), "line"))
		b.row = func(i int) text.Line {
			return c.markRow(prints.At(i).Index == c.Index, join(label(i), bare(timeline.Excerpt(prints.At(i).Text, c.width))))
		}
		return b
	}
	var lines []text.Line
	for i := range prints.Len() {
		e := prints.At(i)
		for _, line := range bare(timeline.Excerpt(e.Text, 8*c.width)).Hang(label(i), c.width) {
			lines = append(lines, c.markRow(e.Index == c.Index, line))
		}
	}
	b.follow = len(lines) - 1
	return b.lines(lines)
}

func (c scene) sayPrint(e timeline.Occurrence) string {
	if c.Runs().Len() > 1 && e.Run >= 0 {
		return fmt.Sprintf("run %d: %s", e.Run, timeline.Excerpt(e.Text, longestText))
	}
	return timeline.Excerpt(e.Text, longestText)
}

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
