package goja

import "reentry/tracer"

// runParking gives each new step a promise that never settles. Once the
// microtasks have drained, every branch that could reach a step has done so.
func (d *driver) runParking(r *run) (finished bool) {
	d.start(r)
	unfinished := d.awaitRun(r)
	if len(unfinished) == 0 || d.crash != nil {
		return true
	}
	r.over = true
	d.interrupt(unfinished[0])
	if r.result == nil {
		for _, s := range unfinished {
			d.parked(s, tracer.StateAwait)
		}
	}
	d.execute(r, unfinished, func(*step) {})
	return false
}

// parked records that a run is suspended at s, on the given keyword.
func (d *driver) parked(s *step, keyword tracer.State) {
	e := s.Event(tracer.Parked)
	e.State = keyword
	d.emitSuspended(s, e)
}
