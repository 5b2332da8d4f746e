// Package lesson is the screen on which a learner goes through a lesson.
package lesson

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"reentry/lessons"
	"reentry/tui/internal/flow/walk"
	"reentry/tui/internal/screen"
	"reentry/tui/internal/screen/compare"
	"reentry/tui/internal/screen/live"
	"reentry/tui/internal/screen/play"
	"reentry/tui/internal/screen/stepper"
	"reentry/tui/internal/view/markdown"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/timeline"
)

// A ReloadMsg says that a pack was saved. If Err is set, the old course stays.
type ReloadMsg struct {
	Course *lessons.Course
	Err    error
}

// A Reloader waits until a pack is saved, and loads it again. An error means that it has stopped watching.
type Reloader func(context.Context) (ReloadMsg, error)

// Watch sends every screen a [ReloadMsg] for each save. A nil Reloader sends none.
func (r Reloader) Watch(work *screen.Work) tea.Cmd {
	if r == nil {
		return nil
	}
	return new(screen.Task).Start(work, func(ctx context.Context) tea.Msg {
		saved, err := r(ctx)
		tell := func() tea.Msg { return saved }
		if err != nil {
			saved.Err = fmt.Errorf("the pack is no longer watched: %w", err)
			return func() tea.Cmd { return tell }
		}
		return func() tea.Cmd { return tea.Batch(tell, r.Watch(work)) }
	})
}

// A Screen shows a walk through one lesson on a stepper, and makes its runs in the
// background. After a change to the Walk, call [Screen.Show].
type Screen struct {
	Walk    *walk.Walk
	Stepper *stepper.Stepper

	// Narrate says how a page's text is shown. It may be replaced.
	Narrate func(walk.Page) stepper.Narration

	env     play.Env
	course  *lessons.Course
	runs    *walk.Runs
	pending map[string]*screen.Task // by Scenario.Key
	page    walk.Page
	passed  int             // the number of the beat that was last shown, from 1
	from    *int            // the event to play from when the page's run arrives
	left    *timeline.State // the position to restore when the run with (or without) lines arrives

	interrupt, ownInterrupt string // the page's and the beat's; finding them compiles the program, which is too slow for each frame

	saving  screen.Task
	unsaved bool  // the last save of progress failed
	broken  error // why the pack, as last saved, does not load
}

// New returns a lesson's screen, at the beat where the learner left it. One that
// was finished starts over.
func New(env play.Env, course *lessons.Course, lesson *lessons.Lesson) *Screen {
	s := &Screen{
		Walk: walk.New(lesson), Stepper: stepper.New(walk.Unrun(lesson.Beats[0].Scenario)),
		env: env, course: course, runs: walk.NewRuns(env.Runner), pending: map[string]*screen.Task{},
	}
	s.Narrate, s.Stepper.Board, s.Stepper.SwitchLines = s.narrate, walk.Board(lesson), s.switchLines
	for _, beat := range lesson.Beats {
		if beat.Ask == nil {
			continue
		}
		if option, ok := env.Progress.Predicted(beat.Ask); ok {
			s.Walk.Guess(beat.Ask, option)
		}
	}
	s.Walk.Go(walk.Start(env.Progress, lesson))
	return s
}

// Init implements [screen.Screen].
func (s *Screen) Init() tea.Cmd { return s.visit(s.Walk.Index()) }

// Close implements [screen.Closer]. It ends the runs, without waiting for them.
func (s *Screen) Close() {
	for _, r := range s.pending {
		r.Cancel()
	}
	s.env.Work.Go(func() { _ = s.runs.Close() }) // at worst a temporary folder stays, and no screen is left to report it
}

// Update implements [screen.Screen].
func (s *Screen) Update(c screen.Canvas, msg tea.Msg) screen.Next {
	body, msg := screen.Body(c), screen.Shift(msg, 0, -1)
	switch msg := msg.(type) {
	case tea.MouseClickMsg:
		if option := s.optionAt(body, msg); option != walk.None {
			return screen.Do(s.answer(option))
		}
	case live.InterruptMsg:
		s.Walk.Interrupt(msg.Name)
		return screen.Do(s.Show())
	case walk.Action:
		s.Walk.Act(msg)
		return screen.Do(s.Show())
	case LeaveMsg:
		return s.leave(msg)
	case ReloadMsg:
		return screen.Do(s.reload(msg))
	}
	return s.Stepper.Update(body, msg)
}

// The keys that the course map shares.
var (
	PlaygroundKey = screen.Bind("p", "playground", "p")
	ExerciseKey   = screen.Bind("x", "exercises", "x")
	WhyKey        = screen.Bind("!", "read the whole warning", "!")
)

var (
	nextKey     = screen.Bind("space", "next beat (enter, pgdn)", "space", "enter", "pgdown")
	previousKey = screen.Bind("bksp", "previous beat (pgup)", "backspace", "pgup")
	pickKey     = screen.Bind("↑/↓", "pick an answer", "up", "down", "k", "j")
)

// AnswerKey returns the letters and digits that answer a page's question, if it asks one.
func AnswerKey(page walk.Page) key.Binding {
	if !page.Asking() {
		return key.Binding{}
	}
	count := len(page.Question.Options)
	return screen.Bind("a-"+lessons.Letter(count-1), "answer", strings.Split("abcdefghi"[:count]+"123456789"[:count], "")...)
}

// Keys implements [screen.Screen].
func (s *Screen) Keys(c screen.Canvas, press tea.KeyPressMsg) []screen.KeyGroup {
	body, page := screen.Body(c), s.page
	groups := []screen.KeyGroup{screen.Group("Lesson",
		screen.On(nextKey, func() screen.Next { return s.turn(body, 1) }),
		screen.On(previousKey, func() screen.Next { return s.turn(body, -1) }),
		screen.On(AnswerKey(page), func() tea.Cmd {
			option, _ := lessons.OptionNamed(press.Text, len(page.Question.Options))
			return s.answer(option)
		}),
		screen.On(screen.Bind("B", "go to any beat", "B", "b"), s.beatMenu),
		screen.On(screen.When(page.Asking() && !s.Stepper.Scrolling(), pickKey), func() { s.pick(page.Question, press) }),
		screen.On(screen.When(page.WhyNotRun() != "", screen.Bind("r", "try the run again", "r")), func() tea.Cmd {
			s.Walk.Retry()
			return s.Show()
		}),
		screen.On(PlaygroundKey, s.Playground),
		screen.On(ExerciseKey, s.Exercises),
		screen.On(screen.When(s.broken != nil, WhyKey), func() screen.Screen { return screen.Notice("Not reloaded", s.broken.Error()) }),
	), screen.Group(screen.More,
		screen.On(live.InterruptKey, func() screen.Screen { return live.InterruptMenu(walk.Interrupts(page.Scenario)) }),
		screen.On(compare.Key, func() screen.Screen { return s.subject().Menu() }),
		screen.On(compare.MatrixKey, func() screen.Screen { return s.subject().Matrix() }),
		screen.On(screen.Bind("C", "compare Node with goja", "C"), s.besideNode),
		screen.On(live.Key, s.actionMenu),
	), s.Stepper.Keys(body, press)}
	taken := AnswerKey(page).Keys() // an open question takes its options' letters
	for i := 1; i < len(groups); i++ {
		groups[i].Bindings = slices.DeleteFunc(groups[i].Bindings, func(b key.Binding) bool { return slices.Contains(taken, b.Help().Key) })
	}
	return groups
}

// Exercises returns the screen for the lesson's exercises.
func (s *Screen) Exercises() screen.Screen { return Exercises(s.env, s.Walk.Lesson()) }

// Playground returns the screen for the learner's copy of this beat's code.
func (s *Screen) Playground() screen.Screen {
	return play.Copy(s.env, s.Walk.Visit(s.course, s.env.Progress))
}

// turn goes forward or back by a beat. From the learner's own run, either way leads back to the lesson's.
func (s *Screen) turn(body screen.Canvas, by int) screen.Next {
	switch {
	case s.page.Fit == walk.Live:
		by = 0
	case by > 0 && s.Stepper.ReadOn(body):
		return screen.Next{}
	case s.Walk.Index()+by == len(s.Walk.Lesson().Beats):
		return screen.Push(s.endMenu())
	}
	return screen.Do(s.visit(max(s.Walk.Index()+by, 0)))
}

// visit shows a beat, and saves that the learner is there.
func (s *Screen) visit(beat int) tea.Cmd {
	s.Walk.Go(beat)
	s.env.Progress.Visit(s.Walk.Lesson(), s.Walk.Index())
	return tea.Batch(s.Show(), s.saving.Start(s.env.Work, func(context.Context) tea.Msg {
		err := s.env.Progress.Save()
		return func() { s.unsaved = err != nil }
	}))
}

func (s *Screen) guess(option int) {
	s.Walk.Guess(s.page.Question.Prediction, option)
	s.env.Progress.Predict(s.page.Question.Prediction, option)
}

func (s *Screen) answer(option int) tea.Cmd {
	s.guess(option)
	return s.visit(s.Walk.Index() + 1)
}

func (s *Screen) pick(q *walk.Question, press tea.KeyPressMsg) {
	s.guess(screen.Move(press, q.Guess, len(q.Options), 1))
	s.Refresh()
	s.Stepper.ReadToEnd()
}

// optionAt returns the option of an open question that is drawn where the mouse is, or [walk.None].
func (s *Screen) optionAt(c screen.Canvas, click tea.MouseClickMsg) int {
	line, width, over := s.Stepper.NarrationAt(c, click.X, click.Y)
	if line -= len(body(c.Theme, s.page, width)); !over || line < 0 {
		return walk.None
	}
	return slices.IndexFunc(options(c.Theme, s.page, width), func(block []string) bool {
		line -= len(block)
		return line < 0
	})
}

func (s *Screen) reload(msg ReloadMsg) tea.Cmd {
	if s.broken = msg.Err; msg.Err != nil {
		return nil
	}
	lesson, err := msg.Course.Lesson(s.Walk.Lesson().ID)
	if s.broken = err; err != nil {
		return nil
	}
	s.course, s.Stepper.Board = msg.Course, walk.Board(lesson)
	s.Walk.Reload(lesson)
	return s.Show()
}

// LeaveMsg is a choice to go to another lesson.
type LeaveMsg struct{ To *lessons.Lesson }

func (s *Screen) beatMenu() screen.Screen {
	var items []screen.Item
	for i, beat := range s.Walk.Lesson().Beats {
		item := screen.Item{Label: beat.Title, Detail: beat.Scenario.Name, Current: i == s.Walk.Index(), Answer: func() tea.Cmd { return s.visit(i) }}
		if beat.Reveal != nil {
			item.Label = "The answer" // its title or its first words would give it away
		} else if words := markdown.Plain(beat.Prose.Fill(nil), 0); item.Label == "" && len(words) > 0 {
			item.Label = words[0]
		}
		items = append(items, item)
	}
	return screen.NewMenu("Go to a beat", items)
}

// endMenu offers what to do after a lesson's last beat.
func (s *Screen) endMenu() screen.Screen {
	lesson := s.Walk.Lesson()
	var items []screen.Item
	ending, next := walk.CoreEnding(s.course, lesson, s.env.Progress), "Next lesson"
	if ending != "" {
		next = "Optional lesson"
	}
	if to := s.course.After(lesson); to != nil {
		items = append(items, screen.Item{Label: next, Detail: to.Title, Answer: LeaveMsg{to}})
	}
	for _, item := range exerciseItems(s.env, lesson) {
		item.Label, item.Detail = "Exercise", item.Label
		items = append(items, item)
	}
	items = append(items,
		screen.Item{Label: "Course map", Answer: func() screen.Next { return screen.Pop(nil) }},
		screen.Item{Label: "Playground", Detail: "change this code and run it", Answer: s.Playground},
		screen.Item{Label: "Start over", Answer: func() tea.Cmd { return s.visit(0) }})

	title := cmp.Or(ending, "End of the lesson")
	if right, marked := s.Walk.Score(); marked > 0 {
		title = fmt.Sprintf("%s: you predicted %d of %d", title, right, marked)
	}
	return screen.NewMenu(title, items)
}

func (s *Screen) leave(msg LeaveMsg) screen.Next {
	// The pack may have been reloaded while the menu was open.
	to, err := s.course.Lesson(msg.To.ID)
	if err != nil {
		s.Stepper.Remark = text.Safe(err.Error())
		return screen.Next{}
	}
	return screen.Replace(New(s.env, s.course, to))
}

// Exercises returns a lesson's only exercise, or else a choice among them.
func Exercises(env play.Env, lesson *lessons.Lesson) screen.Screen {
	switch len(lesson.Exercises) {
	case 0:
		return screen.Notice("Exercises", "This lesson has no exercise. Press p to change its code in the playground.")
	case 1:
		return play.Resume(env, lesson.Exercises[0])
	}
	return screen.NewMenu("Exercises", exerciseItems(env, lesson))
}

func exerciseItems(env play.Env, lesson *lessons.Lesson) []screen.Item {
	var items []screen.Item
	for _, e := range lesson.Exercises {
		item := screen.Item{Label: e.Title, Answer: func() screen.Screen { return play.Resume(env, e) }}
		if env.Progress.Passed(e) {
			item.Label += " ✓"
		}
		items = append(items, item)
	}
	return items
}

func (s *Screen) subject() compare.Subject {
	scenario := s.page.Scenario
	subject := compare.Interrupts(s.env.Work, s.Walk.Lesson().Title, scenario, s.env.Runner.Run)
	if twin, err := s.course.Scenario(scenario.Twin); err == nil {
		subject.Twin(twin)
	}
	return subject
}

func (s *Screen) besideNode() screen.Screen {
	onGoja, inNode, ok := s.Walk.OnBothRuntimes()
	if !ok {
		return screen.Notice("Node", walk.NoJavaScript)
	}
	return compare.Runtimes(s.env.Work, s.Walk.Lesson().Title, onGoja, inNode, s.env.Runner.Run)
}

func (s *Screen) actionMenu() screen.Screen {
	shown := s.page.Timeline
	if shown == nil {
		s.Stepper.Remark = "There is no run to act on yet."
		return nil
	}
	var examples []lessons.Action
	for _, beat := range s.Walk.Lesson().Beats {
		examples = append(examples, beat.Scenario.Actions...)
	}
	return live.Menu(shown.Trace(), examples, s.Walk.Traces()...)
}
