package replay

import (
	"bytes"

	"reentry/tracer"
)

// scripted returns what a call came to in the life that this one follows.
func (r *Run) scripted(c *Call) (Record, bool) {
	if r.config.World.Script == nil {
		return Record{}, false
	}
	record, saved := r.config.World.Script.Load(c.Key)
	return record, saved && record.Until.IsZero()
}

// follow saves what the script has for a call, and tells if the call's own outcome was another.
func (r *Run) follow(c *Call, scripted, own Record) {
	if own.Failed != scripted.Failed || !own.Failed && !bytes.Equal(own.Value, scripted.Value) {
		r.observe(own.told(c.Event(tracer.Overruled)))
	}
	r.advanced = true
	r.saveResult(c, scripted, "")
}
