package pane_test

import (
	"slices"
	"testing"

	"reentry/sim/js"
	"reentry/tracer"
	"reentry/tui/internal/harness"
	"reentry/tui/internal/pane"
	"reentry/tui/internal/text"
	"reentry/tui/internal/timeline"
)

const keeping = `const pending = new Set();
async function track(p) { pending.add(p); await p; pending.delete(p); }
async function workflow(step) {
  const fetching = step.run("fetch", () => 1);
  await track(fetching);
  await track(step.run("process", () => fetching));
}`

func TestWhoHoldsWhom(t *testing.T) {
	var trace tracer.Trace
	recorder := tracer.NewRecorder(trace.Append)
	_, err := js.Run(js.Options{Source: keeping, Recorder: recorder, Holders: true})
	if recorder.Close(); err != nil {
		t.Fatal(err)
	}
	line := timeline.New(&trace)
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
