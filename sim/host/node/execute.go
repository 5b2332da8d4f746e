package node

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"reentry/sim/internal/replay"
)

// An execution is steps that begin together, until each is saved or is a wait that has begun.
type execution struct {
	*driver
	stopped func(*step)
	next    []*step // to be attempted, the earliest first
	due     map[*step]time.Time
	calling []*step
}

// attempted is what a step's function came to.
type attempted struct {
	Promise          int
	JSON, Lost       string
	Message          string
	Threw, Permanent bool
}

// execute calls stopped with each step as it gets that far.
func (d *driver) execute(unfinished []*step, stopped func(*step)) {
	for _, together := range replay.InTurn(d.run.Run, unfinished, func(s *step) replay.Key { return s.Key }) {
		d.execution = &execution{driver: d, stopped: stopped, due: map[*step]time.Time{}}
		d.execution.complete(together)
	}
	d.execution = nil
}

func (x *execution) complete(steps []*step) {
	for _, s := range steps {
		backoff, call := x.run.Begin(&s.Call)
		x.proceed(s, backoff, call)
	}
	for len(x.next)+len(x.calling) > 0 {
		switch {
		case x.isDue():
			x.attempt(shift(&x.next))
		case len(x.calling) == 0:
			x.opts.Clock.Sleep(x.due[x.next[0]].Sub(x.opts.Clock.Now()).Round(time.Millisecond))
			delete(x.due, x.next[0])
		case !x.await(func() bool { return len(x.calling) == 0 || x.isDue() }):
			x.deadlock(fmt.Sprintf("step %q", x.calling[0].Key.ID), x.calling[0].at)
		}
	}
	x.await(func() bool { return true }) // for what the last of them set off
}

func (x *execution) isDue() bool {
	return len(x.next) > 0 && !x.due[x.next[0]].After(x.opts.Clock.Now())
}

// proceed does as the engine says: it has a step's function called, or is done with it.
func (x *execution) proceed(s *step, backoff time.Duration, call bool) {
	if x.checkMemo(s); !call {
		x.stopped(s)
		return
	}
	x.due[s], x.next = x.opts.Clock.Now().Add(backoff), append(x.next, s)
	slices.SortStableFunc(x.next, func(a, b *step) int { return x.due[a].Compare(x.due[b]) })
}

func (x *execution) attempt(s *step) {
	if err := x.run.Attempt(&s.Call); err != nil {
		backoff, again := x.run.Attempted(&s.Call, nil, err)
		x.proceed(s, backoff, again)
		return
	}
	x.calling = append(x.calling, s)
	x.call("attempt", struct {
		Promise int `json:"promise"`
		Repeat  int `json:"repeat"`
	}{s.promise, s.Key.Repeat}, nil)
}

func (x *execution) attempted(s *step, m attempted) {
	var err error
	switch {
	case m.Permanent:
		err = replay.Permanent{Err: errors.New(m.Message)}
	case m.Threw:
		err = errors.New(m.Message)
	case m.Lost != "":
		x.engine.WarnNotPlain(&s.Call, m.Lost)
	}
	x.calling = slices.DeleteFunc(x.calling, func(other *step) bool { return other == s })
	backoff, again := x.run.Attempted(&s.Call, []byte(m.JSON), err)
	x.proceed(s, backoff, again)
}
