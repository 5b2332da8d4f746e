package pane

import (
	"math"
	"sort"

	"reentry/tracer"
	"reentry/tui/internal/text"
	"reentry/tui/internal/theme"
	"reentry/tui/internal/timeline"
)

func (c scene) cost() body {
	b := body{title: "Cost of replay", empty: "No step has run yet."}
	steps, hits := c.Count(tracer.StepRun), c.Count(tracer.MemoHit)
	if steps == 0 {
		return b
	}
	allSteps := float64(c.end.Count(tracer.StepRun))
	hitsAt := func(x float64) (float64, bool) {
		whole, part := math.Modf(x)
		return between(float64(c.HitsAfter(int(whole))), float64(c.HitsAfter(int(whole)+1)), part), x <= float64(steps)
	}
	stepsAt := func(x float64) (float64, bool) { return x, x <= float64(steps) }
	return b.lines(c.plot(graph{
		x: "steps", high: timeline.Point{X: allSteps, Y: max(float64(c.end.Count(tracer.MemoHit)), allSteps)},
		curves: []curve{
			{signs[tracer.MemoHit], timeline.Plural(hits, "memo hit"), hitsAt},
			{signs[tracer.MemoSave], timeline.Plural(steps, "step") + " run", stepsAt},
		},
	}, c.width, c.height))
}

var seriesSigns = []sign{{"●", theme.Miss}, {"◆", theme.Hit}, {"■", theme.Interrupt}, {"✚", theme.Saved}, {"○", theme.Parked}}

// narrowestPlot is the width below which plots are stacked, if they can be.
const narrowestPlot = 30

func (c scene) chart() body {
	b := body{title: "Chart", empty: "Nothing is measured yet."}
	measures := c.Measures()
	if len(measures) == 0 {
		return b
	}
	across := clamp(c.width/narrowestPlot, 1, len(measures))
	down := (len(measures) + across - 1) / across
	width, height := (c.width+2)/across-2, max(c.height/down, min(c.height, 6))
	var lines []string
	for first := 0; first < len(measures); first += across {
		var blocks [][]string
		for _, m := range measures[first:min(first+across, len(measures))] {
			blocks = append(blocks, text.Block(c.plot(graphOf(m), width, height), width, height), []string{"  "})
		}
		lines = append(lines, text.Beside(blocks[:len(blocks)-1]...)...)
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
