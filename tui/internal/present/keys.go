package present

import (
	"slices"

	"charm.land/bubbles/v2/key"

	"reentry/tui/internal/lesson"
	"reentry/tui/internal/screen"
)

var (
	nextKey     = screen.Bind("pgdn", "on (space, enter)", "pgdown", "space", "enter")
	previousKey = screen.Bind("pgup", "back (bksp)", "pgup", "backspace")
	jumpKey     = screen.Bind("g", "go to any lesson", "g")
)

// returnKey leaves a detour, unless there is a zoom for it to leave first.
func (p *Presenter) returnKey() key.Binding {
	zoomed := p.telling() && p.lesson.Stage().Stepper.Zoomed()
	return screen.When(p.detour != nil && !zoomed, screen.Bind("esc", "back to the talk", "esc"))
}

// cardKeys returns the lesson's keys that also work on its cards.
func (p *Presenter) cardKeys() []key.Binding {
	if p.lesson == nil {
		return nil
	}
	return []key.Binding{lesson.PlaygroundKey, lesson.ExerciseKey}
}

// Keys implements [screen.Screen].
func (p *Presenter) Keys() []screen.KeyGroup {
	talk := screen.KeyGroup{Title: "Talk", Bindings: []key.Binding{nextKey, previousKey, jumpKey, p.returnKey()}}
	if !p.telling() {
		talk.Bindings = append(talk.Bindings, p.cardKeys()...)
		return []screen.KeyGroup{talk}
	}
	groups := p.lesson.Keys()
	groups[0].Bindings = slices.DeleteFunc(groups[0].Bindings, func(b key.Binding) bool {
		return slices.Contains(b.Keys(), "pgdown") || slices.Contains(b.Keys(), "pgup")
	})
	return append([]screen.KeyGroup{talk}, groups...)
}
