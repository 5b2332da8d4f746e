package verify

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"reentry/sim"
	"reentry/sim/internal/outline"
	"reentry/sim/lab"
	"reentry/tracer"
)

// A Finding is one bug in the workflow.
type Finding struct {
	Code  tracer.Code
	File  string // relative to the program's folder; empty for the program's own file
	Line  int
	Text  string // what happened, and how to fix it
	Trial Trial  // the smallest trial found that reproduces the bug
	// Shared is set for an effect that a helper function makes with no key. Every step that calls the helper has the same bug.
	Shared SharedCall

	causes   []cause          // two findings that share a cause are the same bug
	explains []cause          // a later finding with one of these causes is the same bug
	in       *call            // the step whose function behaved differently, if any
	unsaved  *outline.Unsaved // the value that causes a divergence, if that is known already
	number   int              // the number of the schedule that found it
	byClock  bool             // that schedule only moved the clock
	hangs    bool             // it was seen in a process of its own, and takes seconds to reproduce
	lostRace bool             // it is about a Go step that was left behind, perhaps as the loser of a race
}

// A SharedCall is an effect, and the line of the helper function that makes it.
type SharedCall struct {
	Place
	Effect string
}

// A cause identifies a bug across schedules, by a line or by a step's ID.
type cause struct {
	code  tracer.Code // empty if findings of different codes can share it
	line  Place
	after bool // the bug is somewhere after the step on that line
	step  string
	via   string // the calls that led to an effect in a helper function
}

func newFinding(code tracer.Code, line Place, text string, causes ...cause) Finding {
	return Finding{Code: code, File: line.File, Line: line.Line, Text: text, causes: causes}
}

// Lesson returns the ID of the built-in lesson that teaches it.
func (f Finding) Lesson() string {
	if f.Trial.FromOld {
		return "deploy"
	}
	return cmp.Or(map[tracer.Code]string{
		tracer.CodeRepeatedEffect: "durable", tracer.CodeCrash: "failures", tracer.CodeErrorIdentity: "failures", tracer.CodeRealTime: "waiting", tracer.CodeNestedStep: "ids",
		tracer.CodeSharedID: "parallel", tracer.CodeUnawaitedStep: "parallel", tracer.CodeSwallowed: "panic", tracer.CodeLateStep: "goexit",
		tracer.CodeStaleRead: "determinism",
	}[f.Code], "determinism")
}

func (f Finding) place() Place { return Place{File: f.File, Line: f.Line} }

// IsAt reports whether an event is on the finding's line.
func (f Finding) IsAt(e tracer.Event) bool { return e.File == f.File && e.Line == f.Line }

func (f Finding) sharesCauseWith(other Finding) bool {
	return slices.ContainsFunc(f.causes, func(c cause) bool { return slices.Contains(other.explains, c) || slices.Contains(other.causes, c) })
}

// isDivergence reports whether the finding is about a replay that took another path.
func (f Finding) isDivergence() bool {
	return f.Code == tracer.CodeReplayDiffers || f.Code == tracer.CodeNondeterminism || f.Code == tracer.CodeStaleRead
}

var (
	databaseCall = regexp.MustCompile(`^(prisma|drizzle|sql|pg|postgres|neon|supabase|mongo\w*|mysql\w*)[. ]|/rest/v1/`)
	insertCall   = regexp.MustCompile(`(?i)[. ](create|insert|save)|^POST `)
)

// remedyFor says how to make a call safe to repeat.
func remedyFor(call string) string {
	switch isQuery := databaseCall.MatchString(call); {
	case isQuery && insertCall.MatchString(call):
		return "Use an upsert, or give the row a unique key that is the same on every attempt."
	case isQuery, strings.HasPrefix(call, "redis"):
		return "Write a fixed value instead of adding to one, or check in the same transaction whether the write was already made."
	case strings.HasPrefix(call, "nodemailer"):
		return "SMTP has no idempotency key. Use a mail API that takes one, or give each mail its own step and accept the rare repeat with reentry:ignore."
	case strings.HasPrefix(call, "inngest.send"):
		return "Use step.sendEvent, or give the event an id that is the same on every attempt."
	}
	return "Give it an idempotency key that is the same on every attempt, such as the order's ID."
}

func (x *execution) repeatedEffect(first, again tracer.Event, times int) Finding {
	what, step, remedy := fmt.Sprintf("The effect %q happened %d times.", first.Text, times), quoteStep(keyOf(first)), remedyFor(first.Text)
	var why string
	switch {
	case first.Step == "" && x.isInngest && len(x.calls) == 0:
		why = "The function has no steps, so a retry runs all of it again."
	case first.Step == "" && strings.HasPrefix(first.Text, "inngest.send"):
		why = "It is outside any step, so every replay repeats it."
	case first.Step == "":
		why = "It is outside any step, so every replay repeats it. Move it into a step."
	case first.Value != "":
		why = fmt.Sprintf("Step %s ran again, and the effect's idempotency key changed from %q to %q.", step, shorten(first.Value), shorten(again.Value))
		remedy = "Build the key from the workflow's input, or from an earlier step's result."
	case x.killed:
		why = fmt.Sprintf("Step %s ran again because its result had not been saved.", step)
	default:
		why = fmt.Sprintf("Step %s failed after the effect, and ran again.", step)
	}
	line := lineOf(first)
	f := newFinding(tracer.CodeRepeatedEffect, line, what+" "+why+" "+remedy, cause{line: line})
	if helpers := first.Frames(); len(helpers) > 0 && (helpers[0].File != line.File || helpers[0].Line != line.Line) { // they may make several effects
		inHelper := Place{File: helpers[0].File, Line: helpers[0].Line}
		f.Text += fmt.Sprintf(" The call is made on line %s.", inHelper)
		f.explains, f.causes = f.causes, []cause{{code: f.Code, line: line, step: first.Text}, {code: f.Code, line: line, via: fmt.Sprint(helpers)}}
		if first.Step != "" && first.Value == "" {
			f.Shared = SharedCall{inHelper, first.Text}
		}
	}
	return f
}

// warned turns one of the engine's warnings into a finding.
func (x *execution) warned(w tracer.Event) Finding {
	line := lineOf(w)
	f := newFinding(w.Code, line, w.Text, cause{code: w.Code, line: line})
	if f.Line == 0 && len(x.lastRun) > 0 {
		f.File, f.Line = x.lastRun[0].line.File, x.lastRun[0].line.Line
	}
	switch w.Code {
	case tracer.CodeNondeterminism:
		f.causes, f.Text = []cause{{line: line}, {line: x.cameAfter[line], after: true}}, "Each replay calls steps that no earlier run has called."
		if w.Value != "" && w.Step != "" {
			f.Text = fmt.Sprintf("A replay calls step %q where the run before it called %q.", shorten(w.Step), shorten(w.Value))
		} else if w.Value != "" {
			f.Text = fmt.Sprintf("A replay returns where the run before it called step %q.", shorten(w.Value))
		}
	case tracer.CodeOrphanedStep, tracer.CodeChangedShape:
		if x.trial.FromOld {
			f.causes = []cause{{code: w.Code, step: w.Step}}
		}
	case tracer.CodeLossyResult:
		if c := x.byKey[keyOf(w)]; !x.isGo && c != nil && c.saved != nil && savedDate.MatchString(c.saved.Value) {
			f.Text += " A Date comes back as a string: pass it to new Date before you compare it or call its methods."
		}
	case tracer.CodeUnawaitedStep:
		c := x.byKey[keyOf(w)]
		f.lostRace = x.isGo && c != nil && (c.isWait || x.unawaited != nil && keyOf(*x.unawaited) == c.key)
	}
	return f
}

// diverged returns a finding at steps[index], or after the last step if there is none. The two
// sides of an if statement have different lines, so the step before is a cause too.
func diverged(steps []stepRequest, index int, format string, args ...any) Finding {
	var line, before Place
	if index > 0 {
		line, before = steps[index-1].line, steps[index-1].line
	}
	if index < len(steps) {
		line = steps[index].line
	}
	return newFinding(tracer.CodeReplayDiffers, line, fmt.Sprintf(format, args...), cause{line: line}, cause{line: before, after: true})
}

func differs(line Place, format string, args ...any) Finding {
	return newFinding(tracer.CodeReplayDiffers, line, fmt.Sprintf(format, args...), cause{line: line})
}

func quoteStep(key sim.Key) string {
	if key.Repeat == 0 {
		return fmt.Sprintf("%q", shorten(key.ID))
	}
	return fmt.Sprintf("%q (#%d)", shorten(key.ID), key.Repeat+1)
}

func shorten(s string) string {
	const most = 80
	if runes := []rune(s); len(runes) > most {
		return string(runes[:most]) + "…"
	}
	return s
}

// oneForEachCause keeps the simplest finding of each cause, and drops findings that follow from another.
func oneForEachCause(candidates []Finding) (kept []Finding) {
	rank := func(f Finding) int {
		switch {
		case f.Code != tracer.CodeReplayDiffers || f.Trial.FromOld:
			return 0
		case !f.byClock:
			return 1
		}
		return 2
	}
	slices.SortStableFunc(candidates, func(a, b Finding) int {
		return cmp.Or(rank(a)-rank(b), len(a.Trial.Parts())-len(b.Trial.Parts()), a.number-b.number)
	})
	known, hasDiverged := map[cause]bool{}, false
	for _, f := range candidates {
		isNew := !slices.ContainsFunc(f.causes, func(c cause) bool { return known[c] })
		for _, c := range slices.Concat(f.causes, f.explains) {
			known[c] = true
		}
		// After one divergence, further differences depend only on where the replay was interrupted.
		if isNew && (rank(f) != 1 || !hasDiverged) {
			kept = append(kept, f)
			hasDiverged = hasDiverged || !f.Trial.FromOld && (f.isDivergence() || f.Code == tracer.CodeSharedID)
		}
	}
	if slices.ContainsFunc(kept, Finding.isDivergence) { // a race between goroutines also leaves its loser behind
		kept = slices.DeleteFunc(kept, func(f Finding) bool { return f.lostRace })
	}
	if slices.ContainsFunc(kept, func(f Finding) bool { return f.Code == tracer.CodeUnawaitedStep }) { // its unhandled failure is the same bug
		kept = slices.DeleteFunc(kept, func(f Finding) bool { return f.Code == tracer.CodeCrash })
	}
	slices.SortStableFunc(kept, func(a, b Finding) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) })
	return kept
}

// examine returns the bugs that an execution shows.
func (v *verifier) examine(ctx context.Context, x *execution) (found []Finding, err error) {
	defer func() {
		for i := range found {
			found[i].Trial = x.trial
		}
		found = v.unaccepted(x, found)
	}()
	if x.trial.FromOld {
		return v.examineDeploy(ctx, x)
	}
	if err := v.dropHarmlessLosses(ctx, x); err != nil {
		return nil, err
	}
	for _, same := range x.repeats() {
		if same[0].Code == "" {
			found = append(found, v.asMapOrder(x.repeatedEffect(same[0].Event, same[len(same)-1].Event, len(same)), x, same[0]))
		}
	}
	if found = append(found, warningsOf(x)...); !slices.ContainsFunc(found, Finding.isDivergence) {
		if difference, err := v.firstDifference(ctx, x); err != nil {
			return nil, err
		} else if difference.Code != "" {
			found = append(found, difference)
		}
	}
	if len(found) == 0 && x.crashesOnlyWithFault(v.baseline) && !v.hasSparseMocks(x) {
		found = append(found, crashed(x))
	}
	for i, f := range found {
		if f.isDivergence() {
			found[i] = v.withCause(f, x)
		}
	}
	return v.withOutsideCalls(ctx, x, found)
}

// repeats returns each effect that happened more often in total than in any one
// attempt of its step or, outside a step, in any one run.
func (x *execution) repeats() (repeated [][]effect) {
	for _, same := range groupBy(x.effects, func(e effect) [3]any { return [3]any{keyOf(e.Event), lineOf(e.Event), e.Text} }) {
		most := 0
		for _, inAttempt := range groupBy(same, func(e effect) int { return e.attempt }) {
			most = max(most, len(inAttempt))
		}
		if done := slices.DeleteFunc(same, func(e effect) bool { return e.State != tracer.StateDone }); len(done) > most {
			repeated = append(repeated, done)
		}
	}
	return repeated
}

// scheduleWarnings are caused by a schedule's faults, not by the workflow.
var scheduleWarnings = []tracer.Code{
	tracer.CodeUnreached, tracer.CodeMissedEvent, tracer.CodeLosingEvent, tracer.CodeUnheardEvent, tracer.CodeRefusedEvent,
}

// warningsOf returns the engine's warnings that show a bug. They are only reliable
// when every step interrupts the workflow, so those of other executions are ignored.
func warningsOf(x *execution) (found []Finding) {
	unawaited := x.outcome != tracer.Completed // a workflow that fails may well leave steps behind
	for _, w := range x.warnings {
		switch {
		case x.trial.Interrupt == lab.NoInterrupt, w.Code == tracer.CodeLeak:
		case slices.Contains(scheduleWarnings, w.Code):
		case w.Code == tracer.CodeUnawaitedStep && unawaited:
		default:
			unawaited = unawaited || w.Code == tracer.CodeUnawaitedStep // the steps after it are left for the same reason
			found = append(found, x.warned(w))
		}
	}
	// The engine still executes such a step, so it has no warning for it.
	if e := x.unawaited; e != nil && !unawaited && len(x.failures()) == 0 {
		found = append(found, x.warned(tracer.Event{Code: tracer.CodeUnawaitedStep, Step: e.Step, Repeat: e.Repeat, File: e.File, Line: e.Line, Text: fmt.Sprintf(
			"The workflow returned without waiting for step %s. Wait for its goroutine or, if it is a race, use sim.Select.", quoteStep(keyOf(*e)))}))
	}
	return found
}

func (x *execution) lastLine() Place {
	if x.endLine.Line == 0 && len(x.lastRun) > 0 {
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
	line := cmp.Or(x.lastLine(), Place{Line: 1})
	return newFinding(tracer.CodeCrash, line, text, cause{code: tracer.CodeCrash, line: line})
}
