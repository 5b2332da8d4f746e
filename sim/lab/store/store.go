// Package store keeps a workflow's memo on disk, in a bbolt file.
package store

import (
	"cmp"
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"slices"
	"time"

	"go.etcd.io/bbolt"

	"reentry/sim"
)

// A Memo is a [sim.Memo] that outlives its process. It holds the file's lock
// until it is closed, and is for one goroutine at a time.
type Memo struct {
	path string
	db   *bbolt.DB
	contents
}

var _ sim.Memo = (*Memo)(nil)

// State is what must be saved about a workflow besides its steps.
type State struct {
	Ahead     time.Duration   // how far the clock was moved
	Inbox     []sim.Signal    // sent, and not yet taken
	Input     json.RawMessage // nil if it was given none
	Cancelled time.Time       // when it was asked to stop, if it was
	File      string          // the code that last saved a step, if that is known
	Function  string          // and its ID, if it is an Inngest function
}

type (
	Effect = sim.Entry  // a call to an outside service that was carried out
	Signal = sim.Signal // an outside event
)

// Load implements [sim.Memo]. It does not touch the disk.
func (m *Memo) Load(key sim.Key) (sim.Record, bool) {
	step, ok := m.steps[key]
	return step.record, ok
}

// Save implements [sim.Memo]. The record is on disk when it returns. After an
// error the memo holds what it held before.
func (m *Memo) Save(key sim.Key, record sim.Record) error {
	record.Value = slices.Clone(record.Value)
	var serial uint64
	err := m.update(func(tx *bbolt.Tx) (err error) {
		serial, err = putStep(tx, key, record, m.steps[key].serial)
		return err
	})
	if err == nil {
		m.steps[key] = savedStep{serial, record}
	}
	return err
}

// All yields each step once, in the order in which they were last saved.
func (m *Memo) All() iter.Seq2[sim.Key, sim.Record] {
	return func(yield func(sim.Key, sim.Record) bool) {
		bySerial := func(a, b sim.Key) int { return cmp.Compare(m.steps[a].serial, m.steps[b].serial) }
		for _, key := range slices.SortedFunc(maps.Keys(m.steps), bySerial) {
			if !yield(key, m.steps[key].record) {
				return
			}
		}
	}
}

// State returns the state that was last saved.
func (m *Memo) State() State { return m.state.clone() }

// SaveState replaces the state, as durably as [Memo.Save].
func (m *Memo) SaveState(state State) error {
	err := m.update(func(tx *bbolt.Tx) error { return putState(tx, state) })
	if err == nil {
		m.state = state.clone()
	}
	return err
}

// Effects returns those that were added, oldest first.
func (m *Memo) Effects() []Effect { return slices.Clone(m.effects) }

// AddEffect adds to the ledger, as durably as [Memo.Save].
func (m *Memo) AddEffect(e Effect) error {
	err := m.update(func(tx *bbolt.Tx) error { return putEffect(tx, e) })
	if err == nil {
		m.effects = append(m.effects, e)
	}
	return err
}

// Close frees the file for another process.
func (m *Memo) Close() error { return m.db.Close() }

func (m *Memo) update(change func(*bbolt.Tx) error) error {
	err := m.db.Update(func(tx *bbolt.Tx) error {
		if err := m.upgrade(tx); err != nil {
			return err
		}
		return change(tx)
	})
	if err != nil {
		return fmt.Errorf("cannot save to the memo %s: %w", m.path, cause(err))
	}
	m.version = version
	return nil
}

func (s State) clone() State {
	s.Inbox, s.Input = slices.Clone(s.Inbox), slices.Clone(s.Input)
	return s
}
