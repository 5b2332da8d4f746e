package sim_test

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"reentry/sim"
	"reentry/tracer"
)

var interrupts = []sim.Interrupt{sim.Panic, sim.Guarded, sim.Channel, sim.Park, sim.Goexit}

func underEach(t *testing.T, interrupts []sim.Interrupt, test func(*testing.T, sim.Options)) {
	t.Helper()
	for _, interrupt := range interrupts {
		t.Run(string(interrupt), func(t *testing.T) { test(t, sim.Options{Interrupt: interrupt, Memo: sim.MapMemo{}}) })
	}
}

// traced runs a workflow, and checks that its trace is a valid one.
func traced(t *testing.T, opts sim.Options, workflow func(*sim.Context) error) (*tracer.Trace, error) {
	t.Helper()
	var trace tracer.Trace
	opts.Recorder = tracer.NewRecorder(trace.Append)
	err := sim.Run(workflow, opts)
	opts.Recorder.Close()
	if invalid := trace.Validate(); invalid != nil {
		t.Fatal(invalid)
	}
	return &trace, err
}

func completed(t *testing.T, opts sim.Options, workflow func(*sim.Context) error) *tracer.Trace {
	t.Helper()
	trace, err := traced(t, opts, workflow)
	if err != nil {
		t.Fatal(err)
	}
	return trace
}

func eventsOf(trace *tracer.Trace, kinds ...tracer.Kind) (found []tracer.Event) {
	for _, e := range trace.All() {
		if slices.Contains(kinds, e.Kind) {
			found = append(found, e)
		}
	}
	return found
}

func warnings(trace *tracer.Trace, code string) (found []tracer.Event) {
	for _, e := range eventsOf(trace, tracer.Warning) {
		if string(e.Code) == code {
			found = append(found, e)
		}
	}
	return found
}

// story lists events by kind and step.
func story(events []tracer.Event) string {
	var words []string
	for _, e := range events {
		words = append(words, strings.TrimSuffix(fmt.Sprintf("%s:%s", e.Kind, e.Step), ":"))
	}
	return strings.Join(words, " ")
}

func constant[T any](value T) func() (T, error) { return func() (T, error) { return value, nil } }

// nextLine returns the number of the line after the call.
func nextLine() int {
	_, _, line, _ := runtime.Caller(1)
	return line + 1
}
