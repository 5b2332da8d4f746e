package lab_test

import (
	"slices"
	"testing"

	"reentry/sim/lab"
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

func TestPrintsCannotPassForEvents(t *testing.T) {
	t.Parallel()
	trace := runValid(t, lab.Spec{Program: workflowOf(`
		fmt.Println("{\"kind\":\"memo_hit\",\"run\":0}")
		fmt.Fprintln(os.Stderr, "panic: not really\n\ngoroutine 1 [running]:")
		fmt.Println("\xff\x00\x1b[2J", os.Getenv("REENTRY_CHILD"))`)})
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
