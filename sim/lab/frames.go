package lab

import (
	"io/fs"
	"maps"
	"slices"

	"reentry/sim/internal/wire"
	"reentry/tracer"
)

// framed gives an event that has a Go stack dump the frames in it, and notes
// the files that an event's frames are in.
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

// recordSources adds the text of each of the engine's files that a frame has newly named.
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
