// Package tracetest gives tests traces to draw: recorded ones, long ones, and
// ones that no engine would make.
package tracetest

import (
	"bytes"
	"embed"
	"runtime/debug"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"reentry/sim"
	"reentry/tracer"
)

//go:embed testdata
var recordings embed.FS

// Names lists what [Recorded] takes.
func Names() []string {
	files, _ := recordings.ReadDir("testdata") // it is embedded
	var names []string
	for _, file := range files {
		names = append(names, strings.TrimSuffix(file.Name(), ".jsonl"))
	}
	return names
}

// Recorded returns a trace that `reentry run --json` once wrote.
func Recorded(t testing.TB, name string) *tracer.Trace {
	t.Helper()
	file, err := recordings.ReadFile("testdata/" + name + ".jsonl")
	if err != nil {
		t.Fatal(err)
	}
	trace, err := tracer.Read(bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	return trace
}

// Hostile is text that would do harm in a terminal, a page or Markdown.
const Hostile = "</script><b id=x>```\x1b]0;owned\a\x1b[2J\u009b\u202e\n世界\t*[a](b)"

// Arbitrary makes invalid traces, as a damaged file might.
func Arbitrary() *rapid.Generator[*tracer.Trace] {
	kinds := rapid.SampledFrom([]tracer.Kind{
		tracer.Enter, tracer.MemoMiss, tracer.MemoHit, tracer.Parked, tracer.MemoSave, tracer.StepRun, tracer.Finalized,
		tracer.Print, tracer.StepFail, tracer.MemoLoad, tracer.Interrupt, tracer.Resume, tracer.Return, tracer.Exited,
		tracer.GC, tracer.Warning, tracer.TaskQueued, tracer.TaskRun, tracer.TaskDrop, tracer.Wait, tracer.Woke,
		tracer.Clock, tracer.Signal, tracer.Deploy, tracer.Exit, tracer.Crash, tracer.Stop, tracer.Effect,
		tracer.EffectLoad, tracer.Cancel, tracer.Line, tracer.Defer, tracer.Recover, tracer.Held, tracer.Source,
		tracer.Overruled, tracer.Request, tracer.Blocked, tracer.Note,
	})
	numbers := rapid.SampledFrom([]int{0, 1, 2, 3, -1, -7, 1 << 30})
	words := rapid.SampledFrom([]string{
		"", "a", "b", Hostile, "error", "leak", "timer", "ignored", "runtime", "panic", "72h", "\xff", strings.Repeat("长", 200),
		"s x=1 y=2", "s x=9 y=-4 z=1e99", "世界 x=0 y=0.001",
	})
	events := rapid.Custom(func(t *rapid.T) tracer.Event {
		number, word := func() int { return numbers.Draw(t, "number") }, func() string { return words.Draw(t, "word") }
		inside := &tracer.Inside{Path: []string{word(), word()}}
		for range rapid.IntRange(0, 2).Draw(t, "depth") {
			inside.Vars = append(inside.Vars, tracer.Var{Name: word(), Value: word()})
			inside.Frames = append(inside.Frames, tracer.Frame{Func: word(), File: word(), Line: number(), State: word()})
		}
		return tracer.Event{
			Inside: inside, Kind: kinds.Draw(t, "kind"), Run: number(), Repeat: number(), Line: number(), Goroutine: number(), Process: number(),
			Count: number(), Micros: number(), Step: word(), State: tracer.State(word()), Code: tracer.Code(word()), Text: word(), Value: word(), Stack: word(),
			File: word(), Function: word(),
		}
	})
	return rapid.Custom(func(t *rapid.T) *tracer.Trace {
		trace := &tracer.Trace{Header: tracer.Header{
			Language:  rapid.SampledFrom([]string{"go", "js", Hostile}).Draw(t, "language"),
			Interrupt: words.Draw(t, "interrupt"), File: words.Draw(t, "file"), Source: words.Draw(t, "source"),
		}}
		for _, e := range rapid.SliceOfN(events, rapid.IntRange(0, 40).Draw(t, "length"), 60).Draw(t, "events") {
			trace.Append(e)
		}
		trace.Summary.Outcome, trace.Summary.Cause = tracer.Outcome(words.Draw(t, "outcome")), words.Draw(t, "cause")
		return trace
	})
}

// collector guards the GC setting, which parallel tests could restore in the wrong order.
var collector sync.Mutex

// Loop runs a workflow of that many steps now, and returns its trace.
func Loop(t testing.TB, steps int) *tracer.Trace {
	t.Helper()
	collector.Lock()
	defer collector.Unlock()
	defer debug.SetGCPercent(debug.SetGCPercent(-1)) // an automatic collection would put finalizers among the runs
	trace := &tracer.Trace{Header: tracer.Header{Language: "go", Interrupt: string(sim.Goexit), File: "loop.go", Source: loopSource}}
	recorder := tracer.NewRecorder(trace.Append)
	err := sim.Run(loop(steps), sim.Options{Interrupt: sim.Goexit, Recorder: recorder})
	recorder.Close()
	if err != nil {
		t.Fatal(err)
	}
	trace.Summary.Outcome = tracer.Completed
	return trace
}
