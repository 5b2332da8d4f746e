package lab

import (
	"io/fs"
	"maps"
	"slices"

	"reentry/sim/internal/wire"
	"reentry/tracer"
)

// framed parses an event's Go stack dump into frames, and notes the files that its frames are in.
func (v *invocation) framed(e tracer.Event) tracer.Event {
	s := v.session
	if e.Stack != "" && v.files.Program != "" && (s.trace.Len() < wire.MostFramed || e.Kind != tracer.Parked) {
		e = wire.WithFrames(e, v.files.FramesIn(e.Stack))
	}
	for _, frame := range e.Frames() {
		if _, named := s.sourced[frame.File]; !named {
			s.sourced[frame.File] = false
		}
	}
	return e
}

// recordSources records the text of each engine file that a frame has named for the first time.
func (s *Session) recordSources() {
	for _, file := range slices.Sorted(maps.Keys(s.sourced)) {
		if s.sourced[file] || s.lab.Engine == nil {
			continue
		}
		s.sourced[file] = true
		if text, err := fs.ReadFile(s.lab.Engine, file); err == nil { // or it is not the engine's
			s.record(tracer.Event{Kind: tracer.Source, Run: tracer.NoRun, Text: file, Value: string(text)})
		}
	}
}
