package goja

import (
	"cmp"
	"slices"
	"time"

	"reentry/sim/internal/replay"
)

// timersOf returns the timers that r has set outside its steps, the oldest first.
func (h *host) timersOf(r *run) []*timer {
	var timers []*timer
	for _, t := range h.timers.live {
		if t.scope == (scope{run: r}) && !t.unref {
			timers = append(timers, t)
		}
	}
	slices.SortFunc(timers, func(a, b *timer) int { return cmp.Compare(a.id, b.id) })
	return timers
}

// awaitsTimer reports whether a timer may yet take r to another step. An
// interval has no end to wait for, and one that lost a race leads nowhere.
func (d *driver) awaitsTimer(r *run) bool {
	_, lost := r.losers()
	return slices.ContainsFunc(d.timersOf(r), func(t *timer) bool { return !t.repeats && (lost == nil || t.id > lost.lastTimer) })
}

func (d *driver) waitingFor(t *timer, wait time.Duration) {
	r := d.scope.run
	if r.replay == nil || r.over {
		return
	}
	if t.scope == (scope{run: r}) && !r.unordered {
		r.unordered = r.executing || len(r.waits) > 0 || len(d.timersOf(r)) > 1
	}
	if r.executing {
		return
	}
	if r.timeLost += wait; r.timeLost >= replay.Noticeable {
		at := &replay.Call{Run: r.number, Line: cmp.Or(r.awaits.latest, t.line)}
		d.engine.WarnRealTime(at, r.timeLost.Round(time.Millisecond).String(), "step.sleep")
		r.timeLost = 0
	}
}
