package inngest

import (
	"net/http"

	"reentry/sim/internal/replay"
)

// A gateway is the HTTP request of step.ai.infer or step.fetch. The server makes
// it, so its attempts don't enter the function.
type gateway struct {
	op  op
	run *replay.Run // that reported it
}

// requestFor returns the request that makes a planned step's next attempt.
func (x *execution) requestFor(step *call) *request {
	if step.gateway == nil {
		return x.send(step)
	}
	return &request{Run: step.gateway.run, execution: x, step: step, held: step, planning: true, byHash: map[string]*call{step.gateway.op.ID: step}}
}

// callGateway has the runner make the HTTP request, and takes the outcome as the SDK's response.
func (r *request) callGateway(c *call) {
	x, o := r.execution, c.gateway.op
	if !x.host.Call("inngest.gateway", object{"order": r.order(c), "function": x.label(), "op": o.Op, "options": o.Opts}, &o) {
		x.deadlock(c)
	}
	r.response = &response{Status: http.StatusPartialContent, Body: encode([]op{o})}
}
