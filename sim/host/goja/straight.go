package goja

import (
	"slices"

	"reentry/sim/internal/replay"
	"reentry/tracer"
)

// runStraight has no interrupt: each step's promise settles once it is executed,
// in the order of their finishing. Only a wait that has not ended makes another run.
func (d *driver) runStraight(r *run) (finished bool) {
	var begun []*step
	for d.start(r); d.crash == nil; {
		unended := func(s *step) bool { return r.replay.First(&s.Call) < 0 }
		d.execute(r, d.awaitRun(r, begun...), func(s *step) { begun = append(begun, s) })
		r.replay.CaughtUp()
		if ended := slices.DeleteFunc(slices.Clone(begun), unended); len(ended) > 0 {
			s := slices.MinFunc(ended, func(a, b *step) int { return replay.Compare(a.Record, b.Record) })
			begun = slices.DeleteFunc(begun, func(other *step) bool { return other == s })
			d.emit(s.Event(tracer.Resume))
			d.guard(func() { s.promise.answer, r.ready = d.answerOf(s), append(r.ready, s) })
		} else if len(r.missed)+len(r.waits) == 0 || r.result != nil {
			break
		}
	}
	return r.result != nil
}
