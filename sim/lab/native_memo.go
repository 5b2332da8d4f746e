//go:build !js

package lab

import (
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
	m.disk, m.state = memoFile{file}, memoState(file.State())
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

func (f memoFile) saveState(s memoState) error { return f.SaveState(store.State(s)) }
