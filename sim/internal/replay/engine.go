// Package replay holds the rules of replay: how a step gets its key, what the
// memo keeps and in which order, when an attempt is made again, when a wait
// ends, and what counts as a mistake.
//
// It is a state machine with no goroutine, clock or language of its own. A host
// enters the workflow, stops it, and calls its functions. For each [Run] it
//
//  1. gives every call that the workflow makes to [Run.Ask], and hands back
//     those that have finished, calling [Run.Take] for each;
//  2. stops the workflow at those that have not;
//  3. gives each of these to [Run.Begin] and, if that says so, calls the
//     step's function between [Run.Attempt] and [Run.Attempted];
//  4. makes another run, unless the workflow returned or [Run.Waiting] says that
//     none could get further.
//
// Nothing here is safe for concurrent use.
package replay

import (
	"encoding/json"
	"fmt"
	"iter"
	"time"

	"reentry/sim/memo"
	"reentry/tracer"
)

// The public data types, so that a host needs only this package.
type (
	Key          = memo.Key
	Record       = memo.Record
	Memo         = memo.Memo
	Signal       = memo.Signal
	World        = memo.World
	Entry        = memo.Entry
	WaitingError = memo.WaitingError
)

// Within separates the ID of a step that invoked a function from the IDs of that
// function's own steps, as in "call::charge".
const Within = "::"

// A Config configures an [Engine]. Only Now is required.
type Config struct {
	Memo    Memo
	Now     func() time.Time
	Inbox   []Signal
	World   World
	Fault   func(Key) error    // if it returns an error, that attempt fails without calling the step
	Observe func(tracer.Event) // receives every event
}

// An Engine holds the state that lasts from one run of a workflow to the next.
type Engine struct {
	config   Config
	settings Settings
	err      error
	warned   map[warning]bool
	ids      int // the most IDs that a run has used, to size the next map

	lastAt    time.Time // of the latest result that is known
	lastOrder int
	scanned   bool // lastAt and lastOrder cover the whole memo
}

// New returns an Engine that has made no run.
func New(config Config) *Engine {
	if config.Memo == nil {
		config.Memo = memo.MapMemo{}
	}
	if config.World.Ledger == nil {
		config.World.Ledger = map[Entry]bool{}
	}
	if config.World.Given == nil {
		config.World.Given = func(Key) (json.RawMessage, bool) { return nil, false }
	}
	saved, _ := config.Memo.(memo.MapMemo)
	return &Engine{config: config, settings: SettingsOf(config.Memo), warned: map[warning]bool{}, ids: len(saved)}
}

// Err returns the error that kept a result from being saved. The host must then stop.
func (e *Engine) Err() error { return e.err }

// Ignores reports whether an effect has a key that has been used.
func (e *Engine) Ignores(entry Entry) bool { return entry.Key != "" && e.config.World.Ledger[entry] }

// Effect performs an effect, unless the ledger already has its name and key.
func (e *Engine) Effect(at *Call, entry Entry, code tracer.Code) {
	event := at.Event(tracer.Effect)
	event.Text, event.Value, event.State, event.Code = entry.Name, entry.Key, tracer.StateDone, code
	if e.Ignores(entry) {
		event.State = tracer.StateIgnored
	}
	e.config.World.Ledger[entry] = true
	e.observe(event)
}

func (e *Engine) observe(event tracer.Event) {
	if e.config.Observe != nil {
		e.config.Observe(event)
	}
}

// save stores a record, and reports whether that worked.
func (e *Engine) save(c *Call, record Record) bool {
	if err := e.config.Memo.Save(c.Key, record); err != nil {
		e.err = fmt.Errorf("saving step %q: %w", c.Key.ID, err)
		return false
	}
	c.Record, c.saved = record, true
	return true
}

// note keeps track of the latest result.
func (e *Engine) note(record Record) {
	e.lastOrder = max(e.lastOrder, record.Order)
	if record.At.After(e.lastAt) {
		e.lastAt = record.At
	}
}

// next returns the time and the order for a result that comes now. Neither is
// before that of any saved result, even if the clock was set back.
func (e *Engine) next() (at time.Time, order int) {
	for _, m := range []Memo{e.config.Memo, e.settings.Script} { // unscripted results come after all of the script's
		if listed, ok := m.(interface{ All() iter.Seq2[Key, Record] }); ok && !e.scanned {
			for _, record := range listed.All() {
				e.note(record)
			}
		}
	}
	e.scanned = true
	if at = e.config.Now().Round(0); at.Before(e.lastAt) {
		at = e.lastAt
	}
	return at, e.lastOrder + 1
}
