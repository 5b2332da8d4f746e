package goja_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"reentry/sim"
	"reentry/sim/host/goja"
	"reentry/sim/js"
	"reentry/sim/js/bundle"
	"reentry/tracer"
)

// A result is a validated trace, with the error that Run returned.
type result struct {
	*tracer.Trace
	err error
}

// run skips the forced collection, which is slow, unless the program is about the collector.
func run(t testing.TB, opts js.Options) result {
	t.Helper()
	opts.Brief = !opts.Holders && !strings.Contains(opts.Source, "gc()")
	return runAndCollect(t, opts)
}

func runAndCollect(t testing.TB, opts js.Options) result {
	t.Helper()
	trace := &tracer.Trace{}
	opts.File = cmp.Or(opts.File, "test.js")
	opts.Bundler = bundle.ForGoja
	opts.Recorder = tracer.NewRecorder(trace.Append)
	loaded, _ := opts.Memo.(sim.MapMemo)
	for key, record := range loaded {
		if !record.Until.IsZero() {
			continue
		}
		trace.Append(tracer.Event{Kind: tracer.MemoLoad, Run: tracer.NoRun, Step: key.ID, Repeat: key.Repeat})
	}
	outcome, err := goja.Run(opts)
	opts.Recorder.Close()
	trace.Summary.Outcome = outcome
	if invalid := trace.Validate(); invalid != nil {
		t.Fatal(invalid)
	}
	return result{trace, err}
}

// complete runs a program that must complete.
func complete(t testing.TB, opts js.Options) result {
	t.Helper()
	return run(t, opts).completed(t)
}

func (r result) completed(t testing.TB) result {
	t.Helper()
	if r.Summary.Outcome != tracer.Completed || r.err != nil {
		t.Fatalf("the outcome is %q: %v\nit printed %q", r.Summary.Outcome, r.err, r.printed())
	}
	return r
}

func fixture(t testing.TB, name string) string {
	t.Helper()
	source, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(source)
}

// inWorkflow makes a workflow whose body begins on line 2.
func inWorkflow(lines ...string) string {
	return "async function workflow(step) {\n" + strings.Join(lines, "\n") + "\n}\n"
}

func (r result) events(kinds ...tracer.Kind) []tracer.Event {
	var events []tracer.Event
	for _, e := range r.All() {
		if slices.Contains(kinds, e.Kind) {
			events = append(events, e)
		}
	}
	return events
}

func (r result) only(t testing.TB, kind tracer.Kind) tracer.Event {
	t.Helper()
	events := r.events(kind)
	if len(events) != 1 {
		t.Fatalf("want one %s event, got %+v (error: %v)", kind, events, r.err)
	}
	return events[0]
}

func (r result) printed() []string {
	var lines []string
	for _, e := range r.events(tracer.Print) {
		lines = append(lines, e.Text)
	}
	return lines
}

// describe returns one line for each event of the given kinds: its run, kind, line and details.
func (r result) describe(kinds ...tracer.Kind) []string {
	var lines []string
	for _, e := range r.events(kinds...) {
		words := []string{fmt.Sprintf("%d %s :%d", e.Run, e.Kind, e.Line), e.Step, string(e.State), string(e.Code), e.Value}
		if e.Kind != tracer.Warning {
			words = append(words, e.Text)
		}
		lines = append(lines, strings.Join(slices.DeleteFunc(words, func(w string) bool { return w == "" }), " "))
	}
	return lines
}

// story leaves out the event loop and the collector.
func (r result) story() []string {
	return r.describe(tracer.Enter, tracer.Print, tracer.MemoHit, tracer.MemoMiss, tracer.Interrupt, tracer.Parked,
		tracer.StepRun, tracer.StepFail, tracer.MemoSave, tracer.Warning, tracer.Return, tracer.Crash, tracer.Stop)
}

func wantLines(t testing.TB, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got:\n\t%s\nwant:\n\t%s", strings.Join(got, "\n\t"), strings.Join(want, "\n\t"))
	}
}

func check(file, source string) error {
	_, err := goja.Inspect(js.Options{File: file, Source: source, Bundler: bundle.ForGoja})
	return err
}

func interruptsOf(source string) []string {
	interrupts, _ := goja.Inspect(js.Options{Source: source, Bundler: bundle.ForGoja})
	return interrupts
}
