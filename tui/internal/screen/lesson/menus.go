package lesson

import (
	"cmp"
	"fmt"

	tea "charm.land/bubbletea/v2"

	"reentry/lessons"
	"reentry/tui/internal/flow/walk"
	"reentry/tui/internal/screen"
	"reentry/tui/internal/screen/compare"
	"reentry/tui/internal/screen/live"
	"reentry/tui/internal/screen/play"
	"reentry/tui/internal/view/markdown"
	"reentry/tui/internal/view/text"
)

// LeaveMsg is a choice to go to another lesson or, with none, to the map.
type LeaveMsg struct{ To *lessons.Lesson }

func (s *Screen) beatMenu() screen.Screen {
	var items []screen.Item
	for i, beat := range s.walk.Lesson().Beats {
		item := screen.Item{Label: beat.Title, Detail: beat.Scenario.Name, Current: i == s.walk.Index(), Answer: func() tea.Cmd { return s.visit(i) }}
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
	lesson := s.walk.Lesson()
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
		screen.Item{Label: "Course map", Answer: LeaveMsg{}},
		screen.Item{Label: "Playground", Detail: "change this code and run it", Answer: s.Playground},
		screen.Item{Label: "Start over", Answer: func() tea.Cmd { return s.visit(0) }})

	title := cmp.Or(ending, "End of the lesson")
	if right, marked := s.walk.Score(); marked > 0 {
		title = fmt.Sprintf("%s: you predicted %d of %d", title, right, marked)
	}
	return screen.NewMenu(title, items)
}

func (s *Screen) leave(msg LeaveMsg) screen.Next {
	if msg.To == nil {
		return screen.Pop(nil)
	}
	// The pack may have been reloaded while the menu was open.
	to, err := s.course.Lesson(msg.To.ID)
	if err != nil {
		s.stage.Stepper.Remark = text.Safe(err.Error())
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
	scenario := s.stage.Page().Scenario
	subject := compare.Interrupts(s.env.Work, s.walk.Lesson().Title, scenario, s.env.Runner.Run)
	if twin, err := s.course.Scenario(scenario.Twin); err == nil {
		subject.Twin(twin)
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

func (s *Screen) actionMenu() screen.Screen {
	shown := s.stage.Page().Timeline
	if shown == nil {
		s.stage.Stepper.Remark = "There is no run to act on yet."
		return nil
	}
	var examples []lessons.Action
	for _, beat := range s.walk.Lesson().Beats {
		examples = append(examples, beat.Scenario.Actions...)
	}
	return live.Menu(shown.Trace(), examples, s.walk.Traces()...)
}
