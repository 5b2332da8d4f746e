package sim

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	"reentry/sim/internal/replay"
)

var (
	// ErrUnfinished is returned by [Run], with Options.Once, if the workflow needs another run.
	ErrUnfinished = errors.New("the workflow needs another run")
	// ErrTimeout is returned by [Wait] if its event didn't arrive in time.
	ErrTimeout = replay.ErrTimeout
	// ErrCancelled ends every open wait when the workflow is asked to stop. If no
	// wait is open, the next new step fails with it. That happens only once: later
	// steps are executed as usual, so that the workflow can clean up.
	ErrCancelled = replay.ErrCancelled
)

// A StepError is a step's saved failure. The message is all that a memo keeps
// of an error, so errors.Is and errors.As do not find the original in any run.
type StepError struct {
	Step    string
	Message string
}

func (e *StepError) Error() string { return e.Message }

// Is reports false. A traced run warns if the original error would have matched.
func (e *StepError) Is(target error) bool {
	warnIfMatched(e, "errors.Is", func(original error) bool {
		if original == nil && target != ErrTimeout { // only the message is left to compare
			return strings.HasSuffix(": "+e.Message, ": "+target.Error())
		}
		return errors.Is(original, target)
	})
	return false
}

// As reports false, and warns as [StepError.Is] does.
func (e *StepError) As(target any) bool {
	warnIfMatched(e, "errors.As", func(original error) bool {
		return errors.As(original, reflect.New(reflect.TypeOf(target).Elem()).Interface())
	})
	return false
}

// A PanicError is a panic that the workflow did not recover from.
type PanicError struct {
	Value any // what recover returned
	Stack string
}

func (e *PanicError) Error() string { return fmt.Sprint("panic: ", e.Value) }
