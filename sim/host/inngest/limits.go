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
func (f *flow) abort(at *replay.Call, code tracer.Code, name, message, advice string) {
	f.Engine.Warn(at, code, fmt.Sprintf("%s Inngest fails the function with %s, which no catch sees. %s", message, name, advice))
	f.bind()
	f.diary.Aborted = &failure{Name: name, Message: name + ": " + message}
	f.handleFailure(newFailure(name, message))
	f.finish(f.diary.aborted(), "returned")
}

func (d diary) aborted() ending {
	return ending{failure: newFailure(d.Aborted.Name, d.Aborted.Message)}
}

// checkConfig warns of the function's options that are over a limit.
func (f *flow) checkConfig() {
	warn := func(format string, limit int) {
		f.Engine.Warn(&replay.Call{Run: tracer.NoRun}, tracer.CodePlatformLimit, fmt.Sprintf(format, f.fn.ID, limit))
	}
	switch retries := f.fn.Steps.Step.Retries.Attempts; {
	case len(f.fn.Triggers) > maxTriggers:
		warn("The function %q has more than %d triggers, so Inngest refuses to sync it.", maxTriggers)
	case len(f.fn.Cancel) > maxCancellations:
		warn("The function %q has more than %d events in its cancelOn, so Inngest refuses to sync it.", maxCancellations)
	case retries != nil && *retries > maxRetries:
		warn("The function %q asks for more retries than the %d that Inngest makes at most.", maxRetries)
	}
}

// withinStepLimit aborts a function that has asked for too many steps. The server
// also refuses any request once the limit is reached, so the last step that is
// allowed can be followed by a result only in a request that checkpoints.
func (f *flow) withinStepLimit(r *request) bool {
	over := len(r.calls) > maxSteps || len(r.calls) == maxSteps && r.results == maxSteps && (!f.fn.Checkpoints || len(f.diary.Batch) > 0)
	if over && f.end == nil {
		f.abort(&r.calls[min(maxSteps, len(r.calls)-1)].Call, tracer.CodePlatformLimit, "InngestErrFunctionOverflowed",
			fmt.Sprintf("The function reaches the limit of %d steps.", maxSteps), "Do more in each step, or split the work with step.invoke.")
	}
	return f.diary.Aborted == nil
}

// withinSizeLimits aborts a function whose step is too large to be saved.
func (f *flow) withinSizeLimits(c *call, o op) bool {
	const advice = "Store the data elsewhere, and pass its ID."
	switch f.stateSize += len(o.Data); {
	case len(o.Data) > maxStepSize:
		f.abort(&c.Call, tracer.CodePlatformLimit, "output_too_large", fmt.Sprintf("The result of step %q has %d bytes, and the limit is %d.", c.Key.ID, len(o.Data), maxStepSize), advice)
	case len(o.Opts) > maxStepSize:
		f.abort(&c.Call, tracer.CodePlatformLimit, "Error", fmt.Sprintf("The input of step %q has %d bytes, and the limit is %d.", c.Key.ID, len(o.Opts), maxStepSize), advice)
	case f.stateSize > maxStateSize:
		f.abort(&c.Call, tracer.CodePlatformLimit, "InngestErrStateOverflowed", fmt.Sprintf("With step %q, the saved results pass the limit of %d bytes in all.", c.Key.ID, maxStateSize), advice)
	}
	return f.diary.Aborted == nil
}

func (f *flow) withinResponseLimit(r *request) bool {
	if size := len(r.response.Body); size > maxResponseSize {
		f.abort(&replay.Call{Run: r.Number}, tracer.CodePlatformLimit, "output_too_large",
			fmt.Sprintf("The function's result has %d bytes, and the limit is %d.", size, maxResponseSize), "Store the data elsewhere, and return its ID.")
	}
	return f.diary.Aborted == nil
}

func (f *flow) withinWaitLimit(c *call, until time.Time) bool {
	if until.Sub(f.now()) > maxWait {
		f.abort(&c.Call, tracer.CodePlatformLimit, "InngestErrTimeoutTooLong", fmt.Sprintf("Step %q would wait for more than a year, which is the limit.", c.Key.ID), "Wait in several shorter steps.")
	}
	return f.diary.Aborted == nil
}

// A Posting is a call of the event API.
type Posting struct {
	Run, Repeat int
	Step        string // that it is made in, if any
	Events      []struct {
		Name string
		Size int // of its JSON
	}
}

// A Receipt is the event API's answer.
type Receipt struct {
	IDs   []string `json:"ids"`
	Error string   `json:"error,omitempty"`
}

// Post accepts events, or refuses them all. Their IDs are the server's own, and the same in a replay.
func (s *Server) Post(p Posting) Receipt {
	receipt, r := Receipt{IDs: []string{}}, s.requests[p.Run]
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

// readableLength matches what the SDK can read as a length of time: one number, and at most one unit.
var readableLength = regexp.MustCompile(`(?i)^-?\d*\.?\d+ *(ms|msecs?|milliseconds?|s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|w|weeks?|y|yrs?|years?)?$`)

// checkLength warns of a length that the SDK could not read, and so reported as none.
func (f *flow) checkLength(c *call, reported string) {
	if reported != "" || c.length == "" || readableLength.MatchString(c.length) {
		return
	}
	isMissing := strings.Contains(c.length, "undefined") || strings.Contains(c.length, "NaN")
	if isMissing && f.config.Obliging && f.config.World.Input == nil { // verify was given no event data to compute it from
		return
	}
	outcome := "so the step does not wait at all"
	if c.tool == "invoke" {
		outcome = "so the step has no timeout"
	}
	f.Engine.Warn(&c.Call, tracer.CodeBadDuration, fmt.Sprintf(`The SDK cannot read %.60q as a length of time for step %q, %s. `+
		`Give milliseconds, or one number with one unit, such as "90m".`, c.length, c.Key.ID, outcome))
}
