package lab

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"reentry/sim/internal/observe/census"
	"reentry/tracer"
)

// An autopsy finds why and where a child died, from the runtime's report.
type autopsy struct {
	file     string
	lastRun  int
	runs     map[int]int // by goroutine
	parkedAt map[int]int // by goroutine, the line that its last event gave
	missedAt map[int]int // by goroutine, the line of the last step that it missed
}

func (a *autopsy) note(e tracer.Event) {
	if a.runs == nil {
		a.runs, a.parkedAt, a.missedAt = map[int]int{}, map[int]int{}, map[int]int{}
	}
	switch e.Kind {
	case tracer.Enter:
		a.lastRun, a.runs[e.Goroutine] = e.Run, e.Run
	case tracer.MemoMiss:
		a.runs[e.Goroutine], a.missedAt[e.Goroutine] = e.Run, e.Line
	case tracer.StepRun:
		delete(a.missedAt, e.Goroutine)
	case tracer.Parked:
		a.runs[e.Goroutine], a.parkedAt[e.Goroutine] = e.Run, e.Line
	}
}

// examine returns the event that ends the child's part of the trace and, before
// it, those of the goroutines that a deadlock's report shows to be parked.
func (a *autopsy) examine(report, exit string, verdict *tracer.Event) (parked []tracer.Event, last tracer.Event) {
	head, _, _ := strings.Cut(report, "\n\n")
	suspects := a.suspects(report)
	reader := slices.IndexFunc(suspects, func(g tracer.Goroutine) bool { return g.State == "semacquire" && g.Blocked() })

	last = tracer.Event{Kind: tracer.Crash}
	switch {
	case reader >= 0 && (verdict == nil && strings.Contains(head, "deadlock!") || verdict != nil && verdict.Code == tracer.CodeTime):
		suspects = suspects[reader : reader+1]
		last.Code, last.Text = tracer.CodeStdin, "it read standard input"+a.where(" at", suspects)+", and a workflow has none: nobody is there when it runs again"
	case verdict != nil:
		last = *verdict
		last.Text += a.activity(suspects)
	case report == "" && exit == killed:
		last.Code, last.Text = tracer.CodeKilled, "its process was killed"
	case report == "":
		last.Code, last.Text = tracer.CodeExit, "its process ended with "+exit+" before it returned, as os.Exit and log.Fatal make it"
	case strings.Contains(head, "deadlock!"):
		last.Code, last.Text = tracer.CodeDeadlock, head+a.where(" Blocked at", suspects)
		parked = a.parked(suspects)
	case strings.Contains(head, "fatal error: stack overflow"):
		last.Code, last.Text = tracer.CodeStackOverflow, "stack overflow"+a.where(" at", suspects[:min(1, len(suspects))])+": the calls never end"
	case strings.HasPrefix(head, "panic: "):
		last.Code, last.Text = tracer.CodePanic, head
	default:
		last.Code, last.Text = tracer.CodeFatal, head
	}
	if len(suspects) > 0 {
		g := suspects[0]
		last.Line, last.Goroutine, last.Stack = g.Line(a.file), g.ID, g.Stack
	}
	return parked, last
}

// suspects returns the workflow's goroutines, without those that an interrupt
// left at a step. The busy come first, and then those of the last run.
func (a *autopsy) suspects(report string) []tracer.Goroutine {
	found := slices.DeleteFunc(tracer.ParseStacks(report), func(g tracer.Goroutine) bool {
		line := g.Line(a.file)
		return line == 0 || g.Blocked() && line == a.missedAt[g.ID]
	})
	rank := func(g tracer.Goroutine) int {
		if !g.Blocked() {
			return 0
		}
		return 1 + a.lastRun - a.runOf(g)
	}
	slices.SortStableFunc(found, func(g, h tracer.Goroutine) int { return cmp.Compare(rank(g), rank(h)) })
	return found
}

func (a *autopsy) runOf(g tracer.Goroutine) int {
	for _, id := range []int{g.ID, g.Parent} {
		if run, known := a.runs[id]; known {
			return run
		}
	}
	return a.lastRun
}

func (a *autopsy) where(lead string, goroutines []tracer.Goroutine) string {
	var lines []int
	for _, g := range goroutines {
		if line := g.Line(a.file); !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	if len(lines) == 0 {
		return ""
	}
	return lead + " " + census.ListLines(lines)
}

// activity says what a child was doing when a limit ended it.
func (a *autopsy) activity(suspects []tracer.Goroutine) string {
	const crowd = 500
	switch {
	case len(suspects) == 0:
		return ""
	case len(suspects) > crowd:
		return fmt.Sprintf(", with more than %d goroutines%s", crowd, a.where(" at", suspects))
	case suspects[0].Blocked():
		return fmt.Sprintf(", blocked%s (%s)", a.where(" at", suspects[:1]), suspects[0].State)
	}
	return a.where(", running", suspects[:1])
}

func (a *autopsy) parked(blocked []tracer.Goroutine) (events []tracer.Event) {
	for _, g := range blocked {
		if line := g.Line(a.file); a.parkedAt[g.ID] != line {
			events = append(events, tracer.Event{
				Kind: tracer.Parked, Run: a.runOf(g), Goroutine: g.ID, State: tracer.State(g.State), Line: line, Stack: g.Stack,
			})
		}
	}
	return events
}
