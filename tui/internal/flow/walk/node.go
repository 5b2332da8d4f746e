package walk

import (
	"reentry/lessons"
	"reentry/sim/lab"
	"reentry/tui/internal/flow/runner"
)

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
		if lab.Language(s.Program.File) == "js" && s.Package == "" && !lab.IsEngine(runner.Program(s.Program)) {
			s.Lines = false // watching variables would change what is compared
			onGoja, inNode = s, s
			onGoja.Runtime, inNode.Runtime = lab.Goja, lab.Node
			return onGoja, inNode, true
		}
	}
	return onGoja, inNode, false
}
