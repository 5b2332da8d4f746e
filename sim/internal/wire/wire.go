// Package wire is how a host and its child process talk.
//
// The child's events share one pipe with its standard output and error, which
// is what keeps prints and events in their true order. A frame begins with a
// random marker that the workflow is never shown, so nothing it prints can pass
// for one. The host writes a [Job] to the child's standard input, and after
// that only acknowledgements.
package wire

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"io"
	"time"

	"reentry/sim"
	"reentry/tracer"
)

// Variable is set in the environment of a child.
const Variable = "REENTRY_CHILD"

// Flood is the number of events past which both ends spend less on each.
const Flood = 10_000

// Messages that are not events of a trace travel as events all the same.
const (
	Hello tracer.Kind = "hello" // Text is the workflow's file in stacks, and Value the version of Go
	Save  tracer.Kind = "save"  // see [SaveMessage]; with a Count, the record has that many bytes, too many to send
	Hint  tracer.Kind = "hint"  // Goroutine is about to print from Line
	Done  tracer.Kind = "done"  // State is the outcome, or empty if it needs another run; Text is the cause
)

// Acknowledged reports whether the child waits for the host after a message of
// this kind. These are the points at which the host can crash it exactly.
func Acknowledged(kind tracer.Kind) bool {
	return kind == Save || kind == tracer.MemoMiss || kind == tracer.MemoSave
}

// A Job is what a child is to do.
type Job struct {
	Marker             Marker
	Builtin            string
	File, Source, Path string // of JavaScript
	Interrupt          string
	Once               bool
	Inbox              []sim.Signal
	Ahead              time.Duration // how far the clock has been moved
	Epoch              time.Time     // where a clock that does not tick began; zero for real time
	FailStep           string
	Failures           int // negative for all
	MaxResult          int64
	MaxStack           int

	Memo []byte `json:"-"` // Save messages, one after another
}

// Write sends the job.
func (j *Job) Write(w io.Writer) error {
	head, err := json.Marshal(j)
	if err != nil {
		return err
	}
	head = binary.AppendUvarint(append(head, '\n'), uint64(len(j.Memo)))
	_, err = w.Write(append(head, j.Memo...))
	return err
}

// ReadJob reads what [Job.Write] sent.
func ReadJob(r *bufio.Reader) (*Job, error) {
	head, err := r.ReadBytes('\n')
	if err != nil {
		return nil, err
	}
	var job Job
	if err := json.Unmarshal(head, &job); err != nil {
		return nil, err
	}
	size, err := binary.ReadUvarint(r)
	if err != nil {
		return nil, err
	}
	job.Memo = make([]byte, size)
	_, err = io.ReadFull(r, job.Memo)
	return &job, err
}

// SaveMessage asks the host to save a record.
func SaveMessage(key sim.Key, record sim.Record) tracer.Event {
	e := tracer.Event{Kind: Save, Step: key.ID, Repeat: key.Repeat, Value: string(record.Value), Text: record.Error}
	if record.Failed {
		e.State = "error"
	}
	if !record.Until.IsZero() {
		e.Code = record.Until.UTC().Format(time.RFC3339Nano)
	}
	return e
}

// Saved is the reverse of [SaveMessage].
func Saved(e tracer.Event) (sim.Key, sim.Record) {
	record := sim.Record{Failed: e.State == "error", Error: e.Text}
	if e.Value != "" {
		record.Value = json.RawMessage(e.Value)
	}
	if e.Code != "" {
		record.Until, _ = time.Parse(time.RFC3339Nano, e.Code) // SaveMessage wrote it
	}
	return sim.Key{ID: e.Step, Repeat: e.Repeat}, record
}

// Now returns the time on the clock that [Job.Epoch] and [Job.Ahead] describe.
func Now(epoch time.Time, ahead time.Duration) time.Time {
	if epoch.IsZero() {
		epoch = time.Now()
	}
	return epoch.Add(ahead)
}
