package inngest

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"reentry/sim/internal/replay"
	"reentry/tracer"
)

// A batch is the steps that one response reported together. From request version 2,
// the default in SDK 4, the server enters the function again only when all of them
// have ended, or when one that is in race mode has.
type batch []member

type member struct {
	Key     replay.Key
	Race    bool `json:",omitempty"`
	Earlier bool `json:",omitempty"` // it is a wait that was open before the batch
}

// setBatch replaces the batch with the steps in a response to [execution.discover].
func (x *execution) setBatch(r *request, ops []op) {
	var next batch
	if r.response.Version >= 2 && len(ops) > 1 {
		for _, o := range ops {
			var opts struct{ ParallelMode string }
			_ = json.Unmarshal(o.Opts, &opts) // most steps have none
			key := r.parkedAt(o).Key
			next = append(next, member{key, opts.ParallelMode == "race", x.pauseAt(key) != nil})
		}
	}
	if !slices.Equal(next, x.state.Batch) {
		x.state.Batch = next
		x.saveState()
	}
}

// batchState splits the batch into the steps that have ended and those that have not.
func (x *execution) batchState() (ended, pending batch) {
	for _, m := range x.state.Batch {
		if record, saved := x.memo.Load(m.Key); saved && record.Until.IsZero() {
			ended = append(ended, m)
		} else {
			pending = append(pending, m)
		}
	}
	return ended, pending
}

// blockedByBatch reports whether the function has a new result but must wait for the rest of its batch.
func (x *execution) blockedByBatch() bool {
	ended, pending := x.batchState()
	return len(ended) > 0 && len(pending) > 0 && !slices.ContainsFunc(ended, func(m member) bool { return m.Race })
}

// interruptedBatch reports whether an earlier process was killed before it finished a step of the batch.
func (x *execution) interruptedBatch() bool {
	_, pending := x.batchState()
	return slices.ContainsFunc(pending, func(m member) bool { return x.pauseAt(m.Key) == nil && !x.isRetrying(m.Key) })
}

// withinBatch keeps only the ops that the server already knew about. After a crash, a real
// server still has those in its queue, and does not ask the function for more.
func (x *execution) withinBatch(r *request, ops []op) []op {
	members := map[string]bool{}
	for _, m := range x.state.Batch {
		members[x.hashOf(m.Key)] = true
	}
	known := slices.DeleteFunc(slices.Clone(ops), func(o op) bool { return !members[o.ID] })
	if _, pending := x.batchState(); len(known) < len(pending) { // a deploy has changed the steps
		x.setBatch(r, ops)
		return ops
	}
	return known
}

// noteBatchHold explains in the trace why a function that has a new result is not entered.
func (x *execution) noteBatchHold() {
	ended, pending := x.batchState()
	text := fmt.Sprintf("Step %q has ended, but Inngest enters the function again only when the rest of its batch has ended too: %s.", ended[0].Key.ID, pending.names())
	if !pending[0].Race {
		text += " That is the default from version 4 of the SDK. For steps that should race, use group.parallel."
	}
	x.note(tracer.Event{Run: tracer.NoRun, Function: x.label(), Step: ended[0].Key.ID, Repeat: ended[0].Key.Repeat}, tracer.CodeHeld, text)
	for _, m := range pending {
		// The function has called a step outside this wait's race, so the wait has lost.
		if p := x.pauseAt(m.Key); p != nil && m.Race && m.Earlier {
			x.warnLosingWait(p)
		}
	}
}

func (x *execution) warnLosingWait(p *pause) {
	x.Engine.Warn(&p.call, tracer.CodeLosingEvent, fmt.Sprintf("Step %q lost its race, but Inngest does not cancel it, so the function cannot finish until it ends. "+
		"Give it a short timeout, or replace the race with a single waitForEvent and use its timeout.", p.call.Key.ID))
}

func (b batch) names() string {
	const most = 3
	var names []string
	for _, m := range b[:min(len(b), most)] {
		names = append(names, strconv.Quote(m.Key.ID))
	}
	if len(b) > most {
		names = append(names, fmt.Sprintf("and %d more", len(b)-most))
	}
	return strings.Join(names, ", ")
}
