package sim

import (
	"time"

	"reentry/sim/internal/replay"
)

// A Clock provides the time for [Sleep] and [Wait], and sleeps between retries.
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

// Wait returns the value of the next [Signal] named event, even one that was sent
// earlier, or [ErrTimeout] if none is sent in time. It is a step whose ID is event,
// and it waits like [Sleep]. A value that doesn't fit T is refused, and the wait
// continues. To accept any value, use struct{}.
func Wait[T any](ctx *Context, event string, timeout time.Duration) (T, error) {
	var value T
	_, err := Select(ctx, OnEvent(event, timeout, &value))
	return value, err
}

func newWait(id string, wait replay.Wait) *task {
	return &task{Call: replay.Call{Key: Key{ID: id}, Wait: &wait}}
}
