package timeline

import (
	"fmt"

	"reentry/tracer"
)

// A Goroutine is one that entered the workflow or was seen waiting. JavaScript
// has none, and there a suspended run stands in for one, with an ID of 0.
type Goroutine struct {
	ID, Run int
	State   string // "running", the runtime's wait reason, or how it ended
	File    string // of Line, unless that is in the program itself
	Line    int    // where it waits
	Stack   string // from when it was last seen waiting

	Parked, Leaked, Gone bool
	Changed              int // the index of the last event that bore on it
}

// Name returns "g7", or "r0" for a suspended run of JavaScript.
func (g Goroutine) Name() string {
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
	id, run int
	seen    int32
	changes moments
	place   place // where it waits, while the index is being built
	parked  bool  // likewise
}

func (g goroutine) when() int32 { return g.seen }

// A place is a line in one version of the source.
type place struct {
	deploys, line int
	file          string
}

// A crowd is who waits at a place from some event on.
type crowd struct{ at, size, one int32 }

func (c crowd) when() int32 { return c.at }

func (t *Timeline) parkedAt(event int) int32 {
	if crowds := happened(t.parked, event); len(crowds) > 0 {
		return crowds[len(crowds)-1].size
	}
	return 0
}

// Parked counts the goroutines that are waiting.
func (s State) Parked() int { return int(s.t.parkedAt(s.Index)) }

// ParkedOn counts the goroutines that wait on a line of [State.Source], or of
// an imported file. If that is just one, it returns it too.
func (s State) ParkedOn(imported string, line int) (count int, only Goroutine) {
	crowds := happened(s.t.crowds[place{s.Count(tracer.Deploy), line, imported}], s.Index)
	if len(crowds) == 0 {
		return 0, Goroutine{}
	}
	c := crowds[len(crowds)-1]
	if c.size == 1 {
		only = s.Goroutines().At(int(c.one))
	}
	return int(c.size), only
}

// Leak returns the index of the latest warning that goroutines were left, or -1.
func (s State) Leak() int {
	at, _ := s.t.leaks.last(s.Index)
	return at
}

// Goroutines lists those seen so far, the ended ones too, the oldest first.
func (s State) Goroutines() List[Goroutine] {
	t, now, leak := s.t, s.Index, s.Leak()
	return List[Goroutine]{len(happened(t.goroutines, now)), func(i int) Goroutine {
		at, _ := t.goroutines[i].changes.last(now)
		g := Goroutine{ID: t.goroutines[i].id, Run: t.goroutines[i].run, State: "running", Changed: at}
		switch e := t.trace.At(at); {
		case e.Kind == tracer.Parked:
			g.State, g.File, g.Line, g.Stack, g.Parked = string(e.State), e.File, e.Line, e.Stack, true
			if leak > at && (!t.isOwn || !t.holds(g)) {
				g.Leaked, g.Changed = true, leak
			}
		case e.Kind == tracer.Exited:
			g.State, g.Gone = "exited", true
		case e.Kind == tracer.Finalized:
			g.State, g.Gone = "promise collected", true
		case e.Kind == tracer.Exit, e.Kind == tracer.Crash, e.Kind == tracer.Enter && at != int(t.goroutines[i].seen):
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
