// Package compare shows runs of one workflow side by side: two that step
// together, or all of them in a matrix. Every run is made when its screen opens.
package compare

import (
	"cmp"
	"context"
	"slices"

	"reentry/lessons"
	"reentry/sim/lab"
	"reentry/tracer"
	"reentry/tui/internal/flow/walk"
	"reentry/tui/internal/screen"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
	"reentry/tui/internal/view/timeline"
)

// The keys that open a [Subject.Menu] and a [Subject.Matrix].
var (
	Key       = screen.Bind("c", "compare two runs", "c")
	MatrixKey = screen.Bind("m", "matrix of interrupts", "m")
)

// A run is one way to run a workflow.
type run struct {
	label    string
	scenario lessons.Scenario
}

// A Subject is a workflow and the ways to run it.
type Subject struct {
	work    *screen.Work
	runner  lessons.Runner
	title   string
	runs    []run // at least one
	engines bool  // the runs differ in their engine, whose source then matters most
	current int   // the one on the screen beneath
}

// Interrupts returns the subject that runs a scenario under each of its interrupts.
func Interrupts(work *screen.Work, title string, s lessons.Scenario, r lessons.Runner) Subject {
	subject := Subject{work: work, runner: r, title: title}
	names, current := walk.Interrupts(s)
	if len(names) == 0 {
		subject.Twin(s)
		return subject
	}
	subject.current, subject.engines = slices.Index(names, current), lab.IsEngine(s.Program)
	for _, s.Interrupt = range names {
		subject.runs = append(subject.runs, run{s.Interrupt, s})
	}
	return subject
}

// Twin adds the same workflow in the other language, or on another engine.
func (s *Subject) Twin(twin lessons.Scenario) { s.runs = append(s.runs, run{language(twin), twin}) }

// Runtimes returns the screen that compares a run on goja with the same run in Node.
func Runtimes(work *screen.Work, title string, onGoja, inNode lessons.Scenario, r lessons.Runner) *Pair {
	return Subject{work: work, runner: r, title: title, runs: []run{{"goja", onGoja}, {"Node", inNode}}}.pair(1)
}

// pair returns the screen for the current run and another.
func (s Subject) pair(other int) *Pair { return &Pair{Subject: s, chosen: [2]int{s.current, other}} }

func language(s lessons.Scenario) string {
	switch {
	case s.Runtime == lab.Node:
		return cmp.Or(s.Package, "Node")
	case lab.Language(s.Program.File) == "js":
		return "JavaScript"
	}
	return "Go"
}

func (s Subject) execute(ctx context.Context, r run) (*timeline.Timeline, error) {
	r.scenario.Lines = false // watching variables would change what is compared
	return walk.Timelines(s.runner)(ctx, r.scenario)
}

// Menu asks which run to compare with the current one, and opens the pair.
func (s Subject) Menu() screen.Screen {
	if len(s.runs) < 2 {
		return screen.Notice("Compare", "Nothing interrupts this program and it has no version in another language, so there is no other run to compare it with.")
	}
	var items []screen.Item
	for i, other := range s.runs {
		if i != s.current {
			items = append(items, screen.Item{Label: other.label, Answer: func() screen.Screen { return s.pair(i) }})
		}
	}
	items = append(items, screen.Item{Label: "all of them", Detail: "in a matrix", Answer: s.Matrix})
	return screen.NewMenu("Compare "+s.runs[s.current].label+" with", items)
}

// outcome returns how a trace ends, in a sign and a word.
func outcome(t theme.Theme, trace *tracer.Trace) string {
	switch trace.Summary.Outcome {
	case tracer.Completed:
		return t.Paint(theme.Good, "✓ completed")
	case tracer.Waiting:
		return t.Paint(theme.Parked, "◷ waiting")
	case "":
		return t.Paint(theme.Warning, "⚠ cut off")
	default:
		return t.Paint(theme.Bad, "✗ "+text.Safe(string(trace.Summary.Outcome)))
	}
}
