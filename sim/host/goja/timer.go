package goja

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sort"
	"time"

	"github.com/dop251/goja"

	"reentry/sim/internal/async"
	"reentry/tracer"
)

// A timer is the task behind setTimeout, setInterval or setImmediate.
type timer struct {
	task
	callback  *goja.Object
	id        int
	delay     time.Duration // 0 for setImmediate
	repeats   bool
	unref     bool          // it does not keep the program alive
	waiting   bool          // it is queued and has not begun
	due       time.Duration // on the loop's clock
	notBefore time.Time
}

// timers are the macrotasks. They take real time, but are put in order by a
// clock that moves only when a timer fires or the program reads the time. A
// busy machine therefore cannot reorder them, and a busy-wait still does.
type timers struct {
	began      time.Time
	now        time.Duration
	live       map[int]*timer
	lastID     int
	timeouts   []*timer // the earliest first
	immediates []*timer
	batch      []*timer // the rest of the current phase
	checkPhase bool     // immediates come next
}

func (ts *timers) readClock() time.Duration {
	elapsed := time.Since(ts.began)
	ts.now = max(ts.now, elapsed)
	return elapsed
}

func (h *host) installTimers() {
	ts := &h.timers
	ts.live = map[int]*timer{}
	h.vm.SetTimeSource(func() time.Time {
		defer ts.readClock() // afterwards, so that the loop's clock is never behind what the program read
		return h.opts.Now()
	})
	h.provide(natives{
		"now":        func() float64 { return ts.readClock().Seconds() * 1000 },
		"startTimer": h.startTimer,
		"stopTimer":  h.stopTimer,
		"refTimer": func(id int, referenced bool) {
			if t := ts.live[id]; t != nil {
				t.unref = !referenced
			}
		},
	})
}

// keepAlive reports whether any timer keeps the program alive.
func (ts *timers) keepAlive() bool {
	for _, t := range ts.live {
		if !t.unref {
			return true
		}
	}
	return false
}

func (h *host) startTimer(kind string, fn *goja.Object, millis float64) int {
	ts := &h.timers
	ts.lastID++
	t := &timer{task: *h.newTask(tracer.StateTimer, kind, fn), callback: fn, id: ts.lastID, repeats: kind == "setInterval"}
	if kind != "setImmediate" {
		if !(millis >= 0 && millis <= math.MaxInt32) {
			millis = 0
		}
		t.text = fmt.Sprintf("%s %d ms", kind, int(millis))
		t.delay = time.Duration(max(1, millis)) * time.Millisecond // Node's least
	}
	ts.live[t.id] = t
	h.arm(t, time.Now())
	return t.id
}

func (h *host) arm(t *timer, from time.Time) {
	ts := &h.timers
	h.adoptJobs()
	h.announce(&t.task)
	t.waiting, t.due, t.notBefore = true, ts.now+t.delay, from.Add(t.delay)
	if t.delay == 0 {
		ts.immediates = append(ts.immediates, t)
	} else {
		at := sort.Search(len(ts.timeouts), func(i int) bool { return ts.timeouts[i].due > t.due })
		ts.timeouts = slices.Insert(ts.timeouts, at, t)
	}
}

func (h *host) stopTimer(id int) {
	t := h.timers.live[id]
	if t == nil {
		return
	}
	if t.waiting {
		h.adoptJobs()
		h.recordTask(tracer.TaskDrop, &t.task)
	}
	delete(h.timers.live, id)
	t.waiting, t.run, t.callback = false, nil, nil // it stays in its queue, and must hold nothing there
}

// stopTimers cancels all that are left when a program ends.
func (h *host) stopTimers() {
	for id := range h.timers.lastID {
		h.stopTimer(id + 1)
	}
}

// Turn waits for the next macrotask, and runs it and its microtasks. It
// reports false if no handle keeps the program alive.
func (h *host) Turn() bool {
	if h.crash != nil {
		return false
	}
	if h.runCleanups() {
		return true
	}
	before := h.timers.now
	t := h.timers.next()
	if t == nil {
		return false
	}
	if r, own := h.scope.run, 0; r.Run != nil {
		if t.scope == (scope{run: r}) {
			own = len(h.timersOf(r))
		}
		r.TimerFires(own, max(0, t.due-before), async.Place{Line: cmp.Or(r.awaits.latest, t.line)})
	}
	if wait := time.Until(t.notBefore); wait > 0 {
		select {
		case <-time.After(wait):
		case <-h.opts.Stop:
			h.Halt(async.Stop(async.Place{Line: t.line}, t.text))
			return false
		}
	}
	began := time.Now()
	t.waiting = false
	h.perform(&t.task)
	if t.repeats && h.timers.live[t.id] != nil && h.crash == nil {
		h.arm(t, began)
	} else {
		h.stopTimer(t.id)
	}
	h.Drain()
	return true
}

// next goes through Node's phases: the timeouts that are due, then the
// immediates that were queued by then.
func (ts *timers) next() *timer {
	for {
		for len(ts.batch) > 0 {
			if t := shift(&ts.batch); t.waiting {
				return t
			}
		}
		if !ts.keepAlive() {
			return nil
		}
		if ts.checkPhase {
			ts.batch, ts.immediates = ts.immediates, nil
		} else {
			ts.takeDue()
		}
		ts.checkPhase = !ts.checkPhase
	}
}

func (ts *timers) takeDue() {
	for len(ts.timeouts) > 0 && !ts.timeouts[0].waiting {
		shift(&ts.timeouts)
	}
	switch {
	case len(ts.timeouts) == 0:
	case !slices.ContainsFunc(ts.immediates, func(t *timer) bool { return t.waiting }):
		ts.now = max(ts.now, ts.timeouts[0].due)
	case ts.now == 0:
		ts.now = time.Millisecond // Node is seldom quicker to start its loop
	default:
		ts.readClock()
	}
	for len(ts.timeouts) > 0 && ts.timeouts[0].due <= ts.now {
		ts.batch = append(ts.batch, shift(&ts.timeouts))
	}
}
