package sim

import (
	"encoding/json"
	"errors"
	"reflect"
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

// Select is a race with the same winner in every run. It returns the index of
// the case that finished first, and that case's error.
//
//	switch first, err := sim.Select(ctx, sim.OnEvent("paid", month, &paid), sim.OnSleep("expire", time.Hour)); {
//
// Go's own select cannot do this: on replay every finished step answers at once,
// and the scheduler picks the winner. A step that loses still runs to its end.
// A wait that loses is over, and doesn't consume an event.
func Select(ctx *Context, cases ...Case) (first int, err error) {
	steps := make([]*task, len(cases))
	for i, c := range cases {
		if c.begin == nil {
			return -1, errors.New("sim: a Case comes from OnStep, OnSleep or OnEvent")
		}
		steps[i] = c.begin()
	}
	if len(steps) == 0 {
		return -1, errors.New("sim: Select needs a case")
	}
	if first, err = ctx.await(steps...); err != nil {
		return -1, err
	}
	return first, cases[first].win(ctx, steps[first])
}

// A Case is one contender in a [Select].
type Case struct {
	begin func() *task
	win   func(*Context, *task) error
}

// OnStep is a [Step]. If it wins, its result is stored, unless result is nil.
func OnStep[T any](id string, fn func() (T, error), result *T, opts ...StepOption) Case {
	return Case{func() *task { return newStep(id, fn, opts) }, storeIn(result)}
}

// OnSleep is a [Sleep].
func OnSleep(id string, d time.Duration) Case {
	return Case{func() *task { return newWait(id, replay.Wait{Length: d}) }, storeIn[json.RawMessage](nil)}
}

// OnEvent is a [Wait], which also ends when it times out. If it wins, the event's value
// is stored, unless value is nil.
func OnEvent[T any](event string, timeout time.Duration, value *T) Case {
	return Case{func() *task {
		wait := newWait(event, replay.Wait{Length: timeout, Event: event})
		if isWanted(value) {
			wait.Type = typeOf[T]{}
		}
		return wait
	}, storeIn(value)}
}

// isWanted reports whether the caller wants the value. If not, any JSON is accepted.
func isWanted[T any](place *T) bool {
	return place != nil && reflect.TypeFor[T]() != reflect.TypeFor[struct{}]()
}

func storeIn[T any](place *T) func(*Context, *task) error {
	return func(ctx *Context, step *task) (err error) {
		if isWanted(place) {
			*place, err = resultOf[T](ctx, step)
		} else {
			_, err = resultOf[json.RawMessage](ctx, step)
		}
		return err
	}
}
