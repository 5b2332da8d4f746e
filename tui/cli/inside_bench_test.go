package cli

import (
	"os"
	"testing"
	"time"

	"reentry/lessons"
	"reentry/sim/lab"
	"reentry/sim/testkit/testbin"
	"reentry/tui/internal/flow/runner"
	"reentry/tui/internal/testkit/harness"
)

// BenchmarkLookInside runs each lesson's main scenario as it is, as a lesson
// runs it, and by line, and reports the two against the first.
func BenchmarkLookInside(b *testing.B) {
	course, err := lessons.Load("", "")
	if err != nil {
		b.Fatal(err)
	}
	r := runner.Runner{Lab: lab.Lab{Engine: os.DirFS(testbin.Root()), Self: harness.Binary(b)}}
	for _, lesson := range course.Lessons {
		b.Run(lesson.ID, func(b *testing.B) {
			scenario := lesson.Scenarios[0]
			actions, err := runner.Actions(scenario.Actions)
			if err != nil {
				b.Fatal(err)
			}
			timed := func(lines, stacks, holders bool) float64 {
				spec, began := r.Spec(scenario), time.Now()
				spec.Lines, spec.Stacks, spec.Holders = lines, stacks, holders
				if _, err := r.Lab.Run(b.Context(), spec, actions...); err != nil {
					b.Fatal(err)
				}
				return time.Since(began).Seconds()
			}
			var plain, held, lined float64
			for b.Loop() {
				plain += timed(false, false, false)
				held += timed(false, true, true)
				lined += timed(true, true, false)
			}
			b.ReportMetric(1000*plain/float64(b.N), "ms/plain")
			b.ReportMetric(held/plain, "x-holders+stacks")
			b.ReportMetric(lined/plain, "x-lines+stacks")
		})
	}
}
