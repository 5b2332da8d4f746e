package timeline

import "reentry/tracer"

// A handle tells goroutines apart within a process, and suspended runs by their step.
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

type goroutineIndexer struct {
	t       *Timeline
	alive   map[handle]int32
	waiting map[place]int32 // the XOR of who waits there, which names the last one left
}

func newGoroutineIndexer(t *Timeline) *goroutineIndexer {
	return &goroutineIndexer{t, map[handle]int32{}, map[place]int32{}}
}

func (x *goroutineIndexer) note(at int32, e *tracer.Event) {
	switch e.Kind {
	case tracer.Enter:
		if e.Goroutine != 0 {
			x.end(at, handleOf(e))
			x.change(at, x.add(at, e), nil)
		}
	case tracer.Parked:
		i, known := x.alive[handleOf(e)]
		if !known {
			i = x.add(at, e)
		}
		x.change(at, i, e)
	case tracer.Warning:
		if e.Code == tracer.CodeLeak {
			x.t.leaks = append(x.t.leaks, at)
		}
	case tracer.Exited:
		x.end(at, handleOf(e))
	case tracer.Finalized:
		if x.t.JavaScript() { // nothing can resume what awaited a promise that is gone
			x.end(at, handleOf(e))
		}
	case tracer.Exit, tracer.Crash:
		for h := range x.alive {
			x.end(at, h)
		}
		x.alive = map[handle]int32{}
	case tracer.Resume, tracer.Return, tracer.MemoHit, tracer.MemoMiss:
		x.wake(at, e)
	}
}

// wake notes that a goroutine which was parked has done something.
func (x *goroutineIndexer) wake(at int32, e *tracer.Event) {
	r := x.t.runOf(e)
	if r == nil || r.parked == 0 {
		return
	}
	h := handleOf(e)
	if e.Goroutine == 0 && r.root != 0 && (e.Kind == tracer.Resume || e.Kind == tracer.Return) {
		h = handle{id: r.root}
	}
	if i, known := x.alive[h]; known && x.t.goroutines[i].parked {
		x.change(at, i, nil)
	}
}

func (x *goroutineIndexer) add(at int32, e *tracer.Event) int32 {
	i := int32(len(x.t.goroutines))
	x.t.goroutines = append(x.t.goroutines, goroutine{id: e.Goroutine, run: e.Run, seen: at})
	x.alive[handleOf(e)] = i
	return i
}

func (x *goroutineIndexer) end(at int32, h handle) {
	if i, known := x.alive[h]; known {
		x.change(at, i, nil)
		delete(x.alive, h)
	}
}

// change notes that a goroutine was seen parked or, with no such event, that it is not.
func (x *goroutineIndexer) change(at, i int32, parked *tracer.Event) {
	g := &x.t.goroutines[i]
	g.changes = append(g.changes, at)
	x.t.changedBy[at] = max(x.t.changedBy[at], i)
	if g.parked {
		x.gather(at, i, -1)
	}
	if g.parked = parked != nil; g.parked {
		g.place = place{len(x.t.byKind[tracer.Deploy]), parked.Line, parked.File}
		x.gather(at, i, 1)
	}
}

// gather adds a goroutine to the crowd at its place, or takes it away.
func (x *goroutineIndexer) gather(at, i, by int32) {
	g := &x.t.goroutines[i]
	crowds, size := x.t.crowds[g.place], by
	if len(crowds) > 0 {
		size += crowds[len(crowds)-1].size
	}
	x.waiting[g.place] ^= i
	x.t.crowds[g.place] = append(crowds, crowd{at, size, x.waiting[g.place]})
	if g.run >= 0 && g.run < len(x.t.runs) {
		x.t.runs[g.run].parked += int(by)
	}
	x.t.parked = append(x.t.parked, crowd{at: at, size: x.t.parkedAt(int(at)) + by})
}
