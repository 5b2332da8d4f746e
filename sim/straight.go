package sim

import (
	"slices"

	"reentry/sim/internal/replay"
)

// straight is no interrupt at all: a goroutine waits while its step is executed,
// and continues with the result, as ordinary code would. Only an unfinished wait
// or a kill causes another run.
type straight struct {
	blocking
	found []handover
}

func (s *straight) stop(steps []*task, held promises) {
	resume := make(chan struct{})
	s.ctx.driver.watch.blocked(steps)
	s.ctx.lock()
	s.found = append(s.found, handover{steps, resume})
	s.ctx.unlock()
	held.await(resume)
}

// drive gives results to the workflow one at a time, in the order that they finished.
func (s *straight) drive() (finished bool) {
	ctx := s.ctx
	var waiting []handover
	for {
		ctx.until(func() bool { return ctx.hasRootEnded() || len(s.found)+len(waiting) > 0 })
		ctx.settle(func() bool { return len(s.found) > 0 })
		var steps []*task
		for _, h := range s.found {
			steps = append(steps, h.steps...)
		}
		waiting, s.found = append(waiting, s.found...), nil
		ctx.execute(steps)

		var next []handover
		next, waiting = s.earliest(waiting)
		if len(next) == 0 && (len(s.found) == 0 || ctx.fatal() != nil) {
			return ctx.returned
		}
		for _, h := range next {
			ctx.driver.watch.resumed(h.steps)
			close(h.resume)
		}
	}
}

// earliest picks the step that finished first. If many have finished it picks them
// all, because each turn costs a dump of every stack.
func (s *straight) earliest(waiting []handover) (next, rest []handover) {
	const many = 32
	ctx := s.ctx
	ends := map[*task]Record{}
	for _, h := range waiting {
		if first := ctx.run.First(callsOf(h.steps)...); ctx.fatal() == nil && (first >= 0 || ctx.panicOf(h.steps) != nil) {
			next, ends[h.steps[0]] = append(next, h), h.steps[max(first, 0)].Record
		} else {
			rest = append(rest, h)
		}
	}
	slices.SortFunc(next, func(a, b handover) int { return replay.Compare(ends[a.steps[0]], ends[b.steps[0]]) })
	if ctx.run.CaughtUp(); len(next) > many || len(next) == 0 {
		return next, rest
	}
	return next[:1], append(rest, next[1:]...)
}
