package sim

import (
	"encoding/json"
	"time"
)

// A Key names one step of a workflow.
type Key struct {
	ID     string
	Repeat int // how often the ID had already come up in the run, so that a loop can reuse it
}

// A Record is what the memo holds for a step: a result, a failure, or a wait
// that has not ended.
type Record struct {
	Value  json.RawMessage `json:"value,omitempty"`
	Failed bool            `json:"failed,omitempty"`
	Error  string          `json:"error,omitempty"`
	Until  time.Time       `json:"until,omitzero"` // when the wait ends; zero in a finished step
}

// A Memo is all that a workflow remembers from one run to the next. [Run]
// calls it from one goroutine at a time.
type Memo interface {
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
