package sim

import (
	"fmt"
	"runtime"

	"reentry/tracer"
)

// vet looks at a call that is made while a step executes, or after an interrupt.
func (ctx *Context) vet(c call) error {
	d := ctx.driver
	self := tracer.Self()
	c.goroutine = self.ID
	if d.census.InStep(self) {
		ctx.update(func() {
			d.warn(c, "nested-step", fmt.Sprintf("Step %q was called inside another step, and was refused. "+
				"Call it from the workflow, before or after the outer one.", c.key.ID))
		})
		return Permanent(fmt.Errorf("step %q was refused: it is inside another step", c.key.ID))
	}

	var interrupted, late bool
	ctx.update(func() {
		interrupted = ctx.unwound[self.ID] != nil
		if late = interrupted && unwinding(); late {
			d.warn(c, "late-step", fmt.Sprintf("Step %q was called by a defer while the interrupt unwound the run, and was refused. "+
				"Call it on the normal path instead.", c.key.ID))
		} else if !ctx.closed {
			ctx.noteGoingOn(self.ID)
		}
	})
	if late {
		return fmt.Errorf("step %q was refused: its run is being interrupted", c.key.ID)
	}
	if interrupted {
		ctx.guard(c)
	}
	return nil
}

// unwinding reports whether the caller was called by a defer, during a panic or a Goexit.
func unwinding() bool {
	var pcs [256]uintptr
	frames := runtime.CallersFrames(pcs[:runtime.Callers(0, pcs[:])])
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if frame.Function == "runtime.gopanic" || frame.Function == "runtime.Goexit" {
			return true
		}
	}
	return false
}

// noteGoingOn warns if a goroutine that is running should have been stopped. It
// needs driver.mu.
func (ctx *Context) noteGoingOn(goroutine int) {
	if step := ctx.unwound[goroutine]; step != nil {
		ctx.driver.warn(step.call, "swallowed", fmt.Sprintf("The workflow went on after its interrupt at step %q: a recover took it. "+
			"Panic again with any value that is not your own.", step.key.ID))
		return
	}
	if goroutine != ctx.root {
		return
	}
	var first *task
	for _, step := range ctx.unwound {
		if first == nil || step.key.ID < first.key.ID {
			first = step
		}
	}
	if first != nil {
		ctx.driver.warn(first.call, "swallowed", fmt.Sprintf("The workflow went on without the result of step %q, "+
			"whose interrupt ended only its own goroutine. Use the park interrupt for parallel steps.", first.key.ID))
	}
}

func (d *driver) warnLossy(c call, loss string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.warn(c, "lossy-result", fmt.Sprintf("The result of step %q does not survive JSON: %s.", c.key.ID, loss))
}

type warning struct {
	code string
	line int
}

// warn needs driver.mu. Replay repeats each mistake, and once is enough.
func (d *driver) warn(c call, code, text string) {
	if w := (warning{code, c.line}); !d.warned[w] {
		d.warned[w] = true
		event := c.event(tracer.Warning)
		event.Code, event.Text = code, text
		d.Recorder.Emit(event)
	}
}
