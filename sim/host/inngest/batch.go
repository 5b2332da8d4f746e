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

// A batch is the steps that one response reported together. From request version
// 2, the default of SDK 4, the server enters the function again only when all of
// them have ended, or one that is in race mode has.
type batch []member

type member struct {
	Key     replay.Key
	Race    bool `json:",omitempty"`
	Earlier bool `json:",omitempty"` // it is a wait that was open before the batch
}

// setBatch replaces the flow's batch with that of a response to a discovery.
func (f *flow) setBatch(r *request, ops []op) {
	var next batch
	if r.response.Version >= 2 && len(ops) > 1 {
		for _, o := range ops {
			var opts struct{ ParallelMode string }
			_ = json.Unmarshal(o.Opts, &opts) // most steps have none
			key := r.parkedAt(o).Key
			next = append(next, member{key, opts.ParallelMode == "race", f.pauseAt(key) != nil})
		}
	}
	if !slices.Equal(next, f.diary.Batch) {
		f.diary.Batch = next
		f.writeDiary()
	}
}

// batchState splits the batch into the steps that have ended and those that have not.
func (f *flow) batchState() (ended, pending batch) {
	for _, m := range f.diary.Batch {
		if record, saved := f.config.Memo.Load(m.Key); saved && record.Until.IsZero() {
			ended = append(ended, m)
		} else {
			pending = append(pending, m)
		}
	}
	return ended, pending
}

// heldBack reports whether the function has a new result that the server does not yet enter it with.
func (f *flow) heldBack() bool {
	ended, pending := f.batchState()
	return len(ended) > 0 && len(pending) > 0 && !slices.ContainsFunc(ended, func(m member) bool { return m.Race })
}

// interruptedBatch reports whether an earlier process was killed before it had begun, or finished, a step of the batch.
func (f *flow) interruptedBatch() bool {
	_, pending := f.batchState()
	return slices.ContainsFunc(pending, func(m member) bool { return f.pauseAt(m.Key) == nil && !f.isRetrying(m.Key) })
}

// withinBatch keeps only the ops that the server already knew of. A real server
// has those in its queue after a crash, and does not ask the function for more.
func (f *flow) withinBatch(r *request, ops []op) []op {
	members := map[string]bool{}
	for _, m := range f.diary.Batch {
		members[f.hashOf(m.Key)] = true
	}
	known := slices.DeleteFunc(slices.Clone(ops), func(o op) bool { return !members[o.ID] })
	if _, pending := f.batchState(); len(known) < len(pending) { // a deploy has changed the steps
		f.setBatch(r, ops)
		return ops
	}
	return known
}

// explainHold says why a function that has a new result is not entered.
func (f *flow) explainHold() {
	ended, pending := f.batchState()
	text := fmt.Sprintf("Step %q has ended, but Inngest enters the function again only when the rest of its batch has ended too: %s.", ended[0].Key.ID, pending.names())
	if !pending[0].Race {
		text += " That is the default from version 4 of the SDK. For steps that should race, use group.parallel."
	}
	f.note(tracer.Event{Run: tracer.NoRun, Function: f.label(), Step: ended[0].Key.ID, Repeat: ended[0].Key.Repeat}, tracer.CodeHeld, text)
	for _, m := range pending {
		// The function has got past the race that this wait was in, since it has asked for a step outside it.
		if p := f.pauseAt(m.Key); p != nil && m.Race && m.Earlier {
			f.warnOfLoser(p)
		}
	}
}

func (f *flow) warnOfLoser(p *pause) {
	f.Engine.Warn(&p.call, tracer.CodeLosingEvent, fmt.Sprintf("Step %q lost its race, but Inngest does not cancel it, so the function cannot finish until it ends. "+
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
