package timeline

import (
	"fmt"

	"reentry/tracer"
)

// A Goroutine is one that entered the workflow or was seen waiting. JavaScript
// has none, so a suspended run is listed as one, with an ID of 0.
type Goroutine struct {
	ID, Run int
	State   string // "running", the runtime's wait reason, or how it ended
	File    string // of Line, unless that is in the program itself
	Line    int    // where it waits
	Stack   string // from when it was last seen waiting

	Parked, Leaked, Gone bool
	Changed              int // the index of the last event that changed it

	untaught bool // the reader does not know what a goroutine is
}

// Name returns "g7", or "r0" for a suspended run of JavaScript. A beginner gets only a mark.
func (g Goroutine) Name() string {
	if g.untaught {
		return "■"
	}
	if g.ID == 0 {
		return fmt.Sprintf("r%d", g.Run)
	}
	return fmt.Sprintf("g%d", g.ID)
}

// String describes the goroutine in one safe line.
func (g Goroutine) String() string {
	s := g.Name()
	if g.Run >= 0 {
		s += fmt.Sprintf(" of run %d", g.Run)
	}
	s += ": " + Excerpt(g.State, 60)
	if g.Parked && g.Line > 0 {
		s += " on " + LineIn(g.File, g.Line)
	}
	return s
}

type goroutine struct {
	since   // when it was first seen
	id, run int
	changes eventList
	place   place // where it waits, while the index is being built
	parked  bool  // likewise
}

// A place is a line in one version of the source.
type place struct {
	deploys, line int
	file          string
}

// A waiters is the goroutines that wait at a place from some event on.
type waiters struct {
	since
	count int32
	xor   int32 // of their indexes, so with a count of 1 it is that goroutine's
}

// Parked counts the goroutines that are waiting.
func (s State) Parked() int { return int(latest(s.t.parked, s.Index).count) }

// ParkedOn counts the goroutines that wait on a line of [State.Source], or of
// an imported file. If that is just one, it returns it too.
func (s State) ParkedOn(imported string, line int) (count int, only Goroutine) {
	w := latest(s.t.waiters[place{s.Count(tracer.Deploy), line, imported}], s.Index)
	if w.count == 1 {
		only = s.Goroutines().At(int(w.xor))
	}
	return int(w.count), only
}

// Leak returns the index of the latest warning that goroutines were left, or -1.
func (s State) Leak() int {
	at, _ := s.t.leaks.last(s.Index)
	return at
}

// Goroutines lists those seen so far, including those that ended, oldest first.
func (s State) Goroutines() List[Goroutine] {
	t, now, leak := s.t, s.Index, s.Leak()
	return List[Goroutine]{len(happened(t.goroutines, now)), func(i int) Goroutine {
		at, _ := t.goroutines[i].changes.last(now)
		g := Goroutine{ID: t.goroutines[i].id, Run: t.goroutines[i].run, State: "running", Changed: at, untaught: !t.Knows("goroutine")}
		switch e := t.trace.At(at); {
		case e.Kind == tracer.Parked:
			g.State, g.File, g.Line, g.Stack, g.Parked = string(e.State), e.File, e.Line, e.Stack, true
			if leak > at && (!t.forAuthor || !t.parkedByInterrupt(g)) {
				g.Leaked, g.Changed = true, leak
			}
		case e.Kind == tracer.Exited:
			g.State, g.Gone = "exited", true
		case e.Kind == tracer.Finalized:
			g.State, g.Gone = "promise collected", true
		case e.Kind == tracer.Exit, e.Kind == tracer.Crash, e.Kind == tracer.Enter && at != int(t.goroutines[i].at):
			g.State, g.Gone = "process ended", true
		case g.Run < s.Runs().Len()-1: // among many goroutines, dumps are rare
			g.State = "not in a dump yet"
		}
		return g
	}}
}

// GoroutineOf returns the place in [State.Goroutines] of the one that the event changed.
func (s State) GoroutineOf() (int, bool) {
	i, changed := s.t.changedBy[int32(s.Index)]
	return int(i), changed
}
