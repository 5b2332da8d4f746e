package trial

import (
	"fmt"

	"reentry/sim"
	"reentry/sim/internal/observe/census"
	"reentry/tracer"
)

// SimFile is the part of package sim that is shown beside a learner's engine.
const SimFile = "sim/step.go"

// OnSim runs the plan on package sim. As with a learner's engine, an event's
// line is the engine's and not the workflow's: it is one of [SimFile].
func OnSim(plan Plan, record func(tracer.Event)) error {
	file := census.FileOf(sim.Permanent)
	opts := sim.Options{Memo: sim.MapMemo{}, Recorder: tracer.NewRecorder(func(e tracer.Event) {
		switch e.Line = tracer.Self().Line(file); {
		case e.Kind == tracer.Parked:
			e.Line = tracer.Goroutine{Stack: e.Stack}.Line(file)
		case e.Code == tracer.CodeLeak:
			e.Text = fmt.Sprint("sim parks each run forever, which leaves ", e.Count, " goroutines.")
		}
		record(e)
	})}
	return sim.Run(func(ctx *sim.Context) error {
		plan.perform(func(s Step, _ bool) {
			_, _ = sim.Step(ctx, s.ID, func() (int, error) { return s.Value, nil }) // it cannot fail
		})
		return nil
	}, opts)
}
