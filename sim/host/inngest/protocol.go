package inngest

import (
	"cmp"
	"crypto/sha1"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"reentry/sim/internal/replay"
)

type object = map[string]any // of JSON

const defaultRetries = 4 // the server's; the spec and the SDK's types say 3

// backoffs are the real server's delays between attempts, without jitter. The last one repeats.
var backoffs = []time.Duration{
	15 * time.Second, 30 * time.Second, time.Minute, 2 * time.Minute, 5 * time.Minute,
	10 * time.Minute, 20 * time.Minute, 40 * time.Minute, time.Hour, 2 * time.Hour,
}

// A Function is the configuration that the SDK registers, plus what the runner adds.
type Function struct {
	Slug     string `json:"id"` // its app's ID and its own
	Triggers []struct{ Event, Cron string }
	Steps    struct {
		Step struct{ Retries struct{ Attempts *int } }
	}
	Cancel   []struct{ Event, If, Timeout string }
	Timeouts struct{ Finish string }

	ID          string `json:"shortID"`
	Exported    bool   // or passed to serve
	OnlyServed  bool
	Checkpoints bool
	Middleware  bool // the user has added middleware
}

func (fn Function) attempts() int {
	return 1 + min(*cmp.Or(fn.Steps.Step.Retries.Attempts, new(defaultRetries)), maxRetries)
}

// An event has the form in which Inngest passes it to a function.
type event struct {
	ID   string          `json:"id"`
	Name string          `json:"name"`
	Data json.RawMessage `json:"data"`
	User json.RawMessage `json:"user,omitempty"`
	V    string          `json:"v,omitempty"`
	TS   int64           `json:"ts"`
}

// withDefaults returns the event with an empty object for missing data or user, as the server sends it.
func (e event) withDefaults() event {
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
func (fn Function) trigger(input, user json.RawMessage) event {
	e := event{Name: invokedEvent, Data: input, User: user}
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
	Returned   bool // the function returned, although the SDK may still report open steps
	NoRetry    bool
	RetryAfter string // seconds, or a date
	Body       json.RawMessage
	Sent       []event // the events that it sent during the request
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

// A failure is an error as the SDK serializes it.
type failure struct {
	Name    string `json:"name"`
	Message string `json:"message"`
	Stack   string `json:"stack,omitempty"`

	raw json.RawMessage // the complete error, including its cause
}

func newFailure(name, message string) *failure {
	f := &failure{Name: name, Message: message}
	f.raw = encode(f)
	return f
}

func readFailure(text json.RawMessage) *failure {
	var read struct {
		failure
		Error string // set if the SDK could not find a step
	}
	if _ = json.Unmarshal(text, &read); read.Message == "" { // middleware can give it any shape
		return newFailure("Error", cmp.Or(read.Error, string(text)))
	}
	read.raw = text
	return &read.failure
}

// replayError converts a failure for the replay core. With no backoff, it is not retried.
func (f *failure) replayError(backoff *time.Duration) error {
	if backoff == nil {
		return replay.Detailed{Err: replay.Permanent{Err: errors.New(f.Message)}, Detail: f.raw}
	}
	return replay.Detailed{Err: errors.New(f.Message), Detail: f.raw, Backoff: *backoff}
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

// escaped replaces [replay.Within] in a user's step ID.
const escaped = `:\:`

func hash(text string) string { return fmt.Sprintf("%x", sha1.Sum([]byte(text))) }

// ulid returns an ID that looks like a ULID and depends only on the text.
func ulid(text string) string { return "01" + strings.ToUpper(hash(text)[:24]) }

// memoized returns a finished step in the form that a request carries.
func memoized(record replay.Record) object {
	switch {
	case record.Failed && record.Value != nil:
		return object{"error": record.Value}
	case record.Failed: // a wait that timed out
		return object{"data": nil}
	}
	return object{"data": record.Value}
}

func (x *execution) keyOf(id string) replay.Key {
	return replay.Key{ID: x.prefix + strings.ReplaceAll(id, replay.Within, escaped)}
}

// sdkID returns the ID that the SDK hashes for a key. It reports false for another execution's key.
func (x *execution) sdkID(key replay.Key) (string, bool) {
	id, has := strings.CutPrefix(key.ID, x.prefix)
	ours := has && !strings.Contains(id, replay.Within)
	if key.Repeat > 0 {
		id += ":" + strconv.Itoa(key.Repeat)
	}
	return strings.ReplaceAll(id, escaped, replay.Within), ours
}

// unwrapResult reads the op in which a checkpointing SDK gives the function's result.
func (r *response) unwrapResult() {
	var ops []op
	if r.Status == http.StatusPartialContent && json.Unmarshal(r.Body, &ops) == nil && len(ops) == 1 && ops[0].Op == "RunComplete" {
		r.Status, r.Body = http.StatusOK, ops[0].Data
	}
}

// oldestMinor is the first release of version 3 that reports a step's failure as the step's own.
const oldestMinor = 12

// CheckVersion returns the SDK's major version, given a file of its package, or an error if it is unsupported.
func CheckVersion(file string) (major string, _ error) {
	for dir := filepath.Dir(file); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		var manifest struct{ Version string }
		text, _ := os.ReadFile(filepath.Join(dir, "package.json")) // it may be further up
		if json.Unmarshal(text, &manifest) != nil || manifest.Version == "" {
			continue
		}
		var minor int
		major, rest, _ := strings.Cut(manifest.Version, ".")
		_, _ = fmt.Sscanf(rest, "%d", &minor) // one that can't be read counts as 0
		if major != "4" && (major != "3" || minor < oldestMinor) {
			return "", fmt.Errorf("the Inngest SDK in %s is version %s, and reentry works only with 3.%d to 4.x", dir, manifest.Version, oldestMinor)
		}
		return major, nil
	}
	return "", fmt.Errorf("cannot tell which version of the Inngest SDK %s belongs to: install it again", file)
}

// Choose returns the function with the given ID or, if id is empty, the file's only
// exported function. If that is ambiguous or missing, it returns the IDs to choose from.
func Choose(functions []Function, file, id string) (_ Function, choices []string, _ error) {
	var offered, named []Function
	for _, fn := range functions {
		if !fn.Exported {
			continue
		}
		if id != "" && (id == fn.ID || id == fn.Slug) {
			return fn, nil, nil
		}
		if offered, choices = append(offered, fn), append(choices, cmp.Or(fn.ID, fn.Slug)); !fn.OnlyServed { // a function with no ID uses its app's
			named = append(named, fn)
		}
	}
	list := strings.Join(choices, ", ")
	switch {
	case len(choices) == 0:
		return Function{}, nil, fmt.Errorf("%s exports no Inngest function: export what createFunction returns, by name, by default or in an array, or pass it to serve", file)
	case id != "":
		return Function{}, choices, fmt.Errorf("%s exports no function with the ID %q: choose from %s", file, id, list)
	case len(named) == 1:
		return named[0], nil, nil
	case len(choices) > 1:
		return Function{}, choices, fmt.Errorf("%s exports %d functions: choose one with --function, from %s", file, len(choices), list)
	}
	return offered[0], nil, nil
}
