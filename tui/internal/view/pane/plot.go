package pane

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
	"reentry/tui/internal/view/timeline"
)

// A graph is curves over a pair of axes, which x and y name.
type graph struct {
	x, y      string
	low, high timeline.Point
	curves    []curve
}

type curve struct {
	sign  sign // ends the line, and starts the label
	label string
	at    func(x float64) (y float64, reached bool)
}

// plot draws a legend, the curves, and the axis beneath them.
func plot(g graph, width, height int) []text.Line {
	legend := []text.Line{text.In(theme.Strong, g.y)}
	for _, c := range g.curves {
		legend = flow(legend, c.sign.with(c.label), width)
	}
	low, high := figure(g.low.Y), figure(g.high.Y)
	scale := max(len(low), len(high))
	columns, rows := width-scale-2, height-len(legend)-1
	if columns < 2 || rows < 2 {
		return legend
	}
	canvas := make([][]sign, rows)
	for row := range canvas {
		canvas[row] = make([]sign, columns)
	}
	for _, c := range slices.Backward(g.curves) {
		g.draw(canvas, c)
	}
	lines := legend
	for row, cells := range slices.Backward(canvas) {
		label, axis := "", "│"
		switch row {
		case 0:
			label, axis = low, "┤"
		case rows - 1:
			label, axis = high, "┤"
		}
		lines = append(lines, join(dim(text.FitRight(label, scale)), text.In(theme.Border, " "+axis), strokes(cells)))
	}
	return append(lines, dim(text.Spaces(scale+2)+text.Spread(figure(g.low.X), figure(g.high.X)+" "+g.x, columns)))
}

// draw draws a curve on a canvas whose first row is the lowest.
func (g graph) draw(canvas [][]sign, c curve) {
	rows, columns := len(canvas), len(canvas[0])
	stroke := func(row, column int, glyph string) { canvas[row][column] = sign{glyph, c.sign.role} }
	last, end := -1, -1
	for column := range columns {
		y, reached := c.at(min(between(g.low.X, g.high.X, float64(column)/float64(columns-1)), g.high.X))
		if !reached {
			break
		}
		row := 0
		if span := g.high.Y - g.low.Y; span > 0 {
			row = clamp(int(math.Round((y-g.low.Y)/span*float64(rows-1))), 0, rows-1)
		}
		switch {
		case last < 0 || row == last:
			stroke(row, column, "─")
		case row > last:
			stroke(last, column, "╯")
			stroke(row, column, "╭")
		default:
			stroke(last, column, "╮")
			stroke(row, column, "╰")
		}
		for passed := min(row, last) + 1; last >= 0 && passed < max(row, last); passed++ {
			stroke(passed, column, "│")
		}
		last, end = row, column
	}
	if end >= 0 {
		stroke(last, end, c.sign.glyph)
	}
}

// strokes joins a row of a canvas, with one span for each stretch of one color.
func strokes(cells []sign) (row text.Line) {
	var stretch strings.Builder
	for i, cell := range cells {
		if cell.glyph == "" {
			cell.glyph = " "
		}
		stretch.WriteString(cell.glyph)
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
