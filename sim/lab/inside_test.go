package lab_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"reentry/sim/internal/wire"
	"reentry/sim/lab"
	"reentry/sim/testkit/sweep"
	"reentry/tracer"
)

// The program's comments say what the first line event there shows: function, depth and variables.
func TestLinesShowWhatIsInScope(t *testing.T) {
	sweep.Only(t)
	t.Parallel()
	program, err := lab.ReadProgram("testdata/scopes.go")
	if err != nil {
		t.Fatal(err)
	}
	lined := runValid(t, lab.Spec{Program: program, Lines: true, Stacks: true})
	shown := map[int]string{}
	for _, e := range slices.Backward(eventsOf(lined, tracer.Line)) {
		shown[e.Line] = fmt.Sprint(e.Text, " ", e.Count)
		for _, v := range e.Vars() {
			shown[e.Line] += " " + v.Name + "=" + v.Value
		}
	}
	for i, line := range strings.Split(program.Source, "\n") {
		if _, want, marked := strings.Cut(line, "// shows "); marked && shown[i+1] != want {
			t.Errorf("line %d:\n got %s\nwant %s", i+1, shown[i+1], want)
		}
	}
	plain := runValid(t, lab.Spec{Program: program})
	if got, want := story(lined, tracer.Print, tracer.Warning), story(plain, tracer.Print, tracer.Warning); got != want || lined.Summary != plain.Summary {
		t.Errorf("with lines: %s %+v\n   without: %s %+v", got, lined.Summary, want, plain.Summary)
	}
	if plain.Summary.Outcome != tracer.Completed || lined.Header.Source != program.Source {
		t.Errorf("got %+v, with the source\n%s", plain.Summary, lined.Header.Source)
	}
}

func TestLinesKnowTheirRunAndStep(t *testing.T) {
	t.Parallel()
	program := workflowOf(`n, _ := sim.Step(ctx, "a", func() (int, error) {
			return 7, nil
		})
		fmt.Println(n)`)
	for _, durable := range []bool{false, true} {
		var got []string
		for _, e := range eventsOf(runValid(t, lab.Spec{Program: program, Lines: true, Durable: durable}), tracer.Line) {
			got = append(got, fmt.Sprint(e.Run, e.Step, e.Vars(), len(e.Frames())))
		}
		if want := []string{"0[] 0", "0a[] 0", "1[] 0", "1[{n 7}] 0", "1[{n 7}] 0"}; !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestLinesHideNoCompileError(t *testing.T) {
	sweep.Only(t)
	t.Parallel()
	program := workflowOf("unused := 1 // here")
	_, err := sharedLab().Open(t.Context(), lab.Spec{Program: program, Lines: true})
	want := lab.Problem{Line: markedLine(program), Column: 1, Text: "declared and not used: unused"}
	if failed, ok := errors.AsType[*lab.CompileError](err); !ok || !slices.Equal(failed.Problems, []lab.Problem{want}) {
		t.Errorf("got %v", err)
	}
}

func TestLinesLeaveABusyProgramToFinish(t *testing.T) {
	sweep.Only(t)
	t.Parallel()
	trace := runValid(t, lab.Spec{Lines: true, Stacks: true, Program: fileOf(`
		func both() (*os.File, string) { return os.Stdout, "done" }
		func deep(n int) int { if n == 0 { return 0 }; return 1 + deep(n-1) }
		func Main() {
			deep(1000)
			counts := map[int]int{}
			var mu sync.Mutex
			var wg sync.WaitGroup
			for range 4 {
				wg.Go(func() { for i := range 20000 { mu.Lock(); counts[i%500]++; mu.Unlock() } })
			}
			wg.Wait()
			fmt.Fprintln(both())
		}`)})
	if got := story(trace, tracer.Warning, tracer.Print); got != `warning warning "done"` || trace.Summary.Outcome != tracer.Completed {
		t.Errorf("got %s and %+v", got, trace.Summary)
	}
	for i, e := range trace.All() {
		if e.Kind == tracer.Line && (i > wire.MostLined+10 || i > wire.MostFramed && e.Frames() != nil) {
			t.Fatalf("event %d is past a limit: %+v", i, e)
		}
	}
}

func TestLinesKeepNothingThatTheProgramWaitsToSeeFreed(t *testing.T) {
	sweep.Only(t)
	t.Parallel()
	trace := runValid(t, lab.Spec{Lines: true, Program: fileOf(`import rt "runtime"
		func Main() {
			freed := make(chan bool, 1)
			kept := new([64]int)
			rt.AddCleanup(kept, func(int) { freed <- true }, 0)
			for len(freed) == 0 { rt.GC() }
		}`)})
	if lines := eventsOf(trace, tracer.Line); trace.Summary.Outcome != tracer.Completed || len(lines[2].Vars()) != 2 {
		t.Errorf("got %+v, and %v at the cleanup", trace.Summary, lines[2].Vars())
	}
}

var unwinder = fileOf(`
func Workflow(ctx *sim.Context) error {
	defer recover() // which stops nothing
	load(ctx)
	sim.Step(ctx, "b", func() (int, error) { return 2, nil })
	var none map[int]int
	none[0]++ // here
	return nil
}
func load(ctx *sim.Context) {
	defer func() { tidy(); recover() }()
	for range func(yield func() bool) { yield() } {
		defer func() {}()
	}
	sim.Step(ctx, "a", func() (int, error) { return 1, nil })
}
func tidy() { defer func() {}() }`)

func TestUnwindingIsSeenFrameByFrame(t *testing.T) {
	t.Parallel()
	for interrupt, want := range map[string]string{
		"panic":  "defer:load@2:panic defer:load@2:panic defer:tidy@4:return recover:load@2:panic defer:Workflow@1:panic recover:@0:panic",
		"goexit": "defer:load@2:goexit defer:load@2:goexit defer:tidy@4:return recover:load@2:goexit defer:Workflow@1:goexit recover:@0:goexit",
		"park":   "",
	} {
		trace := runValid(t, lab.Spec{Program: unwinder, Interrupt: interrupt, Stacks: true})
		var got []string
		for _, e := range eventsOf(trace, tracer.Defer, tracer.Recover) {
			if e.Run == 0 {
				got = append(got, fmt.Sprintf("%s:%s@%d:%s", e.Kind, e.Text, e.Count, e.State))
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s:\n got %s\nwant %s", interrupt, got, want)
		}
		if crash := eventsOf(trace, tracer.Crash)[0]; !slices.Contains(crash.Frames(), tracer.Frame{Func: "Workflow", Line: markedLine(unwinder)}) {
			t.Errorf("%s crashed in %v", interrupt, crash.Frames())
		}
		plain := runValid(t, lab.Spec{Program: unwinder, Interrupt: interrupt})
		for _, e := range plain.All() {
			if e.Inside != nil || e.Kind == tracer.Defer || e.Kind == tracer.Recover || e.Kind == tracer.Source {
				t.Errorf("a plain run has %+v", e)
			}
		}
		if plain.Summary != trace.Summary {
			t.Errorf("stacks changed %+v to %+v", plain.Summary, trace.Summary)
		}
	}
}

func TestFramesLeadIntoTheEngine(t *testing.T) {
	t.Parallel()
	trace := runValid(t, lab.Spec{Program: unwinder, Stacks: true}, "run", "run")
	sources := map[string]string{}
	for _, e := range eventsOf(trace, tracer.Source) {
		if onDisk, _ := os.ReadFile(filepath.Join(moduleDir, e.Text)); e.Value != string(onDisk) || sources[e.Text] != "" {
			t.Errorf("%s is not the engine's file, once", e.Text)
		}
		sources[e.Text] = e.Value
	}
	for kind, want := range map[tracer.Kind]string{tracer.Parked: "<-", tracer.MemoMiss: "observe(", tracer.Enter: "entered"} {
		top := eventsOf(trace, kind)[0].Frames()[0]
		if line := strings.Split(sources[top.File], "\n")[top.Line-1]; !strings.Contains(line, want) {
			t.Errorf("%s was made by %+v: %s", kind, top, line)
		}
	}
}
