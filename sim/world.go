package sim

import (
	"encoding/json"
	"fmt"

	"reentry/sim/internal/replay"
	"reentry/sim/memo"
	"reentry/tracer"
)

// These types are defined in package [reentry/sim/memo], which documents their fields.
type (
	Key          = memo.Key          // identifies a step
	Record       = memo.Record       // the saved state of a step
	Memo         = memo.Memo         // stores a Record for each Key
	MapMemo      = memo.MapMemo      // a Memo in memory
	Signal       = memo.Signal       // an outside event, for [Wait]
	World        = memo.World        // the input, the cancellation and the ledger of effects
	Entry        = memo.Entry        // an [Effect] in the ledger
	WaitingError = memo.WaitingError // the workflow is waiting for a time or an event
)

// Input returns what the workflow was started with, the same in every run. With
// no input it returns the zero T.
func Input[T any](ctx *Context) (T, error) {
	var input, zero T
	if given := ctx.driver.World.Input; len(given) > 0 {
		if err := json.Unmarshal(given, &input); err != nil {
			return zero, fmt.Errorf("the workflow's input does not fit its type: %w", err)
		}
	}
	return input, nil
}

// Effect stands for a call to an outside service, such as a charge or an email.
// Call it inside a step. If the same name and key were used before, the effect is
// ignored, as with an idempotency key. An effect with an empty key is never ignored.
func Effect(ctx *Context, name, key string) {
	ctx.driver.withEngine(ctx.run.Number, func(e *replay.Engine, at *replay.Call) { e.Effect(at, Entry{Name: name, Key: key}, "") })
}

func (d *driver) withEngine(run int, act func(*replay.Engine, *replay.Call)) {
	self := tracer.Self()
	at := replay.Call{Run: run, Goroutine: self.ID}
	at.Line, _ = d.census.Caller(self.ID)
	if step := d.census.StepOf(self); step != nil {
		at.Key = *step
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	act(d.engine, &at)
}
