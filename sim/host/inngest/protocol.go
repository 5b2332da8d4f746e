package inngest

import (
	"cmp"
	"crypto/sha1"
	"encoding/hex"
	"encoding/json"
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"

	"reentry/sim/internal/replay"
)

const defaultRetries = 4 // the server's; the spec and the SDK's types say 3

// backoffs are the server's, less their jitter. The last is repeated.
var backoffs = []time.Duration{
	15 * time.Second, 30 * time.Second, time.Minute, 2 * time.Minute, 5 * time.Minute,
	10 * time.Minute, 20 * time.Minute, 40 * time.Minute, time.Hour, 2 * time.Hour,
}

// A Function is what a sync says of one, and what the runner adds.
type Function struct {
	Slug     string `json:"id"` // its app's ID and its own
	Triggers []struct{ Event, Cron string }
	Steps    struct {
		Step struct{ Retries struct{ Attempts *int } }
	}
	Cancel   []struct{ Event, If, Timeout string }
	Timeouts struct{ Finish string }

	ID          string `json:"shortID"`
	Exported    bool
	Checkpoints bool
	Middleware  bool // the user has added some
}

func (fn Function) attempts() int {
	return 1 + min(*cmp.Or(fn.Steps.Step.Retries.Attempts, new(defaultRetries)), maxRetries)
}

// An event is as Inngest gives it to a function.
type event struct {
	ID   string          `json:"id"`
	Name string          `json:"name"`
	Data json.RawMessage `json:"data"`
	User json.RawMessage `json:"user,omitempty"`
	V    string          `json:"v,omitempty"`
	TS   int64           `json:"ts"`
}

// filled returns the event with the empty objects that the server gives one that lacks them.
func (e event) filled() event {
	for _, field := range []*json.RawMessage{&e.Data, &e.User} {
		if *field == nil {
			*field = json.RawMessage("{}")
		}
	}
	return e
}

const (
	invokedEvent = "inngest/function.invoked"
	failedEvent  = "inngest/function.failed"
	cronEvent    = "inngest/scheduled.timer"
)

// trigger returns an event that fits the function's first trigger.
func (fn Function) trigger(input json.RawMessage) event {
	e := event{Name: invokedEvent, Data: input}
	if len(fn.Triggers) > 0 {
		first := fn.Triggers[0]
		if e.Name = cmp.Or(first.Event, cronEvent); first.Cron != "" && input == nil {
			e.Data = encode(map[string]string{"cron": first.Cron})
		}
	}
	return e
}

// A response is the SDK's answer to a call request.
type response struct {
	Status     int
	Version    int  // of the protocol
	Returned   bool // the function did, though the SDK may report steps that it left open
	NoRetry    bool
	RetryAfter string // seconds, or a date
	Body       json.RawMessage
	Sent       []event // what it posted to the event API meanwhile
	UsedCount  bool    // the function read which attempt it was
	Checkpoint bool    // the request is not over: the SDK waits for the step to be saved
}

// An op is a step that a response reports.
type op struct {
	ID, Op, Name, DisplayName string
	Data, Error               json.RawMessage
	Opts                      json.RawMessage // of a shape that depends on Op
	Userland                  struct {
		ID    string
		Index int
	}
}

// A failure is an error as the SDK writes it.
type failure struct {
	Name    string `json:"name"`
	Message string `json:"message"`
	Stack   string `json:"stack,omitempty"`

	whole json.RawMessage // with its cause, and whatever else it has
}

func newFailure(name, message string) *failure {
	f := &failure{Name: name, Message: message}
	f.whole = encode(f)
	return f
}

func readFailure(text json.RawMessage) *failure {
	var read struct {
		failure
		Error string // where the SDK could not find a step
	}
	if _ = json.Unmarshal(text, &read); read.Message == "" { // middleware may have made anything of it
		return newFailure("Error", cmp.Or(read.Error, string(text)))
	}
	read.whole = text
	return &read.failure
}

// forCore returns the failure of an attempt, which is final unless it has a backoff.
func (f *failure) forCore(backoff *time.Duration) error {
	if backoff == nil {
		return replay.Detailed{Err: replay.Permanent{Err: errors.New(f.Message)}, Detail: f.whole}
	}
	return replay.Detailed{Err: errors.New(f.Message), Detail: f.whole, Backoff: *backoff}
}

// backoff returns how long after an attempt, counted from 0, the next is due, or nil if the SDK wants none.
func (r *response) backoff(attempt int, now time.Time) *time.Duration {
	if r.NoRetry {
		return nil
	}
	if seconds, err := strconv.Atoi(r.RetryAfter); err == nil {
		return new(time.Duration(min(max(seconds, int(minRetryAfter.Seconds())), int(maxRetryAfter.Seconds()))) * time.Second)
	}
	if date, err := time.Parse(time.RFC3339, r.RetryAfter); err == nil {
		return new(min(max(date.Sub(now), minRetryAfter), maxRetryAfter))
	}
	return &backoffs[min(attempt, len(backoffs)-1)]
}

var timePart = regexp.MustCompile(`([\d.]+)(ms|[smhdw])`)

// endOf reads a date, or a time string such as "1w2d", which counts from a start.
func endOf(text string, start time.Time) time.Time {
	if date, err := time.Parse(time.RFC3339, text); err == nil {
		return date
	}
	units := map[string]time.Duration{"ms": time.Millisecond, "s": time.Second, "m": time.Minute, "h": time.Hour, "d": 24 * time.Hour, "w": 7 * 24 * time.Hour}
	for _, part := range timePart.FindAllStringSubmatch(text, -1) {
		count, _ := strconv.ParseFloat(part[1], 64) // the SDK wrote it
		start = start.Add(time.Duration(min(count*float64(units[part[2]]), 1<<62)))
	}
	return start
}

// escaped stands for [replay.Within] in an ID of the user's own.
const escaped = `:\:`

// indexed returns a step's ID as the SDK hashes it.
func indexed(id string, repeat int) string {
	if repeat == 0 {
		return id
	}
	return id + ":" + strconv.Itoa(repeat)
}

func hash(text string) string {
	sum := sha1.Sum([]byte(text))
	return hex.EncodeToString(sum[:])
}

// ulid returns an ID of that form, which depends only on the text.
func ulid(text string) string { return "01" + strings.ToUpper(hash(text)[:24]) }

// memoized returns a finished step as a request carries it.
func memoized(record replay.Record) map[string]json.RawMessage {
	switch {
	case record.Failed && record.Value != nil:
		return map[string]json.RawMessage{"error": record.Value}
	case record.Failed: // a wait that timed out
		return map[string]json.RawMessage{"data": nil}
	}
	return map[string]json.RawMessage{"data": record.Value}
}

func (f *flow) keyOf(id string) replay.Key {
	return replay.Key{ID: f.prefix + strings.ReplaceAll(id, replay.Within, escaped)}
}

// sdkID is the reverse of [flow.keyOf], with the repeat. It reports false for another flow's key.
func (f *flow) sdkID(key replay.Key) (string, bool) {
	id, has := strings.CutPrefix(key.ID, f.prefix)
	return indexed(strings.ReplaceAll(id, escaped, replay.Within), key.Repeat), has && !strings.Contains(id, replay.Within)
}
