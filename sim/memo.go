package sim

import "reentry/sim/internal/replay"

// A Key names one step of a workflow. Its ID is the step's, and its Repeat is
// how often that ID had already come up in the run, so that a loop can reuse it.
type Key = replay.Key

// A Record is what the memo holds for a step: a Value, or with Failed an Error,
// or with Until a wait or a backoff that has not ended. Its other fields keep
// the order of finishing and the attempts so far; it survives package json whole.
type Record = replay.Record

// A Memo is all that a workflow remembers from one run to the next:
//
//	Load(Key) (Record, bool)
//	Save(Key, Record) error // returns once the record is as durable as it can be made
//
// [Run] calls it from one goroutine at a time.
type Memo = replay.Memo

// MapMemo is a [Memo] that lasts as long as the process: a map[Key]Record.
type MapMemo = replay.MapMemo

// A Signal is an outside event, for [Wait]: its Name, its Value in JSON, and At,
// the time when it was sent.
type Signal = replay.Signal

// A World is what lies outside a workflow and its memo, and lasts as long:
//
//	Input     json.RawMessage                   // for Input
//	Cancelled time.Time                         // when it was asked to stop; zero if it was not
//	Ledger    map[Entry]bool                    // the effects done so far, to which Effect adds
//	Given     func(Key) (json.RawMessage, bool) // a value for a step to give, in place of calling it
type World = replay.World

// An Entry is the Name and the Key of an [Effect].
type Entry = replay.Entry
