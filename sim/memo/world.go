package memo

import (
	"encoding/json"
	"fmt"
	"time"
)

// A World is the state outside a workflow and its memo. It lasts as long as the
// memo does, so pass the same one each time you resume the workflow.
type World struct {
	Input     json.RawMessage // what the workflow was started with
	Cancelled time.Time       // when the workflow was asked to stop; zero if it wasn't
	Ledger    map[Entry]bool  // the effects performed so far; sim.Effect adds to it

	// Given, if set, can supply a step's result. The step's function is then not called.
	Given func(Key) (json.RawMessage, bool)
}

// An Entry is an effect in the ledger of a [World].
type Entry struct {
	Name string // what was done, such as "charge"
	Key  string // its idempotency key, or empty
}

// A Signal is an outside event that a workflow can wait for.
type Signal struct {
	Name  string          // the name that sim.Wait asks for
	Value json.RawMessage // what sim.Wait returns
	At    time.Time       // when it was sent
}

// A WaitingError reports that the workflow can't continue until a certain time
// or an outside event.
type WaitingError struct {
	Step  string    // the wait that ends first: a sleep's ID, or the name of the event
	Event bool      // whether a [Signal] with that name would end it sooner
	Until time.Time // when it ends, on the engine's clock
}

func (e *WaitingError) Error() string {
	until := e.Until.UTC().Format(time.RFC3339)
	if e.Event {
		return fmt.Sprintf("waiting for the event %q until %s", e.Step, until)
	}
	return fmt.Sprintf("sleeping in %q until %s", e.Step, until)
}
