package pane

import (
	"fmt"
	"sort"

	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
	"reentry/tui/internal/view/timeline"
)

// Chart plots the numbers that the workflow printed.
var Chart = define("chart", kind{
	draw: scene.chart, say: scene.sayChart, rank: 30,
	hasContent: func(s *Set) bool { return len(s.end.Measures()) > 0 },
	want: func(s *Set) want {
		return want{width: across(36, 38*clamp(len(s.end.Measures()), 1, 2)), height: down(5, 14, 14), weight: 2}
	},
})

var seriesSigns = []sign{{"●", theme.Miss}, {"◆", theme.Hit}, {"■", theme.Interrupt}, {"✚", theme.Saved}, {"○", theme.Parked}}

// narrowestPlot is the width below which plots are stacked, if they can be.
const narrowestPlot = 30

func (c scene) chart() body {
	b := body{title: "Chart", empty: "Nothing has been measured yet."}
	measures := c.Measures()
	if len(measures) == 0 {
		return b
	}
	across := clamp(c.width/narrowestPlot, 1, len(measures))
	down := (len(measures) + across - 1) / across
	width, height := (c.width+2)/across-2, max(c.height/down, min(c.height, 6))
	lines := make([]text.Line, down*height)
	for i, m := range measures {
		plotted := plot(graphOf(m), width, height)
		for row, part := range plotted[:min(len(plotted), height)] {
			line := &lines[i/across*height+row]
			*line = join(line.Fit(i%across*(width+2)), part.Truncate(width))
		}
	}
	return b.lines(lines)
}

func graphOf(m timeline.Measure) graph {
	g := graph{x: text.Safe(m.X), y: text.Safe(m.Y), low: timeline.Point{X: m.Min.X, Y: min(m.Min.Y, 0)}, high: m.Max}
	for i, series := range m.Series {
		if points := series.Points; len(points) > 0 {
			label := text.Safe(series.Name) + " " + figure(points[len(points)-1].Y)
			g.curves = append(g.curves, curve{seriesSigns[i%len(seriesSigns)], label, through(points)})
		}
	}
	return g
}

// through joins points with straight lines.
func through(points []timeline.Point) func(float64) (float64, bool) {
	return func(x float64) (float64, bool) {
		i := sort.Search(len(points), func(i int) bool { return points[i].X >= x })
		switch {
		case i == len(points):
			return points[i-1].Y, false
		case i == 0:
			return points[0].Y, true
		}
		from, to := points[i-1], points[i]
		return between(from.Y, to.Y, (x-from.X)/(to.X-from.X)), true
	}
}

func between(from, to, part float64) float64 { return from + (to-from)*part }

// sayChart gives the two ends of each curve.
func (c scene) sayChart() []string {
	var lines []string
	for _, m := range c.Measures() {
		lines = append(lines, text.Safe(fmt.Sprintf("Chart of %s against %s:", m.Y, m.X)))
		for _, series := range m.Series {
			if n := len(series.Points); n > 0 {
				from, to := series.Points[0], series.Points[n-1]
				lines = append(lines, text.Safe(fmt.Sprintf("  %s goes from %.10g at %.10g to %.10g at %.10g", series.Name, from.Y, from.X, to.Y, to.X)))
			}
		}
	}
	return lines
}
