package lab

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"reentry/sim/internal/observe/census"
	"reentry/tracer"
)

// A crashAnalyzer works out why and where a child died, from the Go runtime's crash report.
type crashAnalyzer struct {
	file     string
	lastRun  int
	runs     map[int]int // by goroutine
	parkedAt map[int]int // by goroutine, the line that its last event gave
	missedAt map[int]int // by goroutine, the line of the last step that it missed
}

func (a *crashAnalyzer) note(e tracer.Event) {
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

// explain returns the child's last event and, for a deadlock, an event for each goroutine that the report
// shows as parked.
func (a *crashAnalyzer) explain(report, exit string, stopReason *tracer.Event) (parked []tracer.Event, last tracer.Event) {
	head, _, _ := strings.Cut(report, "\n\n")
	candidates := a.candidates(report)
	reader := slices.IndexFunc(candidates, func(g tracer.Goroutine) bool { return g.State == "semacquire" && g.Blocked() })

	last = tracer.Event{Kind: tracer.Crash}
	switch {
	case reader >= 0 && (stopReason == nil && strings.Contains(head, "deadlock!") || stopReason != nil && stopReason.Code == tracer.CodeTime):
		candidates = candidates[reader : reader+1]
		last.Code, last.Text = tracer.CodeStdin, fmt.Sprintf("it read standard input at %s, but a workflow has no input to read: pass the data in with --input", a.lines(candidates))
	case stopReason != nil:
		last = *stopReason
		last.Text += a.activity(candidates)
	case report == "" && exit == killed:
		last.Code, last.Text = tracer.CodeKilled, "its process was killed"
	case report == "":
		last.Code, last.Text = tracer.CodeExit, fmt.Sprintf("its process ended with %s before it returned, as os.Exit and log.Fatal make it", exit)
	case strings.Contains(head, "deadlock!"):
		last.Code, last.Text = tracer.CodeDeadlock, head
		if len(candidates) > 0 {
			last.Text = fmt.Sprintf("%s Blocked at %s", head, a.lines(candidates))
		}
		parked = a.parked(candidates)
	case strings.Contains(head, "fatal error: stack overflow"):
		last.Code, last.Text = tracer.CodeStackOverflow, "stack overflow: the recursion never ends"
		if len(candidates) > 0 {
			last.Text = fmt.Sprintf("stack overflow at %s: the recursion never ends", a.lines(candidates[:1]))
		}
	case strings.HasPrefix(head, "panic: "):
		last.Code, last.Text = tracer.CodePanic, head
	default:
		last.Code, last.Text = tracer.CodeFatal, head
	}
	if len(candidates) > 0 {
		g := candidates[0]
		last.Line, last.Goroutine, last.Stack = g.Line(a.file), g.ID, g.Stack
	}
	return parked, last
}

// candidates returns the workflow's goroutines, except those that an interrupt parked at a step. Running
// ones come first, and then those of the latest run.
func (a *crashAnalyzer) candidates(report string) []tracer.Goroutine {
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

func (a *crashAnalyzer) runOf(g tracer.Goroutine) int {
	for _, id := range []int{g.ID, g.Parent} {
		if run, known := a.runs[id]; known {
			return run
		}
	}
	return a.lastRun
}

func (a *crashAnalyzer) lines(goroutines []tracer.Goroutine) string {
	var lines []int
	for _, g := range goroutines {
		if line := g.Line(a.file); !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return census.ListLines(lines)
}

// activity says what a child was doing when a limit ended it.
func (a *crashAnalyzer) activity(candidates []tracer.Goroutine) string {
	const crowd = 500
	switch {
	case len(candidates) == 0:
		return ""
	case len(candidates) > crowd:
		return fmt.Sprintf(", with more than %d goroutines at %s", crowd, a.lines(candidates))
	case candidates[0].Blocked():
		return fmt.Sprintf(", blocked at %s (%s)", a.lines(candidates[:1]), candidates[0].State)
	}
	return fmt.Sprintf(", running %s", a.lines(candidates[:1]))
}

func (a *crashAnalyzer) parked(blocked []tracer.Goroutine) (events []tracer.Event) {
	for _, g := range blocked {
		if line := g.Line(a.file); a.parkedAt[g.ID] != line {
			events = append(events, tracer.Event{
				Kind: tracer.Parked, Run: a.runOf(g), Goroutine: g.ID, State: tracer.State(g.State), Line: line, Stack: g.Stack,
			})
		}
	}
	return events
}
