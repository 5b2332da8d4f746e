// Package lesson is the screen on which a learner goes through a lesson.
package lesson

import (
	"context"
	"slices"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"reentry/lessons"
	"reentry/lessons/progress"
	"reentry/tui/internal/flow/runner"
	"reentry/tui/internal/flow/walk"
	"reentry/tui/internal/screen"
	"reentry/tui/internal/screen/compare"
	"reentry/tui/internal/screen/live"
	"reentry/tui/internal/screen/stepper"
)

// Env is what a lesson needs of the app around it.
type Env struct {
	Work       *screen.Work
	Runner     runner.Runner
	Progress   *progress.Store
	Playground func(walk.Visit) screen.Screen
	Exercise   func(*lessons.Exercise) screen.Screen
}

// A ReloadMsg says that a pack was saved. If Err is set, the old course stays.
type ReloadMsg struct {
	Course *lessons.Course
	Err    error
}

// A Screen shows one lesson of a course.
type Screen struct {
	env     Env
	course  *lessons.Course
	stage   *Stage
	walk    *walk.Walk
	saving  screen.Task[struct{}]
	unsaved bool  // the last save of progress failed
	broken  error // why the pack, as last saved, does not load
}

// New returns a lesson's screen, at the beat where the learner left it. One that
// was finished starts over.
func New(env Env, course *lessons.Course, lesson *lessons.Lesson) *Screen {
	stage := newStage(env.Work, env.Runner, lesson)
	s := &Screen{env: env, course: course, stage: stage, walk: stage.Walk}
	stage.Narrate = s.narrate
	for _, beat := range lesson.Beats {
		if beat.Ask == nil {
			continue
		}
		if option, ok := env.Progress.Predicted(beat.Ask); ok {
			s.walk.Guess(beat.Ask, option)
		}
	}
	s.walk.Go(walk.Start(env.Progress, lesson))
	return s
}

// Stage returns the stage, for a presenter that shows it in its own way.
func (s *Screen) Stage() *Stage { return s.stage }

// Init implements [screen.Screen].
func (s *Screen) Init() tea.Cmd { return s.visit(s.walk.Index()) }

// Close implements [screen.Closer].
func (s *Screen) Close() { s.stage.Close() }

// Update implements [screen.Screen].
func (s *Screen) Update(c screen.Canvas, msg tea.Msg) screen.Next {
	body, msg := screen.Body(c), screen.Shift(msg, 0, -1)
	if result, ok := s.saving.Finished(msg); ok {
		s.unsaved = result.Err != nil
		return screen.Next{}
	}
	switch msg := msg.(type) {
	case tea.KeyPressMsg:
		return s.press(body, msg)
	case tea.MouseClickMsg:
		if option, ok := s.clicked(body, msg); ok {
			return s.answer(option)
		}
	case stepper.InterruptMsg:
		s.walk.Interrupt(msg.Name)
		return screen.Do(s.stage.Show())
	case live.ActionMsg:
		s.walk.Act(msg.Text, msg.Restart)
		return screen.Do(s.stage.Show())
	case beatMsg:
		return screen.Do(s.visit(int(msg)))
	case LeaveMsg:
		return s.leave(msg)
	case ReloadMsg:
		return screen.Do(s.reload(msg))
	}
	return s.stage.Update(body, msg)
}

func (s *Screen) press(body screen.Canvas, press tea.KeyPressMsg) screen.Next {
	page := s.stage.Page()
	if page.Asking() {
		if option, ok := lessons.OptionNamed(press.Text, len(page.Question.Options)); ok {
			return s.answer(option)
		}
		if key.Matches(press, pickKey) && !s.stage.Stepper.Scrolling() {
			s.pick(page.Question, press)
			return screen.Next{}
		}
	}
	switch {
	case key.Matches(press, nextKey):
		return s.forward(body)
	case key.Matches(press, previousKey) && page.Fit == walk.Live:
		return screen.Do(s.visit(s.walk.Index()))
	case key.Matches(press, previousKey):
		return screen.Do(s.visit(max(s.walk.Index()-1, 0)))
	case key.Matches(press, beatKey):
		return screen.Push(s.beatMenu())
	case key.Matches(press, WhyKey) && s.broken != nil:
		return screen.Push(screen.Notice("Not reloaded", s.broken.Error()))
	case key.Matches(press, retryKey) && page.WhyNotRun() != "":
		s.walk.Retry()
		return screen.Do(s.stage.Show())
	case key.Matches(press, stepper.InterruptKey):
		return screen.Push(stepper.InterruptMenu(walk.Interrupts(page.Scenario)))
	case key.Matches(press, stepper.LinesKey):
		return screen.Do(s.stage.SwitchLines())
	case key.Matches(press, compare.Key):
		return screen.Push(compare.Menu(s.env.Work, s.subject()))
	case key.Matches(press, compare.MatrixKey):
		return screen.Push(compare.NewMatrix(s.env.Work, s.subject()))
	case key.Matches(press, nodeKey):
		return screen.Push(s.besideNode())
	case key.Matches(press, live.Key):
		return s.offerActions()
	case key.Matches(press, PlaygroundKey):
		return screen.Push(s.playground())
	case key.Matches(press, ExerciseKey):
		return screen.Push(Exercises(s.env, s.walk.Lesson()))
	}
	return s.stage.Update(body, press)
}

func (s *Screen) playground() screen.Screen {
	return s.env.Playground(s.walk.Visit(s.course, s.env.Progress))
}

func (s *Screen) forward(body screen.Canvas) screen.Next {
	switch {
	case s.stage.Page().Fit == walk.Live:
		return screen.Do(s.visit(s.walk.Index()))
	case s.stage.Stepper.ReadOn(body):
		return screen.Next{}
	case s.walk.Index() == len(s.walk.Lesson().Beats)-1:
		return screen.Push(s.endMenu())
	}
	return screen.Do(s.visit(s.walk.Index() + 1))
}

// visit shows a beat, and saves that the learner is there.
func (s *Screen) visit(beat int) tea.Cmd {
	s.walk.Go(beat)
	s.env.Progress.Visit(s.walk.Lesson(), s.walk.Index())
	save := s.saving.Start(s.env.Work, func(context.Context) (struct{}, error) { return struct{}{}, s.env.Progress.Save() })
	return tea.Batch(s.stage.Show(), save)
}

func (s *Screen) guess(option int) {
	prediction := s.stage.Page().Question.Prediction
	s.walk.Guess(prediction, option)
	s.env.Progress.Predict(prediction, option)
}

func (s *Screen) answer(option int) screen.Next {
	s.guess(option)
	return screen.Do(s.visit(s.walk.Index() + 1))
}

func (s *Screen) pick(q *walk.Question, press tea.KeyPressMsg) {
	s.guess(screen.Move(press, q.Guess, len(q.Options), 1))
	s.stage.Refresh()
	s.stage.Stepper.ReadToEnd()
}

func (s *Screen) clicked(body screen.Canvas, click tea.MouseClickMsg) (option int, ok bool) {
	line, width, over := s.stage.Stepper.NarrationAt(body, click.X, click.Y)
	if !over || !s.stage.Page().Asking() {
		return 0, false
	}
	return optionAt(body.Theme, s.stage.Page(), width, line)
}

func (s *Screen) subject() compare.Subject {
	scenario := s.stage.Page().Scenario
	subject := compare.Interrupts(s.walk.Lesson().Title, scenario, s.env.Runner.Run)
	if twin, err := s.course.Scenario(scenario.Twin); err == nil {
		subject.Twin(twin, s.env.Runner.Run)
	}
	return subject
}

func (s *Screen) besideNode() screen.Screen {
	onGoja, inNode, ok := s.walk.OnBothRuntimes()
	if !ok {
		return screen.Notice("Node", walk.NoJavaScript)
	}
	return compare.Runtimes(s.env.Work, s.walk.Lesson().Title, onGoja, inNode, s.env.Runner.Run)
}

func (s *Screen) offerActions() screen.Next {
	shown := s.stage.Page().Timeline
	if shown == nil {
		s.stage.Stepper.Remark("There is no run to act on yet.")
		return screen.Next{}
	}
	known := live.Known{Traces: s.walk.Traces()}
	for _, beat := range s.walk.Lesson().Beats {
		known.Actions = slices.Concat(known.Actions, beat.Scenario.Actions)
	}
	return screen.Push(live.Menu(shown.Trace(), known))
}

func (s *Screen) reload(msg ReloadMsg) tea.Cmd {
	if s.broken = msg.Err; msg.Err != nil {
		return nil
	}
	lesson, err := msg.Course.Lesson(s.walk.Lesson().ID)
	if s.broken = err; err != nil {
		return nil
	}
	s.course = msg.Course
	s.walk.Reload(lesson)
	return s.stage.Show()
}
