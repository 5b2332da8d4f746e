package sim

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"reentry/tracer"
)

// A task is a step that the memo could not answer: work to do, or a wait.
type task struct {
	call
	work  func() (json.RawMessage, error)
	retry retry
	wait  *wait

	resume chan struct{} // for the channel interrupt
}

func anyWork(steps []*task) bool {
	return slices.ContainsFunc(steps, func(step *task) bool { return step.wait == nil })
}

// execute runs the steps at the same time, and returns when each is saved.
func (ctx *Context) execute(steps ...*task) {
	d := ctx.driver
	var running sync.WaitGroup
	for _, step := range steps {
		if step.wait != nil {
			ctx.beginWait(step)
			continue
		}
		running.Add(1)
		d.executing.Add(1)
		d.census.GoStep(func(goroutine int) {
			defer running.Done()
			defer d.executing.Add(-1)
			c := step.call
			c.goroutine = goroutine
			ctx.perform(step, c)
		})
	}
	running.Wait()
}

// perform runs one step, and keeps whatever comes of it.
func (ctx *Context) perform(step *task, c call) {
	var record *Record
	defer func() {
		value := recover()
		ctx.update(func() {
			ctx.advanced = true
			if record != nil {
				ctx.save(c, *record)
				return
			}
			if value == nil {
				value = fmt.Errorf("the goroutine of step %q exited without returning", c.key.ID)
			}
			ctx.driver.panics[c.key], ctx.owesPanic = &PanicError{Value: value, Stack: tracer.Self().Stack}, true
		})
	}()
	record = new(ctx.driver.attempts(step, c))
}

// attempts calls the step's function until it succeeds or may not be retried.
func (d *driver) attempts(step *task, c call) Record {
	backoff := step.retry.backoff
	for attempt := 1; ; attempt++ {
		event := c.event(tracer.StepRun)
		event.Count = attempt
		d.Recorder.Emit(event)
		value, err := d.attempt(step)
		if err == nil {
			return Record{Value: value}
		}

		event.Kind, event.Text = tracer.StepFail, err.Error()
		if _, isPermanent := errors.AsType[permanent](err); isPermanent || attempt >= step.retry.attempts {
			d.Recorder.Emit(event)
			return Record{Failed: true, Error: event.Text}
		}
		event.Value = backoff.String()
		d.Recorder.Emit(event)
		d.Clock.Sleep(backoff)
		backoff = max(backoff, min(2*backoff, 24*time.Hour))
	}
}

func (d *driver) attempt(step *task) (json.RawMessage, error) {
	if d.Fault != nil {
		if err := d.Fault(step.key); err != nil {
			return nil, err
		}
	}
	return step.work()
}

// save needs driver.mu. It says that a step is saved only once it is.
func (ctx *Context) save(c call, record Record) {
	if err := ctx.driver.Memo.Save(c.key, record); err != nil {
		ctx.fatal = fmt.Errorf("saving step %q: %w", c.key.ID, err)
		return
	}
	if !record.Until.IsZero() {
		return
	}
	event := c.event(tracer.MemoSave)
	event.Value = tracer.Preview(record.Value)
	if record.Failed {
		event.State, event.Text = "error", record.Error
	}
	ctx.driver.Recorder.Emit(event)
}
