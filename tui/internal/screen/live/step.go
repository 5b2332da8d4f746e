package live

import (
	"slices"

	"reentry/sim/lab"
	"reentry/tracer"
	"reentry/tui/internal/screen"
)

// A step is a possible target of an action.
type step struct {
	id    string
	ahead bool // the workflow shown has not saved it yet, and can still reach it
}

// mostSteps keeps a menu short. Any other step can be typed.
const mostSteps = 100

func stepsOf(t *tracer.Trace, others []*tracer.Trace) []step {
	var steps []step
	index := map[string]int{}
	for _, trace := range slices.Concat([]*tracer.Trace{t}, others) {
		for _, e := range trace.All() {
			i, known := index[e.Step]
			switch {
			case !known && e.Kind == tracer.StepRun && len(steps) < mostSteps:
				index[e.Step] = len(steps)
				steps = append(steps, step{e.Step, t.Summary.Outcome == tracer.Crashed || t.Summary.Outcome == tracer.Waiting})
			case known && e.Kind == tracer.MemoSave && trace == t:
				steps[i].ahead = false
			}
		}
	}
	return steps
}

func (s step) item(label, detail, action string) screen.Item {
	if !s.ahead {
		detail += ", in a new execution"
	}
	return screen.Item{Label: label, Detail: detail, Answer: ActionMsg{action, !s.ahead}}
}

func crashMenu(steps []step) screen.Screen {
	var items []screen.Item
	for _, s := range steps {
		items = append(items,
			s.item("before "+s.id, "it has not run", "crash before "+lab.Word(s.id)),
			s.item("between "+s.id+" and its save", "done but not saved", "crash between "+lab.Word(s.id)),
			s.item("after "+s.id, "it is saved", "crash after "+lab.Word(s.id)))
	}
	return screen.NewMenu("Kill the process", items)
}

func failMenu(steps []step) screen.Screen {
	var items []screen.Item
	for _, s := range steps {
		items = append(items,
			s.item(s.id+" once", "its first attempt", "fail "+lab.Word(s.id)+" 1"),
			s.item(s.id+" always", "every attempt", "fail "+lab.Word(s.id)))
	}
	return screen.NewMenu("Fail a step", items)
}
