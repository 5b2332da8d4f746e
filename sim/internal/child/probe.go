package child

import (
	"sync"
	"sync/atomic"

	"reentry/sim/internal/observe/census"
	"reentry/sim/internal/wire"
	"reentry/tracer"
)

// A probe looks inside a Go program, for a job with Lines or Stacks.
type probe struct {
	job    *wire.Job
	files  census.Files
	events atomic.Int64 // in the trace so far, plus stacks that were too deep to record

	tooLong, tooDeep sync.Once

	mu       sync.Mutex
	lastRun  int
	owners   map[int]tracer.Event // by goroutine, with its Run, Step and Repeat
	stepping map[int]bool         // the goroutines that are in a step's function
	parallel bool                 // two goroutines of the program may have run at once
	deferred map[deferredCall]Site
}

// inside is nil unless a Go program is running with Lines or Stacks.
var inside atomic.Pointer[probe]

func newProbe(files census.Files, job *wire.Job) *probe {
	p := &probe{job: job, files: files, owners: map[int]tracer.Event{}, stepping: map[int]bool{}, deferred: map[deferredCall]Site{}}
	p.events.Store(int64(job.Recorded))
	return p
}

func (p *probe) readsStacks() bool {
	return p != nil && p.job.Stacks && p.events.Load() < wire.MostFramed
}

// complete adds the caller's frames to an event that it is making, and reports
// whether the event is to be sent.
func (p *probe) complete(e *tracer.Event) bool {
	framed := p.readsStacks()
	if !framed && e.Kind == tracer.Recover {
		return false
	}
	p.events.Add(1)
	p.follow(e)
	// These events are not about the goroutine that reports them.
	noticed := e.Stack != "" || e.Kind == tracer.Exited || e.Kind == tracer.GC && e.State != tracer.StateForced
	if framed && !noticed {
		frames, _ := p.files.Frames()
		*e = wire.WithFrames(*e, frames)
	}
	return true
}

// follow tracks which run and step each goroutine belongs to.
func (p *probe) follow(e *tracer.Event) {
	if e.Kind != tracer.Enter && e.Kind != tracer.StepRun && e.Kind != tracer.StepFail && e.Kind != tracer.MemoSave {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	switch e.Kind {
	case tracer.Enter:
		p.lastRun, p.owners[e.Goroutine] = e.Run, tracer.Event{Run: e.Run}
		clear(p.stepping) // a step that panicked reported no end
	case tracer.StepRun:
		p.stepping[e.Goroutine], p.owners[e.Goroutine] = true, tracer.Event{Run: e.Run, Step: e.Step, Repeat: e.Repeat}
		p.parallel = p.parallel || len(p.stepping) > 1
	default:
		delete(p.stepping, e.Goroutine)
	}
}

// event returns an event for the calling goroutine, at a place in the program.
func (p *probe) event(kind tracer.Kind, at Site) tracer.Event {
	self := tracer.Self()
	p.mu.Lock()
	defer p.mu.Unlock()
	e, known := p.owners[self.ID]
	if !known { // the program started it
		if e, known = p.owners[self.Parent]; !known {
			e.Run = p.lastRun
		}
		p.owners[self.ID], p.parallel = e, true
	}
	e.Kind, e.Goroutine = kind, self.ID
	return at.on(e)
}

// A Site is a line of the program, in one call of its function.
type Site struct {
	function    string
	line, depth int // among the program's frames, from 1
}

func (s Site) on(e tracer.Event) tracer.Event {
	e.Text, e.Line, e.Count = s.function, s.line, s.depth
	return e
}

// siteOf returns the innermost of the program's frames.
func siteOf(frames []tracer.Frame) (s Site) {
	for _, frame := range frames {
		if frame.File != "" {
			continue
		}
		if s.depth++; s.depth == 1 {
			s.function, s.line = frame.Func, frame.Line
		}
	}
	return s
}

// stack returns the caller's frames, or nil if the stack is too deep. Reading all of a runaway recursion
// at each call would take forever.
func (p *probe) stack() []tracer.Frame {
	frames, whole := p.files.Frames()
	if !whole {
		p.events.Add(1)
		return nil
	}
	return frames
}
