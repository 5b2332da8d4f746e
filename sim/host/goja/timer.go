package goja

import (
	"cmp"
	"container/heap"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/dop251/goja"

	"reentry/sim/internal/async"
	"reentry/tracer"
)

// A timer is the task behind setTimeout, setInterval or setImmediate.
type timer struct {
	task
	callback  *goja.Object
	id        int64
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
	live       map[int64]*timer
	lastID     int64
	holding    int // live timers that keep the program alive
	timeouts   timerHeap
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
	ts.live = map[int64]*timer{}
	h.vm.SetTimeSource(func() time.Time {
		defer ts.readClock() // afterwards, so that the loop's clock is never behind what the program read
		return h.opts.Now()
	})
	h.define(h.node, "now", func(goja.FunctionCall) goja.Value {
		return h.vm.ToValue(ts.readClock().Seconds() * 1000)
	})
	h.define(h.node, "startTimer", func(call goja.FunctionCall) goja.Value {
		return h.vm.ToValue(h.startTimer(call.Argument(0).String(), call.Argument(1), call.Argument(2).ToFloat()))
	})
	h.define(h.node, "stopTimer", func(call goja.FunctionCall) goja.Value {
		h.stopTimer(call.Argument(0).ToInteger())
		return nil
	})
	h.define(h.node, "refTimer", func(call goja.FunctionCall) goja.Value {
		if t := ts.live[call.Argument(0).ToInteger()]; t != nil {
			ts.hold(t, call.Argument(1).ToBoolean())
		}
		return nil
	})
}

func (ts *timers) hold(t *timer, hold bool) {
	switch {
	case hold && t.unref:
		ts.holding++
	case !hold && !t.unref:
		ts.holding--
	}
	t.unref = !hold
}

func (h *host) startTimer(kind string, fn goja.Value, millis float64) int64 {
	ts := &h.timers
	ts.lastID++
	t := &timer{callback: fn.ToObject(h.vm), id: ts.lastID, repeats: kind == "setInterval"}
	t.task = task{queue: tracer.StateTimer, text: kind, line: h.line(), scope: h.scope, run: func() { h.call(fn) }}
	if kind != "setImmediate" {
		if !(millis >= 0 && millis <= math.MaxInt32) {
			millis = 0
		}
		t.text = fmt.Sprintf("%s %d ms", kind, int(millis))
		t.delay = time.Duration(max(1, millis)) * time.Millisecond // Node's least
	}
	ts.live[t.id] = t
	ts.holding++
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
		heap.Push(&ts.timeouts, t)
	}
}

func (h *host) stopTimer(id int64) {
	t := h.timers.live[id]
	if t == nil {
		return
	}
	if t.waiting {
		h.adoptJobs()
		h.recordTask(tracer.TaskDrop, &t.task)
	}
	h.timers.hold(t, false)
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
	if !h.sleepUntil(t) {
		return false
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
		if ts.holding == 0 {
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
		heap.Pop(&ts.timeouts)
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
		ts.batch = append(ts.batch, ts.timeouts[0])
		heap.Pop(&ts.timeouts)
	}
}

// A timerHeap implements [heap.Interface], which is untyped.
type timerHeap []*timer

func (q timerHeap) Len() int      { return len(q) }
func (q timerHeap) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q timerHeap) Less(i, j int) bool {
	return cmp.Or(cmp.Compare(q[i].due, q[j].due), q[i].number-q[j].number) < 0
}

func (q *timerHeap) Push(t any) {
	pushed, _ := t.(*timer)
	*q = append(*q, pushed)
}

func (q *timerHeap) Pop() any {
	last := (*q)[len(*q)-1]
	*q = slices.Delete(*q, len(*q)-1, len(*q))
	return last
}
