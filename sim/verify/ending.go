package verify

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"time"

	"reentry/tracer"
)

// This file is about lives that end badly: those that hang, and those that crash.

// leastHang is how long a replay must reach no step to count as hung. It must
// also be ten times as long as any pause of the uninterrupted run.
const leastHang = 2 * time.Second

// driveWarily is [verifier.drive] for a schedule that may hang. It does not wait for
// the time limit to find that out, and no schedule is stopped early only for being slow.
func (v *verifier) driveWarily(ctx context.Context, s schedule, undisturbed *life) (*life, error) {
	s.patience = max(leastHang/4, 5*undisturbed.longestGap)
	l, err := v.drive(ctx, s)
	if err != nil || l.limit != tracer.CodeTime || l.finalGap < s.patience {
		return l, err
	}
	reference, err := v.reference(ctx, l)
	if err != nil {
		return nil, err
	}
	s.patience, s.thorough = 0, true
	if reference.outcome != tracer.Stopped {
		s.patience = max(leastHang, 10*reference.longestGap, 10*undisturbed.longestGap)
	}
	return v.drive(ctx, s)
}

func (l *life) hangsUnlike(reference *life) bool {
	return l.limit == tracer.CodeTime && reference.outcome != tracer.Stopped && l.finalGap >= max(leastHang, 10*reference.longestGap)
}

func hung(l *life) Finding {
	f := differs(l.lastLine(), fmt.Sprintf("A replay hangs here: it reached no step for %s, and an uninterrupted run does not pause.", l.finalGap.Round(time.Second)))
	f.hangs = true
	return f
}

func (l *life) lastLine() sourceLine {
	if l.endLine.number == 0 && len(l.lastRun) > 0 {
		return l.lastRun[len(l.lastRun)-1].line
	}
	return l.endLine
}

// missingValue matches what V8 and goja throw where Go would panic with a nil dereference.
var missingValue = regexp.MustCompile(`^Cannot (read|set|destructure) propert|^Cannot convert undefined| is not (a function|iterable|defined|object coercible)\b`)

// crashesUnlike reports whether a fault led to a crash, and not to an error that the workflow returned.
func (l *life) crashesUnlike(undisturbed *life) bool {
	crashes := l.outcome == tracer.Crashed && l.crash != tracer.CodeKilled && l.crash != tracer.CodeUnsupported ||
		l.outcome == tracer.Failed && missingValue.MatchString(l.cause) && !l.savedFailure(l.cause)
	return crashes && l.trial.Results == nil && (l.outcome != undisturbed.outcome || l.endLine != undisturbed.endLine)
}

func (l *life) savedFailure(text string) bool {
	for _, c := range l.calls {
		if c.saved != nil && c.saved.State == tracer.StateError && c.saved.Text == text {
			return true
		}
	}
	return false
}

func crashed(l *life) Finding {
	text := fmt.Sprintf("The workflow crashes here: %s. An uninterrupted run does not.", brief(l.cause))
	for _, c := range l.calls {
		switch {
		case c.saved == nil || c.saved.State != tracer.StateError:
		case c.event != "":
			text = fmt.Sprintf("When the event %q does not come in time, the workflow crashes: %s. Check for a timeout before you use the event.", c.event, brief(l.cause))
		default:
			text = fmt.Sprintf("When step %s fails, the workflow crashes: %s. Handle the step's error, or pass it on, before you use its result.", said(c.key), brief(l.cause))
		}
	}
	line := cmp.Or(l.lastLine(), sourceLine{number: 1})
	return Finding{Code: tracer.CodeCrash, Text: text, causes: []string{string(tracer.CodeCrash) + " " + lineCause(line)}}.at(line)
}
