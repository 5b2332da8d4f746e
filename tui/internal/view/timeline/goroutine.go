package timeline

import (
	"cmp"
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
	unpark  func(at int32) // set while it is parked, as the index is being built
}

// A place is a line in one version of the source.
type place struct {
	deploys, line int
	file          string
}

// Parked counts the goroutines that are waiting.
func (s State) Parked() int { return s.t.parked.joined.upTo(s.Index) - s.t.parked.left.upTo(s.Index) }

// ParkedOn counts the goroutines that wait on a line of [State.Source], or of
// an imported file. If that is just one, it returns it too.
func (s State) ParkedOn(imported string, line int) (count int, only Goroutine) {
	q := cmp.Or(s.t.waiters[place{s.Count(tracer.Deploy), line, imported}], &queue{})
	if count, _ = s.waiting(q, 0); count == 1 {
		_, parked := s.waiting(q, 1)
		only = s.Goroutines().At(int(s.t.changedBy[int32(parked[0].Index)]))
	}
	return count, only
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

// A handle identifies a goroutine within a process, or a suspended run by its step.
type handle struct {
	id, run int
	step    Key
}

func handleOf(e *tracer.Event) handle {
	if e.Goroutine != 0 {
		return handle{id: e.Goroutine}
	}
	return handle{run: e.Run, step: Key{e.Step, e.Repeat}}
}

func (x *indexer) noteGoroutine(at int32, e *tracer.Event) {
	switch e.Kind {
	case tracer.Enter:
		if e.Goroutine != 0 {
			x.endGoroutine(at, handleOf(e))
			x.changeGoroutine(at, x.addGoroutine(at, e), nil)
		}
	case tracer.Parked:
		i, known := x.alive[handleOf(e)]
		if !known {
			i = x.addGoroutine(at, e)
		}
		x.changeGoroutine(at, i, e)
	case tracer.Warning:
		if e.Code == tracer.CodeLeak {
			x.leaks = append(x.leaks, at)
		}
	case tracer.Exited:
		x.endGoroutine(at, handleOf(e))
	case tracer.Finalized:
		if x.JavaScript() { // nothing can resume what awaited a promise that is gone
			x.endGoroutine(at, handleOf(e))
		}
	case tracer.Exit, tracer.Crash:
		for h := range x.alive {
			x.endGoroutine(at, h)
		}
	case tracer.Resume, tracer.Return, tracer.MemoHit, tracer.MemoMiss:
		x.wake(at, e)
	}
}

// wake notes that a goroutine which was parked has done something.
func (x *indexer) wake(at int32, e *tracer.Event) {
	r := x.runOf(e)
	if r == nil || x.parkedIn[e.Run] == 0 {
		return
	}
	h := handleOf(e)
	if e.Goroutine == 0 && r.root != 0 && (e.Kind == tracer.Resume || e.Kind == tracer.Return) {
		h = handle{id: r.root}
	}
	if i, known := x.alive[h]; known && x.goroutines[i].unpark != nil {
		x.changeGoroutine(at, i, nil)
	}
}

func (x *indexer) addGoroutine(at int32, e *tracer.Event) int32 {
	i := int32(len(x.goroutines))
	x.goroutines = append(x.goroutines, goroutine{id: e.Goroutine, run: e.Run, since: since{at}})
	x.alive[handleOf(e)] = i
	return i
}

func (x *indexer) endGoroutine(at int32, h handle) {
	if i, known := x.alive[h]; known {
		x.changeGoroutine(at, i, nil)
		delete(x.alive, h)
	}
}

// changeGoroutine notes that a goroutine was seen parked or, if parked is nil, that it no longer is.
func (x *indexer) changeGoroutine(at, i int32, parked *tracer.Event) {
	g := &x.goroutines[i]
	g.changes = append(g.changes, at)
	x.changedBy[at] = max(x.changedBy[at], i)
	if g.unpark != nil {
		g.unpark(at)
		g.unpark = nil
	}
	if parked == nil {
		return
	}
	where, number := place{len(x.byKind[tracer.Deploy]), parked.Line, parked.File}, g.run
	x.waiters[where] = cmp.Or(x.waiters[where], &queue{})
	leavePlace, leave := x.waiters[where].join(at), x.parked.join(at)
	x.parkedIn[number]++
	g.unpark = func(at int32) {
		leavePlace(at)
		leave(at)
		x.parkedIn[number]--
	}
}
