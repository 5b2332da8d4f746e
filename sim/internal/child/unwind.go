package child

import (
	"slices"
	"strings"

	"reentry/sim/internal/observe/census"
	"reentry/tracer"
)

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
