// Package memo defines the data that a workflow keeps between runs: its saved
// steps ([Memo], [Key], [Record]) and its surroundings ([World], [Signal]).
//
// Package sim has an alias for each type, so most programs don't import this one.
package memo

import (
	"encoding/json"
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
