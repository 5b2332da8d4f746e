package replay

import (
	"fmt"
	"time"

	"reentry/tracer"
)

// Only a host can detect the mistakes in this file. Their codes and messages are
// the same in every host.

// A warning is reported only once, although replay repeats each mistake.
type warning struct {
	code tracer.Code
	file string
	line int // or, for a signal, its place in the inbox
}

// Warn reports a mistake at a call, or at a place that has only a Run and a Line.
func (e *Engine) Warn(at *Call, code tracer.Code, text string) {
	if w := (warning{code, at.File, at.Line}); !e.warned[w] {
		e.warned[w] = true
		event := at.Event(tracer.Warning)
		event.Code, event.Text = code, text
		e.observe(event)
	}
}

// RefuseNested returns the error for a step that was called by another's function.
func (e *Engine) RefuseNested(c *Call) error {
	e.Warn(c, tracer.CodeNestedStep, fmt.Sprintf("Step %q was called inside another step, and was refused. "+
		"Call it from the workflow, before or after the outer one.", c.Key.ID))
	return Permanent{fmt.Errorf("step %q was refused: it is inside another step", c.Key.ID)}
}

// RefuseLate returns the error for a step that was called by cleanup code, such
// as "a defer", while the interrupt unwound its run.
func (e *Engine) RefuseLate(c *Call, cleanUp string) error {
	e.Warn(c, tracer.CodeLateStep, fmt.Sprintf("Step %q was called by %s while the interrupt unwound the run, and was refused. "+
		"Call it on the normal path instead.", c.Key.ID, cleanUp))
	return fmt.Errorf("step %q was refused: its run is being interrupted", c.Key.ID)
}

// WarnCaught reports a JavaScript workflow that caught its interrupt at c, and continued.
func (e *Engine) WarnCaught(c *Call) {
	e.Warn(c, tracer.CodeSwallowed, fmt.Sprintf("The workflow continued after its interrupt at step %q, because a catch caught it. "+
		"Throw the interrupt again, or use park, which throws nothing.", c.Key.ID))
}

// WarnNotPlain reports a JavaScript result that holds a value such as "a function".
func (e *Engine) WarnNotPlain(c *Call, value string) {
	e.Warn(c, tracer.CodeLossyResult, fmt.Sprintf("The result of step %q does not survive JSON: it holds %s, "+
		"so return plain objects, arrays, strings and numbers.", c.Key.ID, value))
}

// JavaScript's remedies for [Engine.WarnUnawaited].
const (
	NeverYielded   = "It was never yielded, and so never run."
	AwaitIt        = "Await it, or nobody hears if it fails."
	AwaitTheCaller = "Await the function that calls it; for a list, use for…of or await Promise.all, and not forEach."
)

// WarnUnawaited reports a step that the workflow did not wait for.
func (e *Engine) WarnUnawaited(c *Call, remedy string) {
	e.Warn(c, tracer.CodeUnawaitedStep, fmt.Sprintf("The workflow ended without waiting for step %q. %s", c.Key.ID, remedy))
}

// WarnErrorIdentity reports a test, such as "errors.Is", that would have found the
// error which the step's function returned, and does not find the saved one.
func (e *Engine) WarnErrorIdentity(c *Call, test string) {
	e.Warn(c, tracer.CodeErrorIdentity, fmt.Sprintf("%s does not find the error that step %q failed with, because the memo keeps only its message. "+
		"Have the step return a value that says what happened.", test, c.Key.ID))
}

// Noticeable is the shortest wait in real time that is worth a warning.
const Noticeable = 100 * time.Millisecond

// WarnRealTime reports a wait outside any step, which every run makes again.
// sleep is the name of the host's durable sleep.
func (e *Engine) WarnRealTime(at *Call, lost, sleep string) {
	e.Warn(at, tracer.CodeRealTime, fmt.Sprintf("The workflow lost %s waiting in real time on line %d, and every run that gets there waits again. "+
		"Use %s, or wait inside a step.", lost, at.Line, sleep))
}
