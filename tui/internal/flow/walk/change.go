package walk

import (
	"path"
	"slices"

	"reentry/lessons"
	"reentry/sim/lab"
)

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
