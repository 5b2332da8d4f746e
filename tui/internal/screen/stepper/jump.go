package stepper

import (
	"errors"
	"fmt"

	tea "charm.land/bubbletea/v2"

	"reentry/tracer"
	"reentry/tui/internal/screen"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/timeline"
)

// A target is what to jump to: a kind of event, or a step.
type target struct {
	kind tracer.Kind
	step string
}

// missing says that the trace has no such event.
func (t target) missing() string {
	switch t.kind {
	case "":
		return fmt.Sprintf(`No step in this trace has "%s" in its ID.`, text.Safe(t.step))
	case tracer.Enter:
		return "This trace has no run."
	case tracer.Warning:
		return "This trace has no warning."
	}
	return fmt.Sprintf("This trace has no %s event.", t.kind)
}

// search goes to the next target, and keeps it for findAgain.
func (s *Stepper) search(t target) {
	s.target = t
	s.find(t, 1)
}

// findAgain repeats the last search, or returns the prompt for a first one.
func (s *Stepper) findAgain(by int) screen.Screen {
	if s.target == (target{}) {
		return s.searchPrompt()
	}
	s.find(s.target, by)
	return nil
}

// find goes to the nearest target in a direction, wrapping around at the ends.
func (s *Stepper) find(t target, by int) {
	direction, end := timeline.Forward, -1
	if by < 0 {
		direction, end = timeline.Backward, s.Timeline.Len()
	}
	for _, from := range []int{s.Event, end} {
		if event, found := s.locate(t, from, direction); found {
			s.Seek(event)
			return
		}
	}
	s.Remark = t.missing()
}

func (s *Stepper) locate(t target, from int, direction timeline.Direction) (int, bool) {
	if t.kind == "" {
		return s.Timeline.Search(from, direction, t.step)
	}
	return s.Timeline.Seek(from, direction, t.kind)
}

func (s *Stepper) kindMenu() screen.Screen {
	var items []screen.Item
	for _, kind := range s.Timeline.Kinds() {
		items = append(items, screen.Item{Label: string(kind), Current: kind == s.target.kind, Answer: func() { s.search(target{kind: kind}) }})
	}
	if len(items) == 0 {
		s.Remark = "There are no events yet."
		return nil
	}
	return screen.NewMenu("Find the next", items)
}

func (s *Stepper) searchPrompt() screen.Screen {
	const hint = "Type a step's ID, or part of it. Then n finds the next match, and N the previous one."
	return screen.NewPrompt("Search for a step", hint, func(typed string) (tea.Msg, error) {
		if typed == "" {
			return nil, nil
		}
		if _, found := s.Timeline.Search(s.Event, timeline.Forward, typed); !found {
			return nil, errors.New("no step has that in its ID")
		}
		return func() { s.search(target{step: typed}) }, nil
	})
}
