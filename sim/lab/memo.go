package lab

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"reentry/sim"
	"reentry/sim/internal/wire"
	"reentry/sim/store"
	"reentry/tracer"
)

// A memo is what the host keeps for a workflow between its processes.
type memo struct {
	disk   *store.Memo // nil if it is only in memory
	saves  []byte      // ready to hand to a child
	state  store.State
	loaded []tracer.Event // what was in the file
}

func openMemo(path string) (*memo, error) {
	if path == "" {
		return &memo{}, nil
	}
	disk, err := store.Open(path)
	if err != nil {
		return nil, err
	}
	m := &memo{disk: disk, state: disk.State()}
	for key, record := range disk.All() {
		message := wire.SaveMessage(key, record)
		m.saves = wire.Append(m.saves, message)
		if record.Until.IsZero() {
			m.loaded = append(m.loaded, savedEvent(tracer.MemoLoad, message))
		}
	}
	return m, nil
}

// savedEvent tells of the record in a save message.
func savedEvent(kind tracer.Kind, message tracer.Event) tracer.Event {
	message.Kind, message.Run, message.Value = kind, tracer.NoRun, tracer.Preview([]byte(message.Value))
	return message
}

func (m *memo) save(message tracer.Event) error {
	if m.disk != nil {
		if err := m.disk.Save(wire.Saved(message)); err != nil {
			return err
		}
	}
	m.saves = wire.Append(m.saves, message)
	return nil
}

func (m *memo) now(epoch time.Time) time.Time { return wire.Now(epoch, m.state.Ahead) }

func (m *memo) advance(d time.Duration) error {
	state := m.state
	if state.Ahead += d; state.Ahead < m.state.Ahead {
		return errors.New("the clock cannot be moved by more than 292 years in all")
	}
	return m.setState(state)
}

func (m *memo) send(signal sim.Signal, most int64) error {
	if size := int64(len(signal.Value)); size > most {
		return fmt.Errorf("the event's value has %s, and the limit is %s", inBytes(size), inBytes(most))
	}
	state := m.state
	state.Inbox = append(slices.Clip(state.Inbox), store.Signal(signal))
	return m.setState(state)
}

func (m *memo) inbox() (signals []sim.Signal) {
	for _, signal := range m.state.Inbox {
		signals = append(signals, sim.Signal(signal))
	}
	return signals
}

func (m *memo) setState(state store.State) error {
	if m.disk != nil {
		if err := m.disk.SaveState(state); err != nil {
			return err
		}
	}
	m.state = state
	return nil
}

func (m *memo) close() error {
	if m.disk == nil {
		return nil
	}
	return m.disk.Close()
}
