package pane

import (
	"fmt"
	"math"

	"reentry/tracer"
	"reentry/tui/internal/view/timeline"
)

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
	steps, hits := c.Executed(), c.Count(tracer.MemoHit)
	if steps == 0 {
		return b
	}
	allSteps := float64(c.end.Executed())
	hitsAt := func(x float64) (float64, bool) {
		whole, part := math.Modf(x)
		return between(float64(c.HitsAfter(int(whole))), float64(c.HitsAfter(int(whole)+1)), part), x <= float64(steps)
	}
	stepsAt := func(x float64) (float64, bool) { return x, x <= float64(steps) }
	return b.lines(plot(graph{
		x: "steps", high: timeline.Point{X: allSteps, Y: max(float64(c.end.Count(tracer.MemoHit)), allSteps)},
		curves: []curve{
			{signs[tracer.MemoHit], timeline.Plural(hits, "memo hit"), hitsAt},
			{signs[tracer.MemoSave], timeline.Plural(steps, "step") + " run", stepsAt},
		},
	}, c.width, c.height))
}
