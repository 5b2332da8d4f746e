package sim

import (
	"errors"
	"fmt"
	"time"
)

var (
	// ErrUnfinished is what [Run] gives, with Options.Once, for a workflow that needs another run.
	ErrUnfinished = errors.New("the workflow needs another run")
	// ErrTimeout is what [Wait] gives if its event did not come in time.
	ErrTimeout = errors.New("timed out")
)

// A StepError is a step's saved failure. The message is all that a memo keeps
// of an error, so errors.Is and errors.As do not find the original in any run.
type StepError struct {
	Step    string
	Message string
}

func (e *StepError) Error() string { return e.Message }

// A PanicError is a panic that the workflow did not recover from.
type PanicError struct {
	Value any // as recover gave it
	Stack string
}

func (e *PanicError) Error() string { return fmt.Sprint("panic: ", e.Value) }

// A WaitingError says that the workflow can go no further until a time or an
// outside event.
type WaitingError struct {
	Step  string    // the wait that ends first
	Event bool      // a signal with the step's name would end it sooner
	Until time.Time // on Options.Clock
}

func (e *WaitingError) Error() string {
	until := e.Until.UTC().Format(time.RFC3339)
	if e.Event {
		return fmt.Sprintf("waiting for the event %q until %s", e.Step, until)
	}
	return fmt.Sprintf("sleeping in %q until %s", e.Step, until)
}
