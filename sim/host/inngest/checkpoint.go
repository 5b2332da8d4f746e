package inngest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"

	"reentry/tracer"
)

// maxReentries is how many results a function is entered again for before the SDK may
// checkpoint. Each re-entry replays all earlier steps, so the cost is quadratic.
const maxReentries = 100

// pendingOrders are sent with the next [Server.receive], which halves the round trips of a checkpoint.
type pendingOrders struct {
	Release  *order `json:"release,omitempty"`
	Continue *int   `json:"carryOn,omitempty"`
}

// allowCheckpoints adds the IDs that the SDK needs to save a step and continue within the request.
func (r *request) allowCheckpoints(ctx map[string]any) map[string]any { // of JSON
	x := r.execution
	if !r.checkpoints {
		return ctx
	}
	if !x.config.Uninterrupted && !x.notedCheckpointing {
		x.notedCheckpointing = true
		x.note(tracer.Event{Run: r.Number}, tracer.CodeCheckpointing, fmt.Sprintf(
			"The function has saved %d steps. From here on the SDK checkpoints, as it does in production: "+
				"it saves each step and continues without entering the function again.", r.results))
	}
	ctx["fn_id"], ctx["qi_id"] = x.fn.Slug, x.runID()
	return ctx
}

// mayCheckpoint reports whether the SDK may checkpoint during a discovery request.
func (r *request) mayCheckpoint() bool {
	x := r.execution
	return x.fn.Checkpoints && !r.planning && r.attempt == 0 && (x.config.Uninterrupted || r.results >= maxReentries)
}

// continueAfterCheckpoint lets a request that has checkpointed run its next step. It reports
// false if the request is over, or if the memo now has a result that the SDK lacks.
func (r *request) continueAfterCheckpoint() bool {
	x, c := r.execution, r.lastAttempted
	if !r.response.Checkpoint || c == nil || !c.Finished() || c.Record.Failed {
		return false
	}
	if x.resolvePauses(); x.end != nil {
		return false
	}
	x.answered = slices.DeleteFunc(x.answered, func(other *request) bool { return other == r })
	r.response, r.held, r.lastAttempted, x.dirty = nil, nil, nil, false
	r.results++
	x.emit(c.Event(tracer.Resume))
	x.pending.Continue = &r.Number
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
