//go:build !js

package lab

import (
	"reentry/sim"
	"reentry/sim/internal/wire"
	"reentry/sim/lab/store"
	"reentry/tracer"
)

// open loads a memo file, and writes every later change to it.
func (m *memo) open(path string) error {
	file, err := store.Open(path)
	if err != nil {
		return err
	}
	m.disk = memoFile{file}
	state := file.State()
	m.state = memoState{Ahead: state.Ahead, Input: state.Input, Cancelled: state.Cancelled, File: state.File, Function: state.Function}
	for _, signal := range state.Inbox {
		m.state.Inbox = append(m.state.Inbox, sim.Signal(signal))
	}
	m.opened = m.state
	for key, record := range file.All() {
		m.history = wire.Append(m.history, wire.SaveMessage(key, record))
		if record.Until.IsZero() {
			m.loaded = append(m.loaded, savedEvent(tracer.MemoLoad, key, record))
		}
	}
	for _, effect := range file.Effects() {
		loaded := tracer.Event{Kind: tracer.EffectLoad, Run: tracer.NoRun, Text: effect.Name, Value: effect.Key}
		m.history, m.loaded = wire.Append(m.history, loaded), append(m.loaded, loaded)
	}
	return nil
}

type memoFile struct{ *store.Memo }

func (f memoFile) addEffect(name, key string) error {
	return f.AddEffect(store.Effect{Name: name, Key: key})
}

func (f memoFile) saveState(s memoState) error {
	state := store.State{Ahead: s.Ahead, Input: s.Input, Cancelled: s.Cancelled, File: s.File, Function: s.Function}
	for _, signal := range s.Inbox {
		state.Inbox = append(state.Inbox, store.Signal(signal))
	}
	return f.SaveState(state)
}
