package lab_test

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"testing"

	"reentry/sim/lab"
	"reentry/sim/testkit/sweep"
	"reentry/tracer"
)

func TestPrintsAreInOrderWithTheirLines(t *testing.T) {
	t.Parallel()
	program := workflowOf(`log.SetFlags(0) // here
		fmt.Println("top")
		fmt.Printf("two\nlines\n")
		log.Print("logged")
		sim.Step(ctx, "a", func() (int, error) { return fmt.Println("inside") })
		fmt.Print("no ")
		fmt.Print("end")`)
	trace := runValid(t, lab.Spec{Program: program})
	const top = `enter "top" "two" "lines" "logged" `
	want := top + `memo_miss:a step_run:a "inside" memo_save:a ` + top + `memo_hit:a "no end" return`
	if got := story(trace, tracer.Enter, tracer.Print, tracer.MemoMiss, tracer.MemoHit, tracer.StepRun, tracer.MemoSave, tracer.Return); got != want {
		t.Errorf(" got %s\nwant %s", got, want)
	}
	var lines []int
	for _, e := range eventsOf(trace, tracer.Print) {
		lines = append(lines, e.Line-markedLine(program))
	}
	if want := []int{1, 2, 2, 3, 4, 1, 2, 2, 3, 5}; !slices.Equal(lines, want) {
		t.Errorf("printed from lines %v, want %v", lines, want)
	}
}

func TestEachWayToPrintHasItsLine(t *testing.T) {
	t.Parallel()
	// Each print is of its own line's number, or 0 if it cannot be known.
	trace := runValid(t, lab.Spec{Program: lab.Program{File: "w.go", Source: `package w
		import ("bufio"; "encoding/json"; f "fmt"; "io"; "os"; "strings"; "sync")
		type own struct{}
		func (own) Println(int) { println(0) }
		func Main() {
			var hook strings.Builder
			f.Fprintln(&hook, 9)
			say, out := f.Println, os.Stderr
			f.Fprint(out, hook.String())
			say(10)
			os.Stdout.WriteString("11\n")
			json.NewEncoder(os.Stdout).Encode(12)
			w := bufio.NewWriter(os.Stdout); io.WriteString(w, "13\n"); w.Flush()
			var all sync.WaitGroup
			for range 20 {
				all.Go(func() { f.Println(16) })
				all.Go(func() { f.Printf("%d\n", 17) })
			}
			all.Wait()
			var deep func(int); deep = func(n int) { if n == 0 { f.Println(20) } else { deep(n-1) } }; deep(999)
			{ f := own{}; f.Println(21) }
			os.Stdout, _ = os.Open(os.DevNull)
			f.Println("lost")
		} // and no newline`}})
	prints := eventsOf(trace, tracer.Print)
	for _, e := range prints {
		if e.Text != strconv.Itoa(e.Line) {
			t.Errorf("%q came from line %d", e.Text, e.Line)
		}
	}
	if len(prints) != 47 {
		t.Errorf("%d prints", len(prints))
	}
}

func TestHooksNeverCostARunOrAColumn(t *testing.T) {
	sweep.Only(t)
	t.Parallel()
	unhookable := fileOf("func both() (*os.File, string) { return os.Stdout, `hi` }\nfunc Main() { fmt.Fprintln(both()) }")
	if got := story(runValid(t, lab.Spec{Program: unhookable}), tracer.Print); got != `"hi"` {
		t.Errorf("got %s", got)
	}
	const line = "func Main() { fmt.Fprint(os.Stdout); fmt.Println(nope) }"
	_, err := sharedLab().Open(t.Context(), lab.Spec{Program: fileOf(line)})
	want := []lab.Problem{{Line: 4, Column: strings.Index(line, "nope") + 1, Text: "undefined: nope"}}
	if got, ok := errors.AsType[*lab.CompileError](err); !ok || !slices.Equal(got.Problems, want) {
		t.Errorf("got %v, want %v", err, want)
	}
}

var forger = shared(`
	fmt.Println("{\"kind\":\"memo_hit\",\"run\":0}")
	fmt.Fprintln(os.Stderr, "panic: not really\n\ngoroutine 1 [running]:")
	fmt.Println("\xff\x00\x1b[2J", os.Getenv("REENTRY_CHILD"))`)

func TestPrintsCannotPassForEvents(t *testing.T) {
	t.Parallel()
	trace := runValid(t, forger(lab.Spec{}))
	want := `"{\"kind\":\"memo_hit\",\"run\":0}" "panic: not really" "" "goroutine 1 [running]:" "\xff\x00\x1b[2J "`
	if got := story(trace, tracer.Print, tracer.MemoHit, tracer.Crash); got != want || trace.Summary.Outcome != tracer.Completed {
		t.Errorf("got %s and %+v", got, trace.Summary)
	}
}

func TestPlainProgram(t *testing.T) {
	t.Parallel()
	program := fileOf("func Main() {\ngo func() { select {} }() // here\nfmt.Println(\"bye\") }")
	trace := runValid(t, lab.Spec{Program: program})
	if got := story(trace, tracer.Enter, tracer.Print, tracer.Return, tracer.Parked, tracer.Warning); got != `enter "bye" return parked warning` ||
		trace.Header.Interrupt != "" || trace.Summary.GoroutinesLeft != 1 || eventsOf(trace, tracer.Parked)[0].Line != markedLine(program) {
		t.Errorf("got %s and %+v", got, trace.Summary)
	}
}
