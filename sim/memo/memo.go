// Package memo defines the data that a workflow keeps between runs: its saved
// steps ([Memo], [Key], [Record]) and its surroundings ([World], [Signal]).
//
// Package sim has an alias for each type, so most programs don't import this one.
package memo

import (
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"time"
)

// A Key identifies one step of a workflow.
type Key struct {
	ID     string // the ID that the workflow gave the step
	Repeat int    // how many times the run had already used that ID, so that a loop can reuse it
}

// A Record is the saved state of one step. The step has finished if Until is zero.
//
// A [Memo] must store every field. A Record survives package json unchanged.
type Record struct {
	Value  json.RawMessage `json:"value,omitempty"`  // the step's result
	Failed bool            `json:"failed,omitempty"` // the step failed instead
	Error  string          `json:"error,omitempty"`  // the message that it failed with
	Until  time.Time       `json:"until,omitzero"`   // when the wait ends, or the next attempt is due

	// These are set once the step has finished. At and Order decide who wins a race.
	At        time.Time `json:"at,omitzero"`         // when it finished
	Order     int       `json:"order,omitempty"`     // its position among the saved results, from 1
	Cancelled bool      `json:"cancelled,omitempty"` // it failed because the workflow was canceled

	// These are set while the step is unfinished.
	Attempts    int  `json:"attempts,omitempty"`     // how many attempts have failed
	AfterCancel bool `json:"after_cancel,omitempty"` // it began after the cancellation, which therefore doesn't end it
}

// A Memo is everything that a workflow remembers from one run to the next. The
// engine calls it from one goroutine at a time.
//
// If the clock can stand still, a Memo should also have the All method of
// [MapMemo]. Otherwise, steps that finish at the same instant in different
// processes may be replayed in the wrong order.
type Memo interface {
	// Load returns the record that was last saved for a key, if there is one.
	Load(Key) (Record, bool)
	// Save returns once the record is as durable as the memo can make it.
	Save(Key, Record) error
}

// MapMemo is a [Memo] that lasts as long as the process.
type MapMemo map[Key]Record

// Load implements [Memo].
func (m MapMemo) Load(key Key) (Record, bool) {
	record, ok := m[key]
	return record, ok
}

// Save implements [Memo].
func (m MapMemo) Save(key Key, record Record) error {
	m[key] = record
	return nil
}

// All yields every record, in no particular order.
func (m MapMemo) All() iter.Seq2[Key, Record] { return maps.All(m) }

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
