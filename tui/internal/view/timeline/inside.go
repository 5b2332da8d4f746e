package timeline

import (
	"cmp"
	"fmt"
	"strings"

	"reentry/tracer"
)

// stating says which statement is next, and what the one before it changed.
func (s State) stating() string {
	const mostNamed = 3
	scope := s.t.scope(int32(s.Count(tracer.Line) - 1))
	var changes []string
	for _, v := range scope.Variables {
		if (v.New || v.Changed) && len(changes) < mostNamed {
			changes = append(changes, Excerpt(v.Name, valueWidth)+" = "+Excerpt(v.Value, valueWidth))
		}
	}
	next := fmt.Sprintf("Line %d of %s is next", s.Event.Line, Excerpt(s.Event.Text, valueWidth))
	if s.Event.File != "" {
		next += ", in " + Excerpt(s.Event.File, valueWidth)
	}
	switch {
	case len(changes) == 0:
		return next + "."
	case s.t.statements[s.Count(tracer.Line)-1].previous < 0:
		return next + ". The call starts with " + strings.Join(changes, ", ") + "."
	case scope.AfterHit:
		return next + ". After the memo hit, " + strings.Join(changes, ", ") + "."
	}
	return next + ". Now " + strings.Join(changes, ", ") + "."
}

// Unwinding returns the language's words for what a defer and a recover event
// tell of, and for what they run under.
func (t *Timeline) Unwinding() (deferred, recovered, thrown string) {
	if t.JavaScript() {
		return "finally", "catch", "throw"
	}
	return "defer", "recover", "panic"
}

func (s State) unwinding() string {
	e, function := s.Event, cmp.Or(Excerpt(s.Event.Text, valueWidth), "the driver") // the engine's own recover names no function
	deferred, recovered, thrown := s.t.Unwinding()
	if e.Kind == tracer.Defer {
		switch e.State {
		case tracer.StatePanic:
			return fmt.Sprintf("The %s climbs to %s, and runs its %s%s.", thrown, function, deferred, onLine(e))
		case tracer.StateGoexit:
			return fmt.Sprintf("Goexit climbs to %s, and runs its defer%s.", function, onLine(e))
		}
		return fmt.Sprintf("On the way out of %s, its %s%s runs.", function, deferred, onLine(e))
	}
	switch e.State {
	case tracer.StatePanic:
		return fmt.Sprintf("The %s%s stops the %s in %s, and gets %s", recovered, onLine(e), thrown, function, fullStop(Excerpt(e.Value, valueWidth)))
	case tracer.StateGoexit:
		return fmt.Sprintf("The recover%s gets nil: Goexit is no panic, and climbs on past %s.", onLine(e), function)
	}
	return fmt.Sprintf("The %s%s gets nil: there is no %s to stop.", recovered, onLine(e), thrown)
}
