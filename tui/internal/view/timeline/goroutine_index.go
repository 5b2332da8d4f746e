package timeline

import "reentry/tracer"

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

type goroutineIndexer struct {
	t     *Timeline
	alive map[handle]int32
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
	x.t.goroutines = append(x.t.goroutines, goroutine{id: e.Goroutine, run: e.Run, since: since{at}})
	x.alive[handleOf(e)] = i
	return i
}

func (x *goroutineIndexer) end(at int32, h handle) {
	if i, known := x.alive[h]; known {
		x.change(at, i, nil)
		delete(x.alive, h)
	}
}

// change notes that a goroutine was seen parked or, if parked is nil, that it no longer is.
func (x *goroutineIndexer) change(at, i int32, parked *tracer.Event) {
	g := &x.t.goroutines[i]
	g.changes = append(g.changes, at)
	x.t.changedBy[at] = max(x.t.changedBy[at], i)
	if g.parked {
		x.countWaiter(at, i, -1)
	}
	if g.parked = parked != nil; g.parked {
		g.place = place{len(x.t.byKind[tracer.Deploy]), parked.Line, parked.File}
		x.countWaiter(at, i, 1)
	}
}

// countWaiter adds a goroutine to those that wait at its place or, with by = -1, removes it.
func (x *goroutineIndexer) countWaiter(at, i, by int32) {
	t, g := x.t, &x.t.goroutines[i]
	before := latest(t.waiters[g.place], never)
	t.waiters[g.place] = append(t.waiters[g.place], waiters{since{at}, before.count + by, before.xor ^ i})
	t.parked = append(t.parked, waiters{since: since{at}, count: latest(t.parked, never).count + by})
	if g.run >= 0 && g.run < len(t.runs) {
		t.runs[g.run].parked += int(by)
	}
}
