package verify

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"time"

	"reentry/tracer"
)

// This file detects executions that hang or crash.

// minHang is how long a replay must make no progress to count as hung. The pause must
// also be ten times as long as any pause of the uninterrupted run.
const minHang = 2 * time.Second

// driveWithStallLimit is [verifier.drive] for a schedule that may hang. It stops a stalled execution
// early, then repeats it with a longer limit so that a slow one is not mistaken for a hang.
func (v *verifier) driveWithStallLimit(ctx context.Context, s schedule, baseline *execution) (*execution, error) {
	s.stallLimit = max(minHang/4, 5*baseline.longestGap)
	x, err := v.drive(ctx, s)
	if err != nil || x.limit != tracer.CodeTime || x.finalGap < s.stallLimit {
		return x, err
	}
	reference, err := v.reference(ctx, x)
	if err != nil {
		return nil, err
	}
	s.stallLimit, s.ownProcess = 0, true
	if reference.outcome != tracer.Stopped {
		s.stallLimit = max(minHang, 10*reference.longestGap, 10*baseline.longestGap)
	}
	return v.drive(ctx, s)
}

func (x *execution) hangsOnlyInReplay(reference *execution) bool {
	return x.limit == tracer.CodeTime && reference.outcome != tracer.Stopped && x.finalGap >= max(minHang, 10*reference.longestGap)
}

func hung(x *execution) Finding {
	f := differs(x.lastLine(), fmt.Sprintf("A replay hangs here: it made no progress for %s, but an uninterrupted run does not hang.", x.finalGap.Round(time.Second)))
	f.hangs = true
	return f
}

func (x *execution) lastLine() sourceLine {
	if x.endLine.number == 0 && len(x.lastRun) > 0 {
		return x.lastRun[len(x.lastRun)-1].line
	}
	return x.endLine
}

// missingValue matches the errors that V8 and goja throw where Go would panic on a nil pointer.
// The engines give them no code, and a TypeError alone may be the user's own.
var missingValue = regexp.MustCompile(`^Cannot (read|set|destructure) propert|^Cannot convert undefined| is not (a function|iterable|defined|object coercible)\b`)

// crashesOnlyWithFault reports whether a fault caused a crash, as opposed to an error that the workflow returned.
func (x *execution) crashesOnlyWithFault(baseline *execution) bool {
	crashes := x.outcome == tracer.Crashed && x.crash != tracer.CodeKilled && x.crash != tracer.CodeUnsupported ||
		x.outcome == tracer.Failed && missingValue.MatchString(x.cause) && !slices.ContainsFunc(x.failures(), func(c *call) bool { return c.saved.Text == x.cause })
	return crashes && x.trial.Results == nil && (x.outcome != baseline.outcome || x.endLine != baseline.endLine)
}

func crashed(x *execution) Finding {
	text := fmt.Sprintf("The workflow crashes here: %s. It does not crash when nothing interrupts it.", shorten(x.cause))
	for _, c := range x.failures() {
		text = fmt.Sprintf("When step %s fails, the workflow crashes: %s. Handle or return the step's error before you use its result.", quoteStep(c.key), shorten(x.cause))
		if c.event != "" {
			text = fmt.Sprintf("When the event %q does not arrive in time, the workflow crashes: %s. Check for a timeout before you use the event.", c.event, shorten(x.cause))
		}
	}
	line := cmp.Or(x.lastLine(), sourceLine{number: 1})
	return newFinding(tracer.CodeCrash, line, text, cause{code: tracer.CodeCrash, line: line})
}
