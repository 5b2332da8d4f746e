package lab_test

import (
	"strings"
	"testing"

	"reentry/sim/lab"
	"reentry/sim/testkit/sweep"
	"reentry/tracer"
)

func TestNondeterminism(t *testing.T) {
	t.Parallel()
	const work = `, func() (int, error) { return 1, nil })`
	tests := map[string]struct {
		body    string
		outcome tracer.Outcome
		says    string
	}{
		"map order": {`ids := map[int]bool{}; for i := range 20 { ids[i] = true }
			for id := range ids { sim.Step(ctx, fmt.Sprint(id)` + work + ` } // here`, tracer.Completed, "where the run before asked for"},
		"time in an ID": {`sim.Step(ctx, time.Now().String()` + work + ` // here`, tracer.Stopped, "where the run before asked for"},
		"time in a branch's ID": {`var wg sync.WaitGroup; defer wg.Wait()
			wg.Go(func() { sim.Step(ctx, time.Now().String()` + work + ` }) // here`, tracer.Stopped, "that no run has asked for"},
		"a step that goes missing": {`if os.Mkdir("once", 0o700) == nil { sim.Step(ctx, "a"` + work + ` } // here`,
			tracer.Completed, `returned where the run before asked for step "a"`},
		"JavaScript": {"async function workflow(step) {\nawait step.run(String(Math.random()), () => 1) // here\n}",
			tracer.Stopped, "where the run before asked for"},
		"parallel branches": {`var wg sync.WaitGroup; defer wg.Wait()
			for i := range 8 { wg.Go(func() { for j := range 3 { sim.Step(ctx, fmt.Sprint(i, j)` + work + ` } }) }`, tracer.Completed, ""},
		"a long loop": {`for range 80 { sim.Step(ctx, "a"` + work + ` }`, tracer.Completed, ""},
	}
	bodies := map[string]string{}
	for name, test := range tests {
		if name != "JavaScript" {
			bodies[name] = test.body
		}
	}
	for name, test := range tests {
		program := oneOf(bodies)
		line := lineOf(program, "// "+name+".")
		if name == "JavaScript" {
			program = lab.Program{File: "w.js", Source: test.body}
			line = markedLine(program)
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			trace := runValid(t, choosing(name, lab.Spec{Program: program}))
			var found []tracer.Event
			for _, warning := range eventsOf(trace, tracer.Warning) {
				if warning.Code == "nondeterminism" {
					found = append(found, warning)
				}
			}
			if trace.Summary.Outcome != test.outcome || trace.Summary.Runs > 100 || (test.says == "") != (len(found) == 0) {
				t.Fatalf("got %+v and %+v", trace.Summary, found)
			}
			if test.says != "" && (len(found) != 1 || !strings.Contains(found[0].Text, test.says) || found[0].Line != line) {
				t.Errorf("got %+v", found)
			}
		})
	}
}

func TestOnlyBranchesThatShareAnIDAreWarnedOf(t *testing.T) {
	sweep.Only(t)
	t.Parallel()
	for id, want := range map[string]int{`"same"`: 1, `fmt.Sprint(i)`: 0} {
		program := workflowOf(`var wg sync.WaitGroup; defer wg.Wait()
			for i := range 5 { wg.Go(func() { sim.Step(ctx, ` + id + `, func() (int, error) { return i, nil }) }) } // here`)
		warnings, shared := eventsOf(runValid(t, lab.Spec{Program: program}), tracer.Warning), 0
		for _, w := range warnings {
			if w.Code == "shared-id" && w.Line == markedLine(program) {
				shared++
			}
			if strings.Contains(w.Text, "goexit") {
				t.Errorf("parallel steps are told to use goexit: %s", w.Text)
			}
		}
		if shared != want {
			t.Errorf("with the ID %s it warned %+v", id, warnings)
		}
	}
}

func TestTheStandardLibrarysOwnGoroutinesAreNoLeak(t *testing.T) {
	sweep.Only(t)
	t.Parallel()
	program := lab.Program{File: "w.go", Source: `package w
import ("context"; "os"; "os/signal"; "reentry/sim")
func Workflow(ctx *sim.Context) error {
	_, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	_, err := sim.Step(ctx, "a", func() (int, error) { return 1, nil })
	return err
}`}
	if warnings := eventsOf(runValid(t, lab.Spec{Program: program, Interrupt: "goexit"}), tracer.Warning); len(warnings) > 0 {
		t.Errorf("it warned %+v", warnings)
	}
}
