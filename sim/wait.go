package sim

import (
	"time"

	"reentry/sim/internal/replay"
)

// A Clock tells the time for [Sleep] and [Wait], and passes it between retries.
type Clock interface {
	Now() time.Time
	Sleep(time.Duration)
}

type wallClock struct{}

func (wallClock) Now() time.Time        { return time.Now() }
func (wallClock) Sleep(d time.Duration) { time.Sleep(d) }

// Sleep is a step that ends d after it was first reached. Only that time is
// kept: [Run] returns a [*WaitingError], and the process is free to exit.
func Sleep(ctx *Context, id string, d time.Duration) error {
	_, err := Select(ctx, OnSleep(id, d))
	return err
}

// Wait is a step, with the event's name for its ID, that gives the value of the
// next [Signal] of that name, even one sent before it was reached. If none is
// sent within timeout it gives [ErrTimeout]. It waits as [Sleep] does.
// A value that does not fit T is refused, and the wait goes on; struct{} takes any.
func Wait[T any](ctx *Context, event string, timeout time.Duration) (T, error) {
	var value T
	_, err := Select(ctx, OnEvent(event, timeout, &value))
	return value, err
}

func newWait(id string, wait replay.Wait) *task {
	return &task{Call: replay.Call{Key: Key{ID: id}, Wait: &wait}}
}
