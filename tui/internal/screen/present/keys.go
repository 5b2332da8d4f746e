package present

import (
	"slices"

	"charm.land/bubbles/v2/key"

	"reentry/tui/internal/screen"
	"reentry/tui/internal/screen/lesson"
)

var (
	nextKey     = screen.Bind("pgdn", "next (space, enter)", "pgdown", "space", "enter")
	previousKey = screen.Bind("pgup", "back (bksp)", "pgup", "backspace")
	jumpKey     = screen.Bind("g", "go to any lesson", "g")

	// On a beat the arrows step through its run.
	rightKey = screen.Bind("→", "next", "right")
	leftKey  = screen.Bind("←", "back", "left")
)

func (p *Presenter) inviteKey() key.Binding {
	if p.inviting {
		return screen.Bind("I", "back to the slide (esc)", "I", "esc")
	}
	return screen.When(p.Room != nil, screen.Bind("I", "invite the room to join", "I"))
}

func (p *Presenter) whyKey() key.Binding { return screen.When(p.broken != nil, lesson.WhyKey) }

// returnKey leaves a detour, unless there is a zoom for it to leave first.
func (p *Presenter) returnKey() key.Binding {
	zoomed := p.onBeat() && p.lesson.Stage().Stepper.Zoomed()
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
	talk := screen.KeyGroup{Title: "Talk", Bindings: []key.Binding{nextKey, previousKey, jumpKey, p.returnKey(), p.inviteKey(), p.reopenKey(), p.extendKey(), p.whyKey()}}
	if p.inviting {
		return []screen.KeyGroup{{Title: talk.Title, Bindings: []key.Binding{screen.Short(nextKey, "to the slide"), p.inviteKey()}}}
	}
	if !p.onBeat() {
		talk.Bindings = slices.Concat(talk.Bindings, []key.Binding{rightKey, leftKey}, p.cardKeys())
		return []screen.KeyGroup{talk}
	}
	groups := p.lesson.Keys()
	groups[0].Bindings = slices.DeleteFunc(groups[0].Bindings, func(b key.Binding) bool {
		return slices.Contains(b.Keys(), "pgdown") || slices.Contains(b.Keys(), "pgup")
	})
	return append([]screen.KeyGroup{talk}, groups...)
}
