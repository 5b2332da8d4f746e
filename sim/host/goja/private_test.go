package goja

import (
	"reflect"
	"slices"
	"testing"

	"github.com/dop251/goja"

	"reentry/sim"
	"reentry/sim/js"
	"reentry/tracer"
)

func TestGojaStillHasThePrivateFields(t *testing.T) {
	find := privateField
	t.Cleanup(func() { privateField = find })
	privateField = func(pointer reflect.Value, name string, kind reflect.Kind) reflect.Value {
		field := find(pointer, name, kind)
		if !field.IsValid() {
			t.Errorf("goja has no %s named %s", kind, name)
		}
		return field
	}
	forgetDeadFrames(goja.New())
	if jobQueue(goja.New()) == nil {
		t.Error("goja's jobQueue has another type")
	}
}

func TestProgramsRunWithoutThePrivateFields(t *testing.T) {
	find := privateField
	t.Cleanup(func() { privateField = find })
	privateField = func(reflect.Value, string, reflect.Kind) reflect.Value { return reflect.Value{} }
	const pause = "const pause = (n) => new Promise((done) => setTimeout(done, n, n));"
	const workflow = pause + `async function workflow(step) {
		const [a, b] = await Promise.all([step.run("a", () => pause(1)), step.run("b", () => 2)]);
		console.log(await step.run("c", async () => a + b));
	}`
	for _, opts := range []js.Options{
		{Source: workflow, Options: sim.Options{Interrupt: sim.Park}},
		{Source: workflow, Options: sim.Options{Interrupt: sim.Panic}},
		{Source: pause + `function* workflow(step) { console.log(yield step.run("a", () => pause(3))) }`},
		{Source: pause + "gc(); await new Promise(queueMicrotask); console.log(await pause(3))"},
	} {
		var told []string
		opts.Recorder = tracer.NewRecorder(func(e tracer.Event) {
			if e.Kind == tracer.Print || e.Kind == tracer.Warning {
				told = append(told, e.Text)
			}
		})
		outcome, err := Run(opts)
		opts.Recorder.Close()
		if outcome != tracer.Completed || !slices.Equal(told, []string{"3"}) {
			t.Errorf("%s %s\nended as %q with %v, and told %q", opts.Interrupt, opts.Source, outcome, err, told)
		}
	}
}
