// Package walk goes through a lesson, with no user interface. It decides which run
// and event a beat shows, what its text says, and whether a prediction was right.
// The lesson screen, the presenter, plain mode and the exports all use it.
//
//	w := walk.New(lesson)
//	for more := true; more; more = w.Go(w.Index() + 1) {
//		show(w.Run(ctx, runs.Timeline).Narration())
//	}
//
// A caller that must not block runs [Walk.Missing] itself, and calls [Walk.Record].
package walk

import (
	"context"
	"errors"
	"path"
	"slices"
	"sync"

	"reentry/lessons"
	"reentry/sim/lab"
	"reentry/tracer"
	"reentry/tui/internal/flow/runner"
	"reentry/tui/internal/view/timeline"
)

// None is the index of no option.
const None = -1

// A Walk is a place in a lesson, the guesses made on the way, and the runs seen
// so far. Only [Walk.Run] blocks.
type Walk struct {
	lesson  *lessons.Lesson
	index   int
	guesses map[string]int    // by Prediction.ID
	results map[string]result // by Scenario.Key

	interrupt string            // in place of the lesson's own
	flipped   bool              // the beat's run is shown with lines if it has none, or the reverse
	live      *lessons.Scenario // the beat's run, as the learner's actions changed it
}

type result struct {
	timeline *timeline.Timeline
	err      error
}

func (r result) trace() *tracer.Trace {
	if r.timeline == nil {
		return nil
	}
	return r.timeline.Trace()
}

// New returns a walk at a lesson's first beat.
func New(lesson *lessons.Lesson) *Walk {
	return &Walk{lesson: lesson, guesses: map[string]int{}, results: map[string]result{}}
}

// Lesson returns the lesson that is being walked.
func (w *Walk) Lesson() *lessons.Lesson { return w.lesson }

// Index returns the index of the current beat.
func (w *Walk) Index() int { return w.index }

// Beat returns the current beat.
func (w *Walk) Beat() lessons.Beat { return w.lesson.Beats[w.index] }

// Go goes to a beat, if the lesson has it, and drops the learner's own actions.
func (w *Walk) Go(index int) bool {
	if index < 0 || index >= len(w.lesson.Beats) {
		return false
	}
	w.index, w.live, w.flipped = index, nil, w.flipped && index == w.index
	return true
}

// Reload continues in an edited lesson, from the same beat or the nearest.
func (w *Walk) Reload(lesson *lessons.Lesson) {
	index := lesson.Locate(w.Beat().ID, w.index)
	w.lesson = lesson
	w.Go(index)
}

// Guess stores the option chosen for a prediction. [None] takes a guess back.
func (w *Walk) Guess(p *lessons.Prediction, option int) { w.guesses[p.ID] = option }

// Scenario returns the run to show: the beat's own, unless the learner has
// chosen another interrupt, switched its lines or acted on it.
func (w *Walk) Scenario() lessons.Scenario {
	s := Interrupted(w.Beat().Scenario, w.interrupt)
	if w.live != nil {
		s = *w.live
	}
	s.Lines = w.Beat().Scenario.Lines != w.flipped
	return s
}

// Missing returns the scenarios that the page needs and that have not been run.
func (w *Walk) Missing() []lessons.Scenario {
	needed := []lessons.Scenario{w.Scenario()}
	if w.changed() {
		needed = append(needed, w.Beat().Scenario)
	}
	return slices.DeleteFunc(needed, w.recorded)
}

// Ahead returns the run that answers this beat's question, or else the next
// scenario in the lesson, if it has not been run. The caller can start it early.
func (w *Walk) Ahead() (lessons.Scenario, bool) {
	for i, beat := range w.lesson.Beats[w.index+1:] {
		s, differs := Interrupted(beat.Scenario, w.interrupt), beat.Scenario.Name != w.Beat().Scenario.Name
		if answers := i == 0 && beat.Reveal != nil; differs || answers && !w.recorded(s) {
			return s, !w.recorded(s)
		}
	}
	return lessons.Scenario{}, false
}

// TraceOf returns a beat's own run, or nil if that has not been recorded.
func (w *Walk) TraceOf(beat int) *tracer.Trace {
	if beat >= len(w.lesson.Beats) {
		return nil
	}
	return w.results[w.lesson.Beats[beat].Scenario.Key()].trace()
}

// Failed reports whether a beat's own run was tried, and could not be made.
func (w *Walk) Failed(beat int) bool {
	return beat < len(w.lesson.Beats) && w.results[w.lesson.Beats[beat].Scenario.Key()].err != nil
}

// Record stores the result of running a scenario.
func (w *Walk) Record(s lessons.Scenario, t *timeline.Timeline, err error) {
	w.results[s.Key()] = result{t.ForLesson(w.lesson.Untaught), err}
}

// Run makes the runs that the page needs, and returns the page.
func (w *Walk) Run(ctx context.Context, run func(context.Context, lessons.Scenario) (*timeline.Timeline, error)) Page {
	w.Retry()
	for _, s := range w.Missing() {
		t, err := run(ctx, s)
		w.Record(s, t, err)
	}
	return w.Page()
}

// Retry forgets that the current scenario could not be run, so that it is
// missing again.
func (w *Walk) Retry() {
	if key := w.Scenario().Key(); w.results[key].err != nil {
		delete(w.results, key)
	}
}

func (w *Walk) recorded(s lessons.Scenario) bool {
	_, known := w.results[s.Key()]
	return known
}

// Traces returns the recorded runs of the program shown.
func (w *Walk) Traces() []*tracer.Trace {
	var traces []*tracer.Trace
	for i, beat := range w.lesson.Beats {
		t := w.TraceOf(i)
		if t != nil && beat.Scenario.Program == w.Scenario().Program && !slices.Contains(traces, t) {
			traces = append(traces, t)
		}
	}
	return traces
}

// Interrupts returns the interrupts that a scenario can run under, and the one that
// it uses. A plain program has none.
func Interrupts(s lessons.Scenario) (names []string, current string) {
	names, _ = lab.Spec{Program: s.Program, Runtime: s.Runtime}.Interrupts() // a program that does not compile has none
	switch {
	case len(names) == 0:
		return nil, ""
	case s.Interrupt == "":
		return names, names[0]
	case !slices.Contains(names, s.Interrupt):
		return append(slices.Clip(names), s.Interrupt), s.Interrupt
	}
	return names, s.Interrupt
}

// Interrupt runs this beat and the others under another interrupt, wherever
// their program allows it. The beat's own interrupt, or "", undoes that.
func (w *Walk) Interrupt(name string) {
	if _, own := Interrupts(w.Beat().Scenario); name == own {
		name = ""
	}
	w.interrupt, w.live = name, nil
}

// Interrupted returns a scenario under another interrupt, if its program allows that one.
func Interrupted(s lessons.Scenario, interrupt string) lessons.Scenario {
	if interrupt == "" {
		return s
	}
	if names, own := Interrupts(s); interrupt != own && slices.Contains(names, interrupt) {
		s.Interrupt = interrupt
	}
	return s
}

// SwitchLines shows the run with lines in place of the one without, or the
// reverse, until the walk leaves this beat.
func (w *Walk) SwitchLines() { w.flipped = !w.flipped }

// An Action is something that the learner does to the workflow.
type Action struct {
	Text    string // as [lab.ParseAction] reads it
	Restart bool   // it begins a new execution, with the newest code and an empty memo
}

// On returns a scenario with the action added.
func (a Action) On(s lessons.Scenario) lessons.Scenario {
	if a.Restart {
		s.Program, s.Actions = s.Newest(), nil
	}
	s.Actions = append(slices.Clip(s.Actions), lessons.Action{Text: a.Text})
	return s
}

// Act shows the run with one more action, until the walk leaves this beat.
func (w *Walk) Act(a Action) { w.live = new(a.On(w.Scenario())) }

// Editable returns the scenario whose program a learner would change, which is
// the last to be deployed, and a function that puts their version in its place.
func Editable(s lessons.Scenario) (original lessons.Scenario, with func(lessons.Program) lessons.Scenario) {
	original, deploy := s, -1
	for i, action := range s.Actions {
		if action.Deploy != nil {
			original.Program, deploy = *action.Deploy, i
			original.Name = path.Join(original.Name, "deployed")
		}
	}
	return original, func(p lessons.Program) lessons.Scenario {
		if p.Source == original.Program.Source {
			p = original.Program // which may be compiled in, and then runs at once
		}
		own := s
		if own.Actions = slices.Clone(s.Actions); deploy >= 0 {
			own.Actions[deploy].Deploy = &p
		} else {
			own.Program = p
		}
		return own
	}
}

// changed reports whether the run shown is not the one that the beat describes.
func (w *Walk) changed() bool { return w.Scenario().Key() != w.Beat().Scenario.Key() }

// onlySwitched reports whether the run shown differs from the beat's in its lines alone.
func (w *Walk) onlySwitched() bool {
	s := w.Scenario()
	s.Lines = !s.Lines
	return s.Key() == w.Beat().Scenario.Key()
}

// NoJavaScript is the message for when [Walk.OnBothRuntimes] finds none.
const NoJavaScript = "This lesson has no JavaScript that runs on both goja and Node."

// OnBothRuntimes returns one JavaScript scenario twice, for goja and for Node.
// It is the scenario shown, its twin, or else the first in the lesson.
func (w *Walk) OnBothRuntimes() (onGoja, inNode lessons.Scenario, ok bool) {
	shown := w.Scenario()
	nearest := []lessons.Scenario{shown}
	for _, s := range w.lesson.Scenarios {
		if s.Name == shown.Twin {
			nearest = append(nearest, s)
		}
	}
	for _, s := range append(nearest, w.lesson.Scenarios...) {
		if lab.Language(s.Program.File) == "js" && s.Package == "" && !lab.IsEngine(s.Program) {
			s.Lines = false // watching variables would change what is compared
			onGoja, inNode = s, s
			onGoja.Runtime, inNode.Runtime = lab.Goja, lab.Node
			return onGoja, inNode, true
		}
	}
	return onGoja, inNode, false
}

// Runs runs a lesson's scenarios. A scenario that only adds actions to an earlier
// one continues in the same session, so the trace grows and its earlier events
// do not change. It is safe for concurrent use.
type Runs struct {
	runner     runner.Runner
	executions sync.Map // of *execution, by the Key of a scenario without its actions
}

// An execution is the session of one workflow, and the actions done in it.
type execution struct {
	mu      sync.Mutex
	session *lab.Session
	done    lessons.Scenario
}

// NewRuns returns a Runs, which must be closed.
func NewRuns(r runner.Runner) *Runs { return &Runs{runner: r} }

// Timeline executes a scenario. A scenario with no actions is only built.
func (r *Runs) Timeline(ctx context.Context, s lessons.Scenario) (*timeline.Timeline, error) {
	actions, err := runner.Actions(s.Actions)
	if err != nil {
		return nil, err
	}
	bare := s
	bare.Actions = nil
	stored, _ := r.executions.LoadOrStore(bare.Key(), &execution{})
	e := stored.(*execution)
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.session == nil || !s.Continues(e.done) {
		if err := e.close(); err != nil {
			return nil, err
		}
		if e.session, err = r.runner.Open(ctx, s); err != nil {
			return nil, err
		}
	}
	for _, action := range actions[len(e.done.Actions):] {
		if err := e.session.Do(ctx, action); err != nil {
			return nil, errors.Join(err, e.close())
		}
	}
	e.done = s
	return timeline.New(e.session.Trace()), nil
}

// Close ends every session. It waits for runs that are in progress, so cancel
// those first.
func (r *Runs) Close() (err error) {
	for _, stored := range r.executions.Range {
		e := stored.(*execution)
		e.mu.Lock()
		err = errors.Join(err, e.close())
		e.mu.Unlock()
	}
	return err
}

func (e *execution) close() (err error) {
	if e.session != nil {
		err = e.session.Close()
	}
	e.session, e.done = nil, lessons.Scenario{}
	return err
}

// Timelines adapts a runner that makes each run from its start, for [Walk.Run].
func Timelines(run lessons.Runner) func(context.Context, lessons.Scenario) (*timeline.Timeline, error) {
	return func(ctx context.Context, s lessons.Scenario) (*timeline.Timeline, error) {
		t, err := run(ctx, s)
		if err != nil {
			return nil, err
		}
		return timeline.New(t), nil
	}
}
