package pane

import (
	"fmt"

	"reentry/tracer"
	"reentry/tui/internal/view/text"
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
	labels := 0
	if runs := c.end.Runs().Len(); runs > 1 {
		labels = len("run ") + digits(runs-1) + 1
	}
	label := func(i int) text.Line {
		if run := prints.At(i).Run; run >= 0 && (i == 0 || prints.At(i-1).Run != run) {
			return dim(text.Fit(fmt.Sprintf("run %d", run), labels))
		}
		return bare(text.Spaces(labels))
	}
	if c.width < 3*labels {
		labels = 0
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
