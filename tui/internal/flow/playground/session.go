// Package playground runs a learner's file, judges it if it answers an exercise,
// and reports the result. It has no user interface and no editor.
//
//	s := playground.Exercise(desk, e)
//	s.Load(path, source)
//	s.Record(s.Run(runs)(ctx))
//	if job := s.Settle(); job != nil {
//		s.Record(job(ctx))
//	}
//	show(s.Shown.Timeline, s.Report(source))
package playground

import (
	"context"
	"path/filepath"
	"slices"

	"reentry/lessons"
	"reentry/lessons/workspace"
	"reentry/sim/verify"
	"reentry/tracer"
	"reentry/tui/internal/flow/faults"
	"reentry/tui/internal/flow/practice"
	"reentry/tui/internal/flow/runner"
	"reentry/tui/internal/flow/walk"
	"reentry/tui/internal/view/pane"
	"reentry/tui/internal/view/timeline"
)

// A Session is a learner's work on one file. It is not safe for concurrent use:
// slow work is returned as a [Job], and the caller decides where to run it.
type Session struct {
	Title      string
	Suggestion string             // what the lesson said to try, in Markdown
	Exercise   *practice.Exercise // has the task, hints and solution; nil unless the file is an answer
	File       *workspace.File    // nil for a user's own file, which has no starter

	// The learner's changes to the scenario. They apply from the next [Session.Run].
	Interrupt string
	Function  string
	Actions   []walk.Action
	FlipLines bool // record lines if the scenario does not, or the reverse

	Latest Execution // the one that was last asked for; it has no results
	Shown  Execution // the last one that produced a trace
	Err    error     // why the last job produced no trace

	// The interrupts that Latest allows, and the one that it uses. They are kept
	// because finding them reads the file's imports.
	Interrupts []string
	InForce    string

	runner     runner.Runner
	scenario   func(lessons.Program) lessons.Scenario
	early      bool   // see [walk.Visit]
	needsMocks bool   // the last job failed for lack of a key or a service
	failed     string // the source that Err is about
}

// An Execution is one version of the file, executed in one scenario.
type Execution struct {
	Program  lessons.Program
	Scenario lessons.Scenario
	Timeline *timeline.Timeline
	Verdict  lessons.Verdict // zero unless the scenario is the exercise's own
}

// A Job may run on any goroutine. Pass its result to [Session.Record].
type Job func(context.Context) (Execution, error)

// New returns a session for a user's own file.
func New(r runner.Runner) *Session {
	title := "Playground"
	if r.Mocked {
		title = "Playground, with mocks"
	}
	return &Session{Title: title, Function: r.Function, runner: r, scenario: func(p lessons.Program) lessons.Scenario {
		return lessons.Scenario{Program: p, Runtime: r.Runtime, Actions: []lessons.Action{{Text: "run"}}}
	}}
}

// Copy returns a session for the learner's copy of a lesson's code.
func Copy(d practice.Desk, v walk.Visit) *Session {
	s := New(d.Runner)
	original, scenario := walk.Editable(v.Scenario)
	s.Title, s.Suggestion, s.File = "Playground: "+v.Scenario.Name, v.Suggestion, new(d.Workspace.Playground(original))
	s.scenario, s.early = scenario, v.Early
	return s
}

// Exercise returns a session for the learner's answer to one version of an exercise.
func Exercise(d practice.Desk, e *lessons.Exercise) *Session {
	s, opened := New(d.Runner), d.Open(e)
	s.Title, s.Exercise, s.File, s.scenario = "Exercise: "+e.Title, opened, &opened.File, e.Scenario
	return s
}

// Load sets the version of the file to run. An exercise is judged by its own
// scenario, so there it also drops the learner's changes.
func (s *Session) Load(path, source string) {
	s.Latest.Program = lessons.Program{File: filepath.Base(path), Source: source, Path: path}
	if s.Exercise != nil {
		s.Interrupt, s.Actions, s.FlipLines = "", nil, false
	}
}

// Reset restores the starter, and returns the path of a copy of the learner's version, if any.
func (s *Session) Reset() (kept string, err error) {
	if kept, err = s.File.Reset(); err == nil {
		s.Interrupt, s.Actions = "", nil
	}
	return kept, err
}

func (s *Session) unchanged() lessons.Scenario {
	scenario := s.scenario(s.Latest.Program)
	scenario.Function = s.Function
	return scenario
}

// VerifyOptions returns the options that verify the loaded version.
func (s *Session) VerifyOptions() verify.Options { return faults.Options(s.runner, s.unchanged()) }

// Run returns the job that executes the loaded version. With new runs it starts from
// an empty memo. With the previous runs it performs only the actions added since.
func (s *Session) Run(runs *walk.Runs) Job {
	scenario := s.unchanged()
	if s.Interrupts, s.InForce = walk.Interrupts(scenario); s.Interrupt != s.InForce && slices.Contains(s.Interrupts, s.Interrupt) {
		scenario.Interrupt, s.InForce = s.Interrupt, s.Interrupt
	}
	scenario.Lines = scenario.Lines != s.FlipLines
	for _, action := range s.Actions {
		scenario = action.On(scenario)
	}
	s.Latest.Scenario = scenario
	e, exercise, early := s.Latest, s.Exercise, s.early
	judged := exercise != nil && scenario.Key() == s.scenario(e.Program).Key()
	trace := func(ctx context.Context, scenario lessons.Scenario) (*tracer.Trace, error) {
		t, err := runs.Timeline(ctx, scenario)
		if err != nil {
			return nil, err
		}
		e.Timeline = t.ForLearner(early)
		return t.Recorded(), nil
	}
	return func(ctx context.Context) (_ Execution, err error) {
		if judged {
			e.Verdict, err = exercise.Submit(ctx, e.Program, trace)
		} else {
			_, err = trace(ctx, scenario)
		}
		return e, err
	}
}

// Settle returns the job that tries an answer's other cases, or nil if the verdict is final.
func (s *Session) Settle() Job {
	e, exercise, early := s.Shown, s.Exercise, s.early
	if s.Err != nil || !e.Verdict.Pending {
		return nil
	}
	return func(ctx context.Context) (_ Execution, err error) {
		if e.Verdict, err = exercise.Settle(ctx, e.Verdict, e.Program); e.Verdict.Case != "" {
			e.Scenario, e.Program, e.Timeline = e.Verdict.Scenario, e.Verdict.Scenario.Newest(), timeline.New(e.Verdict.Trace).ForLearner(early)
		}
		return e, err
	}
}

// Record takes the result of a job. After an error, the previous trace stays.
func (s *Session) Record(e Execution, err error) {
	var t *tracer.Trace
	if s.Err, s.failed = err, s.Latest.Program.Source; err == nil {
		s.Shown = e
	}
	if e.Timeline != nil {
		t = e.Timeline.Recorded()
	}
	s.needsMocks = s.runner.NeedsMocks(s.Latest.Program, t, err)
}

// Stale reports whether the trace shown is from an older version of the file.
func (s *Session) Stale() bool { return s.Err != nil && s.Shown.Timeline != nil }

// Passes reports whether the loaded version passed the exercise.
func (s *Session) Passes() bool { return s.Err == nil && s.Shown.Verdict.Passes() }

// InProgram reports whether an event is in the learner's code, and not in code that ran before a deploy.
func (e Execution) InProgram(event int) bool {
	if e.Timeline == nil {
		return false
	}
	_, source := e.Timeline.At(event).Source()
	return source == e.Program.Source
}

// Panes returns the panes to show beside the editor. The editor and the report replace the code and the warnings.
func (s *Session) Panes(set *pane.Set) []pane.Name {
	names := set.Defaults()
	if s.Exercise != nil && len(s.Exercise.Panes) > 0 {
		names = slices.Clone(s.Exercise.Panes)
	}
	return slices.DeleteFunc(names, func(name pane.Name) bool { return name == pane.Code || name == pane.Warnings })
}
