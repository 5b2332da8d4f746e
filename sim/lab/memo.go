package lab

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"reentry/sim"
	"reentry/sim/internal/wire"
	"reentry/tracer"
)

// A memo is what the parent keeps for a workflow between its children.
type memo struct {
	disk           disk
	saves, effects []byte // as messages, ready to hand to a child
	state          wire.State
	opened         wire.State     // as the file had it
	loaded         []tracer.Event // what was in the file
}

// A disk makes each change to a memo durable before it returns.
type disk interface {
	Save(sim.Key, sim.Record) error
	AddEffect(sim.Entry) error
	SaveState(wire.State) error
	Close() error
}

// noDisk is for a memo that is only in memory.
type noDisk struct{}

func (noDisk) Save(sim.Key, sim.Record) error { return nil }
func (noDisk) AddEffect(sim.Entry) error      { return nil }
func (noDisk) SaveState(wire.State) error     { return nil }
func (noDisk) Close() error                   { return nil }

func (m *memo) save(key sim.Key, record sim.Record) error {
	if err := m.disk.Save(key, record); err != nil {
		return err
	}
	m.saves = wire.Append(m.saves, wire.SaveMessage(key, record))
	return nil
}

func (m *memo) addEffect(name, key string) error {
	if err := m.disk.AddEffect(sim.Entry{Name: name, Key: key}); err != nil {
		return err
	}
	m.effects = wire.Append(m.effects, tracer.Event{Kind: tracer.EffectLoad, Text: name, Value: key})
	return nil
}

// setInput refuses to change the input of a workflow that has started, because its saved steps came from
// the old input.
func (m *memo) setInput(input json.RawMessage) error {
	switch old := m.state.Input; {
	case input == nil, old != nil && sameJSON(old, input):
		return nil
	case len(m.saves)+len(m.effects) == 0: // no step was saved with the old input
	case old != nil:
		return fmt.Errorf("its workflow began with another input, %.200s: leave the input out to resume it, or use a new file", old)
	default:
		return errors.New("its workflow began with no input: leave the input out to resume it, or use a new file")
	}
	return m.change(func(s *wire.State) { s.Input = input })
}

// sameJSON ignores spacing and the order of fields.
func sameJSON(a, b json.RawMessage) bool {
	decode := func(text []byte) (value any) {
		decoder := json.NewDecoder(bytes.NewReader(text))
		decoder.UseNumber() // large IDs would round to the same float
		_ = decoder.Decode(&value)
		return value
	}
	return reflect.DeepEqual(decode(a), decode(b))
}

func (m *memo) advance(d time.Duration) error {
	if m.state.Ahead+d < m.state.Ahead {
		return errors.New("the clock cannot be moved by more than 292 years in all")
	}
	return m.change(func(s *wire.State) { s.Ahead += d })
}

// discard clears a signal. Its slot stays, because a running child refers to signals by index.
func (m *memo) discard(i int) error {
	return m.change(func(s *wire.State) {
		if s.Inbox = slices.Clone(s.Inbox); 0 <= i && i < len(s.Inbox) {
			s.Inbox[i] = sim.Signal{At: s.Inbox[i].At}
		}
	})
}

// change edits the state, and saves it if that made a difference.
func (m *memo) change(edit func(*wire.State)) error {
	state := m.state
	if edit(&state); reflect.DeepEqual(state, m.state) {
		return nil
	}
	if err := m.disk.SaveState(state); err != nil {
		return err
	}
	m.state = state
	return nil
}
