package lessons

import (
	"strings"

	"reentry/tracer"
)

// An EnginePlace is where the engine pane opens. The zero one follows the event's innermost frame.
type EnginePlace struct {
	Frame tracer.Frame // the one to show, of those of the beat's event
	Line  int          // of that frame's file
}

// Engine finds the line of the engine that the beat names by its text, and the
// nearest of an event's frames that is on or below it in the same file.
func (b Beat) Engine(e tracer.Event, source func(file string) string) (place EnginePlace, found bool) {
	if b.engine.value == "" {
		return place, false
	}
	for _, f := range e.Frames() {
		line := lineOf(source(f.File), b.engine.value)
		if 0 < line && line <= f.Line && (!found || f.Line-line < place.Frame.Line-place.Line) {
			place, found = EnginePlace{f, line}, true
		}
	}
	return place, found
}

func (b Beat) checkEngine(t *tracer.Trace, problems *Problems) {
	event, happened := b.Event(t)
	if b.engine.value == "" || !happened {
		return
	}
	sources := map[string]string{}
	for _, e := range t.All() {
		if e.Kind == tracer.Source {
			sources[e.Text] = e.Value
		}
	}
	if _, found := b.Engine(t.At(event), func(file string) string { return sources[file] }); !found {
		problems.addf(b.engine.at, "no frame of this event is on or below a line of the engine that has %q", b.engine.value)
	}
}

// lineOf returns the first line of source that has text, or 0.
func lineOf(source, text string) int {
	before, _, found := strings.Cut(source, text)
	if !found {
		return 0
	}
	return strings.Count(before, "\n") + 1
}
