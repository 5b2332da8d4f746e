package pane_test

import (
	"slices"
	"testing"

	"reentry/sim"
	"reentry/sim/host/goja"
	"reentry/sim/js"
	"reentry/tracer"
	"reentry/tui/internal/testkit/harness"
	"reentry/tui/internal/view/pane"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/timeline"
)

const keeping = `const pending = new Set();
async function track(p) { pending.add(p); await p; pending.delete(p); }
async function workflow(step) {
  const fetching = step.run("fetch", () => 1);
  await track(fetching);
  await track(step.run("process", () => fetching));
}`

func runKeeping(t *testing.T) *tracer.Trace {
	t.Helper()
	var trace tracer.Trace
	recorder := tracer.NewRecorder(trace.Append)
	_, err := goja.Run(js.Options{Source: keeping, Options: sim.Options{Recorder: recorder}, Holders: true})
	if recorder.Close(); err != nil {
		t.Fatal(err)
	}
	return &trace
}

func TestWhoHoldsWhom(t *testing.T) {
	line := timeline.New(runKeeping(t))
	set, end := pane.New(line), line.Len()-1
	collected, _ := line.Seek(-1, timeline.Forward, tracer.GC)
	var pictures [][]text.Line
	for _, at := range []struct{ event, width, height int }{
		{collected - 1, 60, 4}, {collected, 120, 10}, {end, 120, 10}, {end, 80, 10}, {end, 80, 6}, {end, 40, 10},
	} {
		pictures = append(pictures, set.Draw(pane.Holders, at.event, at.width, at.height, pane.View{}))
	}
	harness.Golden(t, "holders", words(slices.Concat(pictures...)))
}

func TestTheOrderOfFinalizersDoesNotMoveThePicture(t *testing.T) {
	trace := runKeeping(t)
	var finalized []tracer.Event
	for _, e := range trace.All() {
		if e.Kind == tracer.Finalized {
			finalized = append(finalized, e)
		}
	}
	if len(finalized) < 2 {
		t.Fatalf("%d promises were finalized, which have no other order", len(finalized))
	}
	var reversed tracer.Trace
	for _, e := range trace.All() {
		if last := len(finalized) - 1; e.Kind == tracer.Finalized {
			e.Step, e.Line, finalized = finalized[last].Step, finalized[last].Line, finalized[:last]
		}
		reversed.Append(e)
	}
	picture := func(trace *tracer.Trace) string {
		return words(pane.New(timeline.New(trace)).Draw(pane.Holders, trace.Len()-1, 120, 10, pane.View{}))
	}
	if got, want := picture(&reversed), picture(trace); got != want {
		t.Errorf("with the finalizers in reverse:\n%s\nwant:\n%s", got, want)
	}
}
