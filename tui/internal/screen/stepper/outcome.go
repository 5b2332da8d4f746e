package stepper

import (
	"reentry/tracer"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
)

// Outcome returns how a trace ends, in a sign and a word.
func Outcome(t theme.Theme, trace *tracer.Trace) string {
	switch outcome := trace.Summary.Outcome; outcome {
	case tracer.Completed:
		return t.Paint(theme.Good, "✓ completed")
	case tracer.Waiting:
		return t.Paint(theme.Parked, "◷ waiting")
	case "":
		return t.Paint(theme.Warning, "⚠ cut off")
	default:
		return t.Paint(theme.Bad, "✗ "+text.Safe(string(outcome)))
	}
}
