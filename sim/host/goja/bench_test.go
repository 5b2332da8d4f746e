package goja_test

import (
	"testing"
	"time"

	engine "github.com/dop251/goja"

	"reentry/sim"
	"reentry/sim/host/goja"
	"reentry/sim/js"
	"reentry/tracer"
)

const thousandSteps = `async function workflow(step) {
  let sum = 0;
  for (let i = 0; i < 1000; i++) sum += await step.run("add " + i, () => i);
  return sum;
}`

// bareDriver replays the same workflow with no events, no JSON and no collection.
const bareDriver = `
const memo = new Map();
function enter() {
  workflow({ run(id, fn) {
    if (memo.has(id)) return Promise.resolve(memo.get(id));
    memo.set(id, fn());
    return new Promise(() => {});
  } });
}`

func BenchmarkThousandSteps(b *testing.B) {
	var bare, traced time.Duration
	for b.Loop() {
		began := time.Now()
		replayBare(b)
		bare += time.Since(began)

		began = time.Now()
		var trace tracer.Trace
		if _, err := goja.Run(js.Options{Source: thousandSteps, Options: sim.Options{Recorder: tracer.NewRecorder(trace.Append)}}); err != nil {
			b.Fatal(err)
		}
		traced += time.Since(began)
	}
	b.ReportMetric(traced.Seconds()/float64(b.N), "s/workflow")
	b.ReportMetric(float64(traced)/float64(bare), "x-bare-goja")
}

func replayBare(b *testing.B) {
	vm := engine.New()
	if _, err := vm.RunString(thousandSteps + bareDriver); err != nil {
		b.Fatal(err)
	}
	for range 1001 {
		if _, err := vm.RunString("enter()"); err != nil {
			b.Fatal(err)
		}
	}
}
