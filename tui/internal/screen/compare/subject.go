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
	"reentry/tui/internal/flow/runner"
	"reentry/tui/internal/flow/walk"
	"reentry/tui/internal/screen"
	"reentry/tui/internal/view/timeline"
)

// The keys that open a [Menu] and a [Matrix].
var (
	Key       = screen.Bind("c", "compare two runs", "c")
	MatrixKey = screen.Bind("m", "matrix of interrupts", "m")
)

// A Run is one way to run a workflow.
type Run struct {
	Label string
	Trace func(context.Context) (*tracer.Trace, error)
}

// A Subject is a workflow and the ways to run it.
type Subject struct {
	Title   string
	Runs    []Run // at least one
	Engines bool  // the runs differ in their engine, whose source then matters most
	Current int   // the one on the screen beneath
}

// Interrupts returns the subject that runs a scenario under each of its interrupts.
func Interrupts(title string, s lessons.Scenario, run lessons.Runner) Subject {
	names, current := walk.Interrupts(s)
	if len(names) == 0 {
		return Subject{Title: title, Runs: []Run{runOf(language(s), s, run)}}
	}
	subject := Subject{Title: title, Current: slices.Index(names, current), Engines: lab.IsEngine(runner.Program(s.Program))}
	for _, name := range names {
		s.Interrupt = name
		subject.Runs = append(subject.Runs, runOf(name, s, run))
	}
	return subject
}

// Twin adds the same workflow in the other language, or on another engine.
func (s *Subject) Twin(twin lessons.Scenario, run lessons.Runner) {
	s.Runs = append(s.Runs, runOf(language(twin), twin, run))
}

// Runtimes returns the screen that compares a run on goja with the same run in Node.
func Runtimes(work *screen.Work, title string, onGoja, inNode lessons.Scenario, run lessons.Runner) *Pair {
	return newPair(work, Subject{Title: title, Runs: []Run{runOf("goja", onGoja, run), runOf("Node", inNode, run)}}, 0, 1)
}

func runOf(label string, s lessons.Scenario, run lessons.Runner) Run {
	s.Lines = false // watching variables would change what is compared
	return Run{label, func(ctx context.Context) (*tracer.Trace, error) { return run(ctx, s) }}
}

func language(s lessons.Scenario) string {
	switch {
	case s.Runtime == lab.Node:
		return cmp.Or(s.Package, "Node")
	case lab.Language(s.Program.File) == "js":
		return "JavaScript"
	}
	return "Go"
}

func (r Run) timeline(ctx context.Context) (*timeline.Timeline, error) {
	t, err := r.Trace(ctx)
	if err != nil {
		return nil, err
	}
	return timeline.New(t), nil
}

// Menu asks which run to compare with the current one, and opens the pair.
func Menu(work *screen.Work, s Subject) screen.Screen {
	if len(s.Runs) < 2 {
		return screen.Notice("Compare", "Nothing interrupts this program and it has no version in another language, so there is no other run to compare it with.")
	}
	var items []screen.Item
	for i, other := range s.Runs {
		if i != s.Current {
			items = append(items, screen.Item{Label: other.Label, Open: func() screen.Screen { return newPair(work, s, s.Current, i) }})
		}
	}
	items = append(items, screen.Item{Label: "all of them", Detail: "in a matrix", Open: func() screen.Screen { return NewMatrix(work, s) }})
	return screen.NewMenu("Compare "+s.Runs[s.Current].Label+" with", items)
}
