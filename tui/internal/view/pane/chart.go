package pane

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sort"
	"strconv"
	"strings"

	"reentry/tracer"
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
		plotted := plot(m, seriesSigns, width, height)
		for row, part := range plotted[:min(len(plotted), height)] {
			line := &lines[i/across*height+row]
			*line = join(line.Fit(i%across*(width+2)), part.Truncate(width))
		}
	}
	return b.lines(lines)
}

// heightAt joins points with straight lines. It reports whether they reach as far as x.
func heightAt(points []timeline.Point, x float64) (y float64, reached bool) {
	i := sort.Search(len(points), func(i int) bool { return points[i].X >= x })
	switch i {
	case len(points):
		return 0, false
	case 0:
		return points[0].Y, true
	}
	from, to := points[i-1], points[i]
	return from.Y + (to.Y-from.Y)*(x-from.X)/(to.X-from.X), true
}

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

// Cost plots the memo hits against the steps that were executed.
var Cost = define("cost", kind{
	draw: scene.cost, rank: 90,
	say: func(c scene) []string {
		return []string{fmt.Sprintf("Cost of replay: %s for %s run.", timeline.Plural(c.Count(tracer.MemoHit), "memo hit"), timeline.Plural(c.Executed(), "step"))}
	},
	hasContent: func(s *Set) bool { return s.end.Executed() >= stepsWorthACurve && s.end.Count(tracer.MemoHit) > 0 },
	want:       func(*Set) want { return want{width: across(32, 48), height: down(5, 12, 12), weight: 1.5} },
})

const stepsWorthACurve = 8

func (c scene) cost() body {
	b := body{title: "Cost of replay", empty: "No step has run yet."}
	steps, allSteps := c.Executed(), float64(c.end.Executed())
	if steps == 0 {
		return b
	}
	var hits []timeline.Point
	for i, points := 0, clamp(c.width, 1, steps); i <= points; i++ {
		n := i * steps / points
		hits = append(hits, timeline.Point{X: float64(n), Y: float64(c.HitsAfter(n))})
	}
	return b.lines(plot(timeline.Measure{
		X: "steps", Max: timeline.Point{X: allSteps, Y: max(float64(c.end.Count(tracer.MemoHit)), allSteps)},
		Series: []timeline.Series{
			{Name: "memo hits", Points: hits},
			{Name: "steps run", Points: []timeline.Point{{}, {X: float64(steps), Y: float64(steps)}}},
		},
	}, []sign{signs[tracer.MemoHit], signs[tracer.MemoSave]}, c.width, c.height))
}

// plot draws a legend, the curves, and the axis beneath them. Each series has its own mark.
func plot(m timeline.Measure, marks []sign, width, height int) []text.Line {
	legend := []text.Line{text.In(theme.Strong, text.Safe(m.Y))}
	for i, series := range m.Series {
		if n := len(series.Points); n > 0 {
			legend = append(legend, marks[i].with(text.Safe(series.Name)+" "+figure(series.Points[n-1].Y)))
		}
	}
	legend, m.Min.Y = flow(legend, "  ", width), min(m.Min.Y, 0)
	low, high := figure(m.Min.Y), figure(m.Max.Y)
	scale := max(len(low), len(high))
	columns, rows := width-scale-2, height-len(legend)-1
	if columns < 2 || rows < 2 {
		return legend
	}
	canvas := make([][]sign, rows)
	for row := range canvas {
		canvas[row] = make([]sign, columns)
	}
	for i, series := range slices.Backward(m.Series) {
		drawCurve(canvas, m, series.Points, marks[i])
	}
	lines := legend
	for row, cells := range slices.Backward(canvas) {
		label := map[int]string{0: low, rows - 1: high}[row]
		axis := either(label == "", "│", "┤")
		lines = append(lines, join(dim(text.FitRight(label, scale)), text.In(theme.Border, " "+axis), strokes(cells)))
	}
	return append(lines, dim(text.Spaces(scale+2)+text.Spread(figure(m.Min.X), figure(m.Max.X)+" "+text.Safe(m.X), columns)))
}

// drawCurve draws on a canvas whose first row is the lowest, and ends the curve with its mark.
func drawCurve(canvas [][]sign, m timeline.Measure, points []timeline.Point, mark sign) {
	rows, columns := len(canvas), len(canvas[0])
	stroke := func(row, column int, glyph string) { canvas[row][column] = sign{glyph, mark.role} }
	last, end := -1, -1
	for column := range columns {
		y, reached := heightAt(points, min(m.Min.X+(m.Max.X-m.Min.X)*(float64(column)/float64(columns-1)), m.Max.X))
		if !reached {
			break
		}
		row := 0
		if span := m.Max.Y - m.Min.Y; span > 0 {
			row = clamp(int(math.Round((y-m.Min.Y)/span*float64(rows-1))), 0, rows-1)
		}
		if stroke(row, column, "─"); last >= 0 && row != last {
			stroke(last, column, either(row > last, "╯", "╮"))
			stroke(row, column, either(row > last, "╭", "╰"))
		}
		for passed := min(row, last) + 1; last >= 0 && passed < max(row, last); passed++ {
			stroke(passed, column, "│")
		}
		last, end = row, column
	}
	if end >= 0 {
		stroke(last, end, mark.glyph)
	}
}

// strokes joins a row of a canvas, with one span for each stretch of one color.
func strokes(cells []sign) (row text.Line) {
	var stretch strings.Builder
	for i, cell := range cells {
		stretch.WriteString(cmp.Or(cell.glyph, " "))
		if i == len(cells)-1 || cells[i+1].role != cell.role {
			row = append(row, text.Span{Text: stretch.String(), Role: cell.role})
			stretch.Reset()
		}
	}
	return row
}

// figure writes a number in a few cells.
func figure(n float64) string {
	if size := math.Abs(n); size < 1e9 && (size >= 100 || n == math.Trunc(n)) {
		return timeline.Number(int(math.Round(n)))
	}
	return strconv.FormatFloat(n, 'g', 3, 64)
}
