package goja

import (
	"fmt"
	"slices"
	"time"

	"github.com/dop251/goja"

	"reentry/sim/internal/replay"
)

// A nextAttempt is a step whose function is to be called at a time on the engine's clock.
type nextAttempt struct {
	step *step
	due  time.Time
}

// An execution is the new steps of a run, from when they begin until they are saved.
type execution struct {
	*driver
	stopped func(*step)
	next    []nextAttempt // the earliest first
	calling []*step
}

// execute begins all the calls at once, and returns when each is saved or is a
// wait that has begun. It calls stopped with each as it gets that far.
func (d *driver) execute(r *run, unfinished []*step, stopped func(*step)) {
	r.executing = true
	defer func() { r.executing = false }()
	for _, together := range replay.InTurn(r.replay, unfinished, func(s *step) replay.Key { return s.Key }) {
		d.executeTogether(r, together, stopped)
	}
}

func (d *driver) executeTogether(r *run, unfinished []*step, stopped func(*step)) {
	x := &execution{driver: d, stopped: stopped}
	for _, s := range unfinished {
		if d.crash == nil {
			backoff, call := r.replay.Begin(&s.Call)
			x.proceed(s, backoff, call)
		}
	}
	for d.crash == nil && len(x.next)+len(x.calling) > 0 {
		switch {
		case x.isDue():
			s := x.next[0].step
			x.next = x.next[1:]
			d.within(scope{run: r, step: s}, func() { x.callFunction(s) })
		case len(x.calling) == 0: // a clock that sleeps would hold up the other steps' timers
			d.opts.Clock.Sleep(x.next[0].due.Sub(d.opts.Clock.Now()).Round(time.Millisecond))
			x.next[0].due = time.Time{}
		case !d.await(func() bool { return len(x.calling) == 0 || x.isDue() }):
			s := x.calling[0]
			d.deadlock(fmt.Sprintf("step %q", s.Key.ID), s.awaits, s.Line)
		}
	}
	d.await(func() bool { return true }) // for what the last of them set off
}

func (x *execution) isDue() bool {
	return len(x.next) > 0 && !x.next[0].due.After(x.opts.Clock.Now())
}

// proceed does as the engine says: it has a step's function called, or is done with it.
func (x *execution) proceed(s *step, backoff time.Duration, call bool) {
	if x.checkMemo(s); x.crash != nil {
		return
	}
	if !call {
		s.fn = nil // a closure holds the variables of its run
		x.guard(func() { x.stopped(s) })
		return
	}
	due := x.opts.Clock.Now().Add(backoff)
	at, _ := slices.BinarySearchFunc(x.next, due, func(a nextAttempt, due time.Time) int { return 2*a.due.Compare(due) - 1 })
	x.next = slices.Insert(x.next, at, nextAttempt{s, due})
}

func (x *execution) callFunction(s *step) {
	attempted := func(value []byte, err error) {
		x.calling = slices.DeleteFunc(x.calling, func(other *step) bool { return other == s })
		backoff, again := s.run.replay.Attempted(&s.Call, value, err)
		x.proceed(s, backoff, again)
	}
	if err := s.run.replay.Attempt(&s.Call); err != nil {
		attempted(nil, err)
		return
	}
	x.calling = append(x.calling, s)
	x.settle(
		func() goja.Value { return x.call(s.fn) },
		func(result goja.Value, threw bool) { attempted(x.encode(s, result, threw)) },
	)
}
