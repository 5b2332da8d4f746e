package inngest

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"reentry/sim/internal/replay"
	"reentry/tracer"
)

// The limits of Inngest's open-source server. A plan on Inngest Cloud may have lower ones.
const (
	maxSteps         = 1000
	maxWait          = 366 * 24 * time.Hour
	maxStepSize      = 4 << 20 // of its input, and of its result
	maxResponseSize  = 2 * maxStepSize
	maxStateSize     = 32 << 20
	maxEventSize     = 3 << 20
	maxEventsAtOnce  = 5000
	maxRetries       = 20
	maxTriggers      = 10
	maxCancellations = 5
	minRetryAfter    = time.Second
	maxRetryAfter    = 24 * time.Hour
)

// abort fails the function from the server's side. It is not entered again, so no catch sees the error.
func (x *execution) abort(at *replay.Call, code tracer.Code, name, message, advice string) {
	x.Engine.Warn(at, code, fmt.Sprintf("%s Inngest fails the function with %s, which the function cannot catch. %s", message, name, advice))
	x.markSDKDependent()
	x.state.Aborted = &failure{Name: name, Message: name + ": " + message}
	x.handleFailure(newFailure(name, message))
	x.finish(ending{failure: newFailure(name, x.state.Aborted.Message)}, "returned")
}

// checkConfig rejects an invalid cancelOn, and warns of the function's options that are over a limit.
func (x *execution) checkConfig() {
	for _, rule := range x.fn.Cancel {
		if _, err := compile(rule.If); err != nil {
			x.crash(tracer.CodeExpression, replay.Call{}, "the expression in the cancelOn of %q is not CEL: %v", x.fn.ID, err)
		}
		if rule.If == "" && x.isSimulated() && x.prefix == "" && x.event.Name != cronEvent {
			x.noteCancelOn("", tracer.CodeCancelsAll, fmt.Sprintf("Any %q event cancels every run of the function. To cancel only one, give its cancelOn a match or an if.", rule.Event))
		}
	}
	warn := func(format string, limit int) {
		x.Engine.Warn(&replay.Call{Run: tracer.NoRun}, tracer.CodePlatformLimit, fmt.Sprintf(format, x.fn.ID, limit))
	}
	switch retries := x.fn.Steps.Step.Retries.Attempts; {
	case len(x.fn.Triggers) > maxTriggers:
		warn("The function %q has more than %d triggers, so Inngest refuses to sync it.", maxTriggers)
	case len(x.fn.Cancel) > maxCancellations:
		warn("The function %q has more than %d events in its cancelOn, so Inngest refuses to sync it.", maxCancellations)
	case retries != nil && *retries > maxRetries:
		warn("The function %q asks for more retries than the %d that Inngest makes at most.", maxRetries)
	}
}

// withinStepLimit aborts a function that has called too many steps. The server also
// refuses any further request once the limit is reached, so a function with exactly
// that many steps can return its result only in a request that checkpoints.
func (x *execution) withinStepLimit(r *request) bool {
	over := len(r.calls) > maxSteps || len(r.calls) == maxSteps && r.results == maxSteps && (!x.fn.Checkpoints || len(x.state.Batch) > 0)
	if over && x.end == nil {
		x.abort(&r.calls[min(maxSteps, len(r.calls)-1)].Call, tracer.CodePlatformLimit, "InngestErrFunctionOverflowed",
			fmt.Sprintf("The function reaches the limit of %d steps.", maxSteps), "Do more in each step, or split the work with step.invoke.")
	}
	return x.state.Aborted == nil
}

// withinSizeLimits aborts a function whose step is too large to be saved.
func (x *execution) withinSizeLimits(c *call, o op) bool {
	const advice = "Store the data elsewhere, and pass its ID."
	switch x.stateSize += len(o.Data); {
	case len(o.Data) > maxStepSize:
		x.abort(&c.Call, tracer.CodePlatformLimit, "output_too_large", fmt.Sprintf("The result of step %q has %d bytes, and the limit is %d.", c.Key.ID, len(o.Data), maxStepSize), advice)
	case len(o.Opts) > maxStepSize:
		x.abort(&c.Call, tracer.CodePlatformLimit, "Error", fmt.Sprintf("The input of step %q has %d bytes, and the limit is %d.", c.Key.ID, len(o.Opts), maxStepSize), advice)
	case x.stateSize > maxStateSize:
		x.abort(&c.Call, tracer.CodePlatformLimit, "InngestErrStateOverflowed", fmt.Sprintf("With step %q, the saved results pass the limit of %d bytes in all.", c.Key.ID, maxStateSize), advice)
	}
	return x.state.Aborted == nil
}

// A SendRequest is a call of the event API.
type SendRequest struct {
	Run, Repeat int
	Step        string // the step that sends them, if any
	Events      []struct {
		Name string
		Size int // of its JSON
	}
}

// A SendResponse is the event API's answer.
type SendResponse struct {
	IDs   []string `json:"ids"`
	Error string   `json:"error,omitempty"`
}

// Post accepts or refuses all of the events. The server chooses their IDs, which are the same in a replay.
func (s *Server) Post(p SendRequest) SendResponse {
	receipt, r := SendResponse{IDs: []string{}}, s.requests[p.Run]
	at := replay.Call{Run: p.Run, Key: replay.Key{ID: p.Step, Repeat: p.Repeat}}
	for _, c := range r.calls {
		if c.Key == at.Key || p.Step == "" && c.tool == "sendEvent" && !c.Finished() && (r.step == nil || r.step.Key == c.Key) {
			at = c.Call
		}
	}
	for i, e := range p.Events {
		receipt.IDs = append(receipt.IDs, ulid(fmt.Sprint(at.Key, e.Name, i)))
		if e.Size > maxEventSize {
			receipt.Error = fmt.Sprintf("The event %q has %d bytes, and the limit is %d", e.Name, e.Size, maxEventSize)
		}
	}
	if len(p.Events) > maxEventsAtOnce {
		receipt.Error = fmt.Sprintf("%d events are sent at once, and the limit is %d", len(p.Events), maxEventsAtOnce)
	}
	if receipt.Error != "" {
		s.Engine.Warn(&at, tracer.CodePlatformLimit, receipt.Error+". Inngest refuses the request, so sending fails.")
	}
	return receipt
}

// readableDuration matches the durations that the SDK can parse: one number, and at most one unit.
var readableDuration = regexp.MustCompile(`(?i)^-?\d*\.?\d+ *(ms|msecs?|milliseconds?|s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|w|weeks?|y|yrs?|years?)?$`)

// checkDuration warns about a duration that the SDK could not parse, and so reported as empty.
func (x *execution) checkDuration(c *call, reported string) {
	if reported != "" || c.length == "" || readableDuration.MatchString(c.length) {
		return
	}
	isMissing := strings.Contains(c.length, "undefined") || strings.Contains(c.length, "NaN")
	if isMissing && x.isSimulated() && x.opts.World.Input == nil || x.opts.Mocked && (strings.Contains(c.length, "mock") || strings.Contains(c.length, "null")) { // an invented value caused it
		return
	}
	format := `The SDK cannot parse the duration %.60q, so step %q does not wait at all. Use milliseconds, or one number with one unit, such as "90m".`
	if c.tool == "invoke" {
		format = `The SDK cannot parse the duration %.60q, so step %q has no timeout. Use milliseconds, or one number with one unit, such as "90m".`
	}
	x.Engine.Warn(&c.Call, tracer.CodeBadDuration, fmt.Sprintf(format, c.length, c.Key.ID))
}
