package lessons

import (
	"testing"

	"reentry/tracer"
)

func TestABeatOpensTheEngineAtTheNearestFrame(t *testing.T) {
	inner, outer := tracer.Frame{Func: "lookUp", File: "step.go", Line: 5}, tracer.Frame{Func: "await", File: "step.go", Line: 2}
	const source = "func await() {\n\tlookUp()\n}\nfunc lookUp() {\n\task()\n}\nfunc other() {}\n"
	var trace tracer.Trace
	trace.Append(tracer.Event{Kind: tracer.MemoMiss, Inside: &tracer.Inside{Frames: []tracer.Frame{inner, outer, {Func: "Workflow", Line: 9}}}})
	trace.Append(tracer.Event{Kind: tracer.Source, Text: "step.go", Value: source})
	for text, want := range map[string]EnginePlace{
		"func await": {outer, 1}, "lookUp()": {outer, 2}, "func lookUp": {inner, 4}, "func other": {}, "gone": {},
	} {
		b := Beat{engine: entry{value: text}}
		got, found := b.Engine(trace.At(0), func(file string) string { return map[string]string{"step.go": source}[file] })
		var problems Problems
		b.checkEngine(&trace, &problems)
		if got != want || found != (want.Line > 0) || found != (len(problems) == 0) {
			t.Errorf("%q opens at %+v, %v, with the problems %v", text, got, found, problems)
		}
	}
}
