package child

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"reentry/sim"
	"reentry/sim/internal/observe/census"
	"reentry/sim/internal/observe/glance"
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
	p.mu.Lock()
	defer p.mu.Unlock()
	switch e.Kind {
	case tracer.Enter:
		p.lastRun, p.owners[e.Goroutine] = e.Run, tracer.Event{Run: e.Run}
		clear(p.stepping) // a step that panicked reported no end
	case tracer.StepRun:
		p.stepping[e.Goroutine], p.owners[e.Goroutine] = true, tracer.Event{Run: e.Run, Step: e.Step, Repeat: e.Repeat}
		p.parallel = p.parallel || len(p.stepping) > 1
	case tracer.StepFail, tracer.MemoSave:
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
	e.Text, e.Line, e.Count = at.function, at.line, at.depth
	return e
}

// A Site is a line of the program, in one call of its function.
type Site struct {
	function    string
	line, depth int // among the program's frames, from 1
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

// Line records that a statement is about to run. Names has a word for each
// variable, and each is a pointer, of whatever type.
func Line(names string, variables []any) {
	p := inside.Load()
	if p == nil || !p.job.Lines {
		return
	}
	if p.events.Load() >= wire.MostLined {
		p.tooLong.Do(func() { parent.recorder.Emit(wire.TooLongForLines()) })
		return
	}
	frames := p.stack()
	if frames == nil {
		p.tooDeep.Do(func() { parent.recorder.Emit(wire.TooDeepForLines(census.MostCalls)) })
		return
	}
	e := p.event(tracer.Line, siteOf(frames))
	e.Inside = &tracer.Inside{Vars: tracer.Vars{}}
	for i, name := range strings.Fields(names) {
		if _, isContext := variables[i].(**sim.Context); !isContext {
			e.Inside.Vars = append(e.Inside.Vars, tracer.Var{Name: name, Value: p.glance(variables[i])})
		}
	}
	parent.recorder.Emit(e)
}

// glance holds p.mu, which a second goroutine needs before its first statement.
// So none can begin to write a map that is being read.
func (p *probe) glance(pointer any) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return glance.At(pointer, p.parallel || !p.job.Lines)
}

// A deferredCall identifies a deferred function by its goroutine and the frames beneath it.
type deferredCall struct {
	goroutine, depth int
	caller           tracer.Frame
}

// DeferSite returns where the caller's defer statement is. By the time that a
// panic runs it, the stack no longer says which frame it belongs to.
func DeferSite(line int) Site {
	p := inside.Load()
	if !p.readsStacks() {
		return Site{}
	}
	frames := p.stack()
	// The body of a range over a function has a frame, but its defers are those of the function around it.
	if around, _, isBody := strings.Cut(siteOf(frames).function, "-range"); isBody {
		frames = frames[max(0, slices.IndexFunc(frames, func(f tracer.Frame) bool { return f.Func == around })):]
	}
	site := siteOf(frames)
	site.line = line
	return site
}

// Defer records that the call that was deferred at a site is the next to run.
func Defer(at Site) {
	p := inside.Load()
	if at.depth == 0 || !p.readsStacks() {
		return
	}
	frames := p.stack()
	if len(frames) == 0 {
		return
	}
	e := p.event(tracer.Defer, at)
	switch e.State = tracer.StateReturn; frames[0] {
	case census.Panic:
		e.State = tracer.StatePanic
	case census.Goexit:
		e.State = tracer.StateGoexit
	}
	p.mu.Lock()
	p.deferred[deferredCall{e.Goroutine, len(frames), frames[0]}] = at
	p.mu.Unlock()
	parent.recorder.Emit(e)
}

// Recovered records what a recover returned.
func Recovered(value any) {
	p := inside.Load()
	if !p.readsStacks() {
		return
	}
	frames := p.stack()
	if len(frames) == 0 {
		return
	}
	e := p.event(tracer.Recover, siteOf(frames))
	e.State, e.Value = tracer.StateNone, p.glance(&value)
	if beneath := frames[1:]; len(beneath) > 0 {
		p.mu.Lock()
		if at, isDeferred := p.deferred[deferredCall{e.Goroutine, len(beneath), beneath[0]}]; isDeferred {
			e.Text, e.Count = at.function, at.depth
		}
		p.mu.Unlock()
		if beneath[0] == census.Goexit {
			e.State = tracer.StateGoexit
		}
	}
	if value != nil {
		e.State = tracer.StatePanic
	}
	parent.recorder.Emit(e)
}
