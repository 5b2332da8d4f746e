package child

import (
	"fmt"
	"sync/atomic"
	"time"

	"reentry/sim"
	"reentry/sim/internal/replay"
	"reentry/sim/internal/wire"
	"reentry/tracer"
)

// Options turns the job into what an engine takes.
func (l *Link) Options() sim.Options {
	memo := parentMemo{MapMemo: sim.MapMemo{}, link: l, job: l.job, settings: replay.Settings{
		Recovers: l.job.Stacks, Brief: l.job.Brief, Holders: l.job.Holders, Share: func(with withEngine) { running.Store(&with) },
	}}
	world := sim.World{Input: l.job.State.Input, Cancelled: l.job.State.Cancelled, Ledger: map[sim.Entry]bool{}, Given: l.job.Given}
	for rest := l.job.History; len(rest) > 0; {
		message, after, err := wire.Cut(rest)
		if err != nil {
			panic(err)
		}
		if rest = after; message.Kind == wire.Save {
			key, record := wire.Saved(message)
			memo.MapMemo[key] = record
		} else {
			world.Ledger[sim.Entry{Name: message.Text, Key: message.Value}] = true
		}
	}
	if len(l.job.Turns) > 0 {
		memo.settings.Turn = l.job.Turn
	}
	clock := &movedClock{job: l.job, recorder: l.recorder, began: time.Now()}
	clock.ahead.Store(int64(l.job.State.Ahead))
	l.clock.Store(clock)
	if r := l.job.Simulation; r != nil && r.Scripted {
		memo.settings.Script, memo.settings.Sleep, memo.MapMemo = memo.MapMemo, clock.Sleep, sim.MapMemo{}
	}
	return sim.Options{
		Interrupt: sim.Interrupt(l.job.Interrupt), Memo: memo, Recorder: l.recorder,
		Clock: clock, Inbox: l.job.State.Inbox, Once: l.job.Once, Fault: l.job.Fail, World: world,
	}
}

// A parentMemo is a copy of the parent's memo. A save returns once the parent has it.
type parentMemo struct {
	sim.MapMemo
	link     *Link
	job      *wire.Job
	settings replay.Settings
}

// Settings is for [replay.SettingsOf].
func (m parentMemo) Settings() replay.Settings { return m.settings }

func (m parentMemo) Save(key sim.Key, record sim.Record) error {
	if size := len(record.Value) + len(record.Error); int64(size) > m.job.MaxResult {
		// The parent ends the child when it sees the size, so the value is not sent.
		m.link.sendFor(m.job, tracer.Event{Kind: wire.Save, Step: key.ID, Repeat: key.Repeat, Count: size})
		return fmt.Errorf("its result has %d bytes", size)
	}
	m.link.sendFor(m.job, wire.SaveMessage(key, record))
	return m.MapMemo.Save(key, record)
}

// A movedClock is ahead by as much as the learner has moved it, and skips backoffs. It ticks only if the
// job is in real time.
type movedClock struct {
	job      *wire.Job
	recorder *tracer.Recorder
	began    time.Time
	ahead    atomic.Int64
}

func (c *movedClock) Now() time.Time { return wire.Now(c.job.Epoch, time.Duration(c.ahead.Load())) }

func (c *movedClock) Sleep(d time.Duration) {
	c.ahead.Add(int64(d))
	c.recorder.Emit(tracer.Event{Kind: tracer.Clock, Run: tracer.NoRun, Value: d.String()})
}

// wall is the time that the program reads. It moves with the engine's clock, but it
// always ticks, because a program may time itself.
func (c *movedClock) wall() time.Time {
	if s := c.job.Simulation; s != nil {
		return c.Now().Add(s.Skew + time.Since(c.began)).Local()
	}
	return time.Now().Add(time.Duration(c.ahead.Load()))
}

// DateClock returns what JavaScript's Date reads. Call it after [Link.Options].
func (l *Link) DateClock() func() time.Time { return l.clock.Load().wall }

// Now returns the time that a Go program reads, which only a simulation moves.
func Now() time.Time {
	if parent != nil {
		if c := parent.clock.Load(); c != nil && c.job.Simulation != nil {
			return c.wall()
		}
	}
	return time.Now()
}
