package replay

import (
	"cmp"
	"encoding/json"
	"iter"
	"maps"
	"slices"
	"sort"
	"time"
)

// A Key names one step of a workflow.
type Key struct {
	ID     string
	Repeat int // how often the ID had already come up in the run, so that a loop can reuse it
}

// Within parts the name of a step from the ID of one that belongs to the
// function which it invoked, as in "call::charge".
const Within = "::"

// A Record is what the memo holds for a step. It is finished, with a result or
// a failure, unless it has an Until.
type Record struct {
	Value  json.RawMessage `json:"value,omitempty"`
	Failed bool            `json:"failed,omitempty"`
	Error  string          `json:"error,omitempty"`
	Until  time.Time       `json:"until,omitzero"` // when the wait ends, or the next attempt is due

	// Of a finished step.
	At        time.Time `json:"at,omitzero"`         // when it finished
	Order     int       `json:"order,omitempty"`     // from 1, as they were saved
	Cancelled bool      `json:"cancelled,omitempty"` // it failed since the workflow was asked to stop

	// Of an unfinished one.
	Attempts    int  `json:"attempts,omitempty"`     // how many have failed
	AfterCancel bool `json:"after_cancel,omitempty"` // it is clean-up, which the cancellation does not end
}

// Compare orders finished steps by when they finished, which decides a race.
// The order of saving is not enough: a wait is saved only when a run notices
// that it has ended.
func Compare(a, b Record) int { return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.Order, b.Order)) }

// Enqueue adds a finished step to those that wait to be handed over, which are
// in the order of [Compare]. A tie goes to the one that was asked for first.
func Enqueue[S interface{ record() Record }](ready []S, s S) []S {
	at := sort.Search(len(ready), func(i int) bool { return Compare(ready[i].record(), s.record()) > 0 })
	return slices.Insert(ready, at, s)
}

func (c *Call) record() Record { return c.Record }

// A Memo is all that a workflow remembers from one run to the next. It is
// called from one goroutine at a time.
//
// Under a clock that can stand still, it needs the All method of [MapMemo] too,
// or steps that finish at the same time in different processes may swap places.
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

// All yields each record, in no order.
func (m MapMemo) All() iter.Seq2[Key, Record] { return maps.All(m) }
