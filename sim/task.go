package sim

import (
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	"reentry/sim/internal/observe/shape"
	"reentry/sim/internal/replay"
	"reentry/tracer"
)

// A task is one call of a step, a sleep or a wait.
type task struct {
	replay.Call
	work   work // nil for a sleep or a wait
	missed bool // it went to the interrupt, which may keep it
}

// spareTasks recycles the tasks of memo hits. That makes replay about a quarter faster.
var spareTasks = sync.Pool{New: func() any { return new(task) }}

func newStep[T any](id string, fn func() (T, error), opts []StepOption) *task {
	step := spareTasks.Get().(*task)
	step.Key.ID, step.Type, step.work = id, typeOf[T]{}, function[T](fn)
	for _, option := range opts {
		step.Retry = option.retry
	}
	return step
}

func (step *task) recycle() {
	if !step.missed {
		*step = task{}
		spareTasks.Put(step)
	}
}

// work is a step's function with its result type erased.
type work interface {
	do(*watch, *task) (json.RawMessage, error)
}

type function[T any] func() (T, error)

func (fn function[T]) do(w *watch, step *task) (json.RawMessage, error) {
	result, err := fn()
	if err != nil {
		return nil, err
	}
	value, err := json.Marshal(result)
	if err != nil {
		return nil, Permanent(fmt.Errorf("the result of step %q cannot be saved: %w", step.Key.ID, err))
	}
	if w.recorder != nil {
		w.warn(&step.Call, tracer.CodeLossyResult, shape.Loss(step.Key.ID, result, value))
	}
	return value, nil
}

type typeOf[T any] struct{}

func (typeOf[T]) Fits(value json.RawMessage) error { return json.Unmarshal(value, new(T)) }

func callsOf(steps []*task) []*replay.Call {
	calls := make([]*replay.Call, len(steps))
	for i, step := range steps {
		calls[i] = &step.Call
	}
	return calls
}

func anyWork(steps []*task) bool {
	return slices.ContainsFunc(steps, func(step *task) bool { return step.work != nil })
}
