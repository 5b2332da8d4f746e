package stepper

import (
	"errors"
	"fmt"
	"strings"

	"charm.land/bubbles/v2/key"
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

func (s *Stepper) jump(press tea.KeyPressMsg) screen.Next {
	direction := timeline.Forward
	if strings.ContainsAny(press.Text, "[WN") {
		direction = timeline.Backward
	}
	switch {
	case key.Matches(press, runKey):
		s.find(target{kind: tracer.Enter}, direction)
	case key.Matches(press, warningKey):
		s.find(target{kind: tracer.Warning}, direction)
	case key.Matches(press, kindKey):
		return s.chooseKind()
	case key.Matches(press, searchKey), s.target == target{}:
		return screen.Push(s.searchPrompt())
	default:
		s.find(s.target, direction)
	}
	return screen.Next{}
}

// find goes to the nearest target in a direction, wrapping around at the ends.
func (s *Stepper) find(t target, direction timeline.Direction) {
	event, found := s.locate(t, s.event, direction)
	if !found {
		end := -1
		if direction == timeline.Backward {
			end = s.timeline.Len()
		}
		event, found = s.locate(t, end, direction)
	}
	if !found {
		s.remark = t.missing()
		return
	}
	s.Seek(event)
}

func (s *Stepper) locate(t target, from int, direction timeline.Direction) (int, bool) {
	if t.kind == "" {
		return s.timeline.Search(from, direction, t.step)
	}
	return s.timeline.Seek(from, direction, t.kind)
}

func (s *Stepper) chooseKind() screen.Next {
	var items []screen.Item
	for _, kind := range s.timeline.Kinds() {
		items = append(items, screen.Item{Label: string(kind), Current: kind == s.target.kind, Answer: target{kind: kind}})
	}
	if len(items) == 0 {
		s.remark = "There are no events yet."
		return screen.Next{}
	}
	return screen.Push(screen.NewMenu("Find the next", items))
}

func (s *Stepper) searchPrompt() screen.Screen {
	const hint = "Type a step's ID, or part of it. Then n finds the next match, and N the previous one."
	return screen.NewPrompt("Search for a step", hint, func(typed string) (tea.Msg, error) {
		if typed == "" {
			return nil, nil
		}
		if _, found := s.timeline.Search(s.event, timeline.Forward, typed); !found {
			return nil, errors.New("no step has that in its ID")
		}
		return target{step: typed}, nil
	})
}
