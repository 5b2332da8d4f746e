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
	"reentry/sim/lab/store"
	"reentry/tracer"
)

// A memo is what the host keeps for a workflow between its processes.
type memo struct {
	disk    *store.Memo // nil if it is only in memory
	history []byte      // saves and effects, ready to hand to a child
	state   store.State
	opened  store.State    // as the file had it
	loaded  []tracer.Event // what was in the file
}

func openMemo(path string) (*memo, error) {
	if path == "" {
		return &memo{}, nil
	}
	disk, err := store.Open(path)
	if err != nil {
		return nil, err
	}
	m := &memo{disk: disk, state: disk.State(), opened: disk.State()}
	for key, record := range disk.All() {
		m.history = wire.Append(m.history, wire.SaveMessage(key, record))
		if record.Until.IsZero() {
			m.loaded = append(m.loaded, savedEvent(tracer.MemoLoad, key, record))
		}
	}
	for _, effect := range disk.Effects() {
		loaded := tracer.Event{Kind: tracer.EffectLoad, Run: tracer.NoRun, Text: effect.Name, Value: effect.Key}
		m.history, m.loaded = wire.Append(m.history, loaded), append(m.loaded, loaded)
	}
	return m, nil
}

func savedEvent(kind tracer.Kind, key sim.Key, record sim.Record) tracer.Event {
	e := tracer.Event{Kind: kind, Run: tracer.NoRun, Step: key.ID, Repeat: key.Repeat, Value: tracer.Preview(record.Value)}
	if record.Failed {
		e.State, e.Text, e.Value = tracer.StateError, record.Error, ""
	}
	return e
}

func (m *memo) save(key sim.Key, record sim.Record) error {
	if m.disk != nil {
		if err := m.disk.Save(key, record); err != nil {
			return err
		}
	}
	m.history = wire.Append(m.history, wire.SaveMessage(key, record))
	return nil
}

func (m *memo) addEffect(name, key string) error {
	if m.disk != nil {
		if err := m.disk.AddEffect(store.Effect{Name: name, Key: key}); err != nil {
			return err
		}
	}
	m.history = wire.Append(m.history, tracer.Event{Kind: tracer.EffectLoad, Text: name, Value: key})
	return nil
}

// setInput refuses to change the input of a workflow that has begun, as its
// saved steps came from the old one.
func (m *memo) setInput(input json.RawMessage) error {
	switch old := m.state.Input; {
	case input == nil, old != nil && sameJSON(old, input):
		return nil
	case len(m.history) == 0: // nothing came of it, as when it did not fit
	case old != nil:
		return fmt.Errorf("its workflow began with another input, %.200s: leave the input out to resume it, or use a new file", old)
	default:
		return errors.New("its workflow began with no input: leave the input out to resume it, or use a new file")
	}
	return m.change(func(s *store.State) { s.Input = input })
}

// sameJSON passes over spacing and the order of fields.
func sameJSON(a, b json.RawMessage) bool {
	decode := func(text []byte) (value any) {
		decoder := json.NewDecoder(bytes.NewReader(text))
		decoder.UseNumber() // large IDs would round to the same float
		_ = decoder.Decode(&value)
		return value
	}
	return reflect.DeepEqual(decode(a), decode(b))
}

func (m *memo) now(epoch time.Time) time.Time { return wire.Now(epoch, m.state.Ahead) }

func (m *memo) advance(d time.Duration) error {
	if m.state.Ahead+d < m.state.Ahead {
		return errors.New("the clock cannot be moved by more than 292 years in all")
	}
	return m.change(func(s *store.State) { s.Ahead += d })
}

func (m *memo) send(signal sim.Signal, most int64) error {
	if err := checkValue("the event's value", signal.Value, most); err != nil {
		return err
	}
	return m.change(func(s *store.State) { s.Inbox = append(slices.Clip(s.Inbox), store.Signal(signal)) })
}

// discard blanks a signal. Its place stays, since a running child knows the others by theirs.
func (m *memo) discard(i int) error {
	return m.change(func(s *store.State) {
		if s.Inbox = slices.Clone(s.Inbox); 0 <= i && i < len(s.Inbox) {
			s.Inbox[i] = store.Signal{At: s.Inbox[i].At}
		}
	})
}

// cancel keeps the time of the first request, since a workflow hears of it once.
func (m *memo) cancel(at time.Time) error {
	if !m.state.Cancelled.IsZero() {
		return nil
	}
	return m.change(func(s *store.State) { s.Cancelled = at })
}

func (m *memo) inbox() (signals []sim.Signal) {
	for _, signal := range m.state.Inbox {
		signals = append(signals, sim.Signal(signal))
	}
	return signals
}

func (m *memo) change(edit func(*store.State)) error {
	state := m.state
	if edit(&state); m.disk != nil {
		if err := m.disk.SaveState(state); err != nil {
			return err
		}
	}
	m.state = state
	return nil
}

// restore takes back the events, clock moves and cancellation that came since the file was opened.
func (m *memo) restore() error {
	if reflect.DeepEqual(m.state, m.opened) {
		return nil
	}
	return m.change(func(s *store.State) { *s = m.opened })
}

func (m *memo) close() error {
	if m.disk == nil {
		return nil
	}
	return m.disk.Close()
}
