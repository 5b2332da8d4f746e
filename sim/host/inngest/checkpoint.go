package inngest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"

	"reentry/tracer"
)

// mostReentries is how many results a function is re-entered for before its SDK
// may checkpoint. Each re-entry replays all of them, so the cost is quadratic.
const mostReentries = 100

// firstOrders go to the runner with the next [Server.listen], which halves a checkpoint's round trips.
type firstOrders struct {
	Release *order `json:"release,omitempty"`
	CarryOn *int   `json:"carryOn,omitempty"`
}

// allowCheckpoints adds the IDs that the SDK needs to save a step and carry on within the request.
func (r *request) allowCheckpoints(ctx map[string]any) map[string]any { // of JSON
	f := r.flow
	if !r.checkpoints {
		return ctx
	}
	if !f.config.Uninterrupted && !f.toldOfCheckpoints {
		f.toldOfCheckpoints = true
		f.note(tracer.Event{Run: r.Number}, tracer.CodeCheckpointing, fmt.Sprintf(
			"The function has saved %d steps. From here on the SDK checkpoints, as it does in production: "+
				"it saves each step and carries on, with no re-entry.", r.results))
	}
	ctx["fn_id"], ctx["qi_id"] = f.fn.Slug, f.runID()
	return ctx
}

// mayCheckpoint is for a request that asks what comes next.
func (r *request) mayCheckpoint() bool {
	f := r.flow
	return f.fn.Checkpoints && !r.planning && r.attempt == 0 && (f.config.Uninterrupted || r.results >= mostReentries)
}

// carryOn lets a request that has checkpointed go on to its next step. It reports
// false if the request is over, or if the memo now has something that the SDK does not.
func (r *request) carryOn() bool {
	f, c := r.flow, r.lastAttempted
	if !r.response.Checkpoint || c == nil || !c.Finished() || c.Record.Failed {
		return false
	}
	if f.settle(); f.end != nil {
		return false
	}
	f.answered = slices.DeleteFunc(f.answered, func(other *request) bool { return other == r })
	r.response, r.held, r.lastAttempted, f.stale = nil, nil, nil, false
	r.results++
	f.emit(c.Event(tracer.Resume))
	f.first.CarryOn = &r.Number
	r.await(r.stopped)
	return true
}

// unwrapResult reads the op in which a checkpointing SDK gives the function's result.
func (r *response) unwrapResult() {
	var ops []op
	if r.Status == http.StatusPartialContent && json.Unmarshal(r.Body, &ops) == nil && len(ops) == 1 && ops[0].Op == "RunComplete" {
		r.Status, r.Body = http.StatusOK, ops[0].Data
	}
}
