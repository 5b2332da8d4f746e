package child

import (
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"reentry/sim"
	"reentry/sim/internal/wire"
	"reentry/tracer"
)

// options turns the job into what an engine takes.
func (l *link) options() sim.Options {
	memo := hostMemo{sim.MapMemo{}, l}
	for rest := l.job.Memo; len(rest) > 0; {
		message, after, err := wire.Cut(rest)
		if err != nil {
			panic(err)
		}
		key, record := wire.Saved(message)
		memo.MapMemo[key], rest = record, after
	}
	clock := &movedClock{link: l}
	clock.ahead.Store(int64(l.job.Ahead))
	return sim.Options{
		Interrupt: sim.Interrupt(l.job.Interrupt), Memo: memo, Recorder: l.recorder,
		Clock: clock, Inbox: l.job.Inbox, Once: l.job.Once, Fault: fault(l.job),
	}
}

// A hostMemo is a copy of the host's memo. A save returns once the host has it.
type hostMemo struct {
	sim.MapMemo
	link *link
}

func (m hostMemo) Save(key sim.Key, record sim.Record) error {
	if size := len(record.Value) + len(record.Error); int64(size) > m.link.job.MaxResult {
		// The host ends the process for this, and need not be sent all of it first.
		m.link.send(tracer.Event{Kind: wire.Save, Step: key.ID, Repeat: key.Repeat, Count: size})
		return fmt.Errorf("its result has %d bytes", size)
	}
	m.link.send(wire.SaveMessage(key, record))
	return m.MapMemo.Save(key, record)
}

// A movedClock is ahead of the real one by as much as the learner has moved it.
// Unless the job is in real time it moves in no other way, and jumps a backoff.
type movedClock struct {
	link  *link
	ahead atomic.Int64
}

func (c *movedClock) Now() time.Time {
	return wire.Now(c.link.job.Epoch, time.Duration(c.ahead.Load()))
}

func (c *movedClock) Sleep(d time.Duration) {
	if c.link.job.Epoch.IsZero() {
		time.Sleep(d)
		return
	}
	c.ahead.Add(int64(d))
	c.link.recorder.Emit(tracer.Event{Kind: tracer.Clock, Run: tracer.NoRun, Value: d.String()})
}

func fault(job *wire.Job) func(sim.Key) error {
	var made atomic.Int64
	return func(key sim.Key) error {
		if key.ID == job.FailStep && (job.Failures < 0 || made.Add(1) <= int64(job.Failures)) {
			return errors.New("made to fail")
		}
		return nil
	}
}
