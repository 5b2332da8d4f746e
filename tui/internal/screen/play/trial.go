package play

import (
	"context"
	"path/filepath"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"reentry/lessons"
	"reentry/sim/lab"
	"reentry/tracer"
	"reentry/tui/internal/flow/practice"
	"reentry/tui/internal/flow/runner"
	"reentry/tui/internal/flow/walk"
	"reentry/tui/internal/screen"
	"reentry/tui/internal/screen/live"
	"reentry/tui/internal/view/timeline"
)

// A setting returns the scenario in which the learner's file is run.
type setting func(lessons.Program) lessons.Scenario

// An attempt is one version of the file, run in one way.
type attempt struct {
	program  lessons.Program
	scenario lessons.Scenario
	timeline *timeline.Timeline // nil until it has run
	verdict  lessons.Verdict    // zero unless it is an exercise's own run
}

// A trial builds and runs the learner's file in the background, and holds on to
// the last trace that came of it.
type trial struct {
	work     *screen.Work
	runner   runner.Runner
	setting  setting
	exercise *practice.Exercise // nil unless the file is an answer

	// The learner's changes to the setting, which outlast a save.
	interrupt string
	function  string
	acts      []live.ActionMsg
	flipped   bool // it has lines if the setting has none, or the reverse

	early bool // see walk.Visit

	// Those of the newest version. To find them, its imports are read.
	interrupts []string
	inForce    string

	asked  attempt // the newest
	shown  attempt // the newest that gave a trace
	err    error   // why the last to end gave none
	failed string  // the source of which err tells

	runs     *walk.Runs
	building screen.Task[struct{}]
	tracing  screen.Task[attempt]
	settling screen.Task[attempt] // an answer's other runs, while its first is on show
	pulse    screen.Task[struct{}]
	began    time.Time
	pulses   int
}

func (t *trial) start(path, source string) tea.Cmd {
	t.asked.program = runner.Answer(lab.Program{File: filepath.Base(path), Source: source, Path: path})
	return t.restart()
}

// restart runs the newest version with an empty memo.
func (t *trial) restart() tea.Cmd {
	t.close()
	t.runs = walk.NewRuns(t.runner)
	t.ask()
	runs, unrun := t.runs, t.asked.scenario
	unrun.Actions = nil
	return tea.Batch(t.beat(), t.building.Start(t.work, func(ctx context.Context) (struct{}, error) {
		_, err := runs.Timeline(ctx, unrun)
		return struct{}{}, err
	}))
}

// act does one more thing to the workflow, so that its trace grows.
func (t *trial) act(action live.ActionMsg) tea.Cmd {
	if action.Afresh {
		t.acts = []live.ActionMsg{action}
		return t.restart()
	}
	t.acts = append(t.acts, action)
	t.ask()
	return tea.Batch(t.beat(), t.trace())
}

// scenario returns the setting of the newest version, with the function that was chosen.
func (t *trial) scenario() lessons.Scenario {
	s := t.setting(t.asked.program)
	s.Function = t.function
	return s
}

func (t *trial) ask() {
	s := t.scenario()
	if t.interrupts, t.inForce = walk.Interrupts(s); t.interrupt != t.inForce && slices.Contains(t.interrupts, t.interrupt) {
		s.Interrupt, t.inForce = t.interrupt, t.interrupt
	}
	s.Lines = s.Lines != t.flipped
	for _, action := range t.acts {
		s = walk.Acted(s, action.Text, action.Afresh)
	}
	t.asked.scenario, t.began, t.pulses = s, time.Now(), 0
}

func (t *trial) trace() tea.Cmd {
	t.settling.Cancel()
	runs, a, exercise := t.runs, t.asked, t.exercise
	judged := exercise != nil && a.scenario.Key() == t.setting(a.program).Key()
	run := func(ctx context.Context, s lessons.Scenario) (*tracer.Trace, error) {
		line, err := runs.Timeline(ctx, s)
		if err != nil {
			return nil, err
		}
		return line.Recorded(), nil
	}
	return t.tracing.Start(t.work, func(ctx context.Context) (_ attempt, err error) {
		if !judged {
			a.timeline, err = runs.Timeline(ctx, a.scenario)
		} else if a.verdict, err = exercise.Submit(ctx, a.program, run); err == nil {
			a.timeline = timeline.New(a.verdict.Trace)
		}
		return a, err
	})
}

// settle judges the answer on show by the rest of its runs, if it has any to come.
func (t *trial) settle() tea.Cmd {
	a, exercise := t.shown, t.exercise
	if t.err != nil || !a.verdict.Pending {
		return nil
	}
	return t.settling.Start(t.work, func(ctx context.Context) (_ attempt, err error) {
		if a.verdict, err = exercise.Settle(ctx, a.verdict, a.program); a.verdict.Case != "" {
			a.scenario, a.program, a.timeline = a.verdict.Scenario, a.verdict.Scenario.Newest(), timeline.New(a.verdict.Trace)
		}
		return a, err
	})
}

// beat has the screen drawn again shortly, to show that the work goes on.
func (t *trial) beat() tea.Cmd {
	return t.pulse.Start(t.work, func(ctx context.Context) (struct{}, error) {
		select {
		case <-time.After(time.Second / 4):
		case <-ctx.Done():
		}
		return struct{}{}, nil
	})
}

// update takes the trial's own messages, and reports whether one ended it.
func (t *trial) update(msg tea.Msg) (cmd tea.Cmd, ended bool) {
	if _, ok := t.pulse.Finished(msg); ok {
		t.pulses++
		return t.beat(), false
	}
	if built, ok := t.building.Finished(msg); ok {
		if built.Err == nil {
			return t.trace(), false
		}
		t.err = built.Err
	} else if traced, ok := t.tracing.Finished(msg); !ok {
		return nil, false
	} else if t.err = traced.Err; t.err == nil {
		t.shown = traced.Value
		t.shown.timeline = t.shown.timeline.ForLearner(t.early)
	}
	t.failed = t.asked.program.Source
	t.pulse.Cancel()
	return nil, true
}

func (t *trial) running() bool { return t.building.Running() || t.tracing.Running() }

// stale reports whether the trace on show is not that of the newest version.
func (t *trial) stale() bool { return t.err != nil && t.shown.timeline != nil }

func (t *trial) close() {
	t.building.Cancel()
	t.tracing.Cancel()
	t.settling.Cancel()
	t.pulse.Cancel()
	if runs := t.runs; runs != nil {
		t.work.Go(func() { _ = runs.Close() }) // at worst a scratch folder stays
	}
}
