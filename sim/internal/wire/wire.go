// Package wire is the protocol between a session (the parent) and its child.
//
// The child's events share one pipe with its standard output and error, which keeps prints and events in
// order. A frame begins with a random marker that the workflow never sees, so a print can't be mistaken
// for a frame. The parent writes a [Job] to the child, and after that only acknowledgements.
package wire

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"time"

	"reentry/sim"
	"reentry/tracer"
)

// Variable is set in the environment of a child.
const Variable = "REENTRY_CHILD"

// Flood is the number of events after which both ends batch them.
const Flood = 10_000

// The number of events after which extra detail is no longer recorded.
const (
	MostFramed = 5_000 // frames, defers and recovers
	MostLined  = 20_000
)

// TooLongForLines is the warning that [MostLined] has been reached.
func TooLongForLines() tracer.Event {
	return tracer.Event{Kind: tracer.Warning, Run: tracer.NoRun, Code: tracer.CodeLines, Text: fmt.Sprintf(
		"Lines are not recorded after the first %d events. The program runs on; give it less to do to see them all.", MostLined)}
}

// TooDeepForLines is the warning that a stack has more calls than are read.
func TooDeepForLines(calls int) tracer.Event {
	return tracer.Event{Kind: tracer.Warning, Run: tracer.NoRun, Code: tracer.CodeLines, Text: fmt.Sprintf(
		"Lines are not recorded on a stack of about %d calls or more. The program runs on; give it less to do to see them all.", calls)}
}

// WithFrames returns e with a stack, if that has any frames.
func WithFrames(e tracer.Event, frames []tracer.Frame) tracer.Event {
	if len(frames) > 0 {
		e.Inside = &tracer.Inside{Vars: e.Vars(), Path: e.Path(), Frames: frames}
	}
	return e
}

// Control messages are encoded as events, but are not part of the trace.
const (
	Hello   tracer.Kind = "hello"   // Text is the workflow's file in stacks, Code the engine's folder, and Value the version of Go
	Save    tracer.Kind = "save"    // see [SaveMessage]; with a Count, the record has that many bytes, too many to send
	Output  tracer.Kind = "output"  // Goroutine printed Text, which need not be whole lines, from Line
	Result  tracer.Kind = "result"  // Value is the JSON that the workflow returned
	Node    tracer.Kind = "node"    // the program runs in the version Value of Node, whose process is Count
	Chosen  tracer.Kind = "chosen"  // the Inngest function Text is about to run
	Refused tracer.Kind = "refused" // the program was not run, for the reason Text; Value is the JSON of what there is to choose from
	Written tracer.Kind = "written" // the mock at the address Text now holds Value; later jobs get it in [Simulation.Written]
	Done    tracer.Kind = "done"    // State is the outcome, or empty if it needs another run; Text is the cause, and Value when it is to wake
)

// Replayed reports whether a long replay makes floods of events of this kind.
func Replayed(kind tracer.Kind) bool {
	return kind == tracer.MemoHit || kind == tracer.Finalized || kind == tracer.TaskQueued || kind == tracer.TaskRun
}

// Acknowledged reports whether the child waits for the parent after a message. It waits where a crash is
// armed, so that the parent can kill it exactly there, and for anything that must be saved before the
// workflow goes on. A reused process saves nothing to disk, so it skips those waits: each costs two
// context switches, which are slow on a busy machine.
func (j *Job) Acknowledged(e tracer.Event) bool {
	kept := e.Kind == Save || e.Kind == tracer.Effect || e.Kind == Chosen
	if !kept && e.Kind != tracer.MemoMiss && e.Kind != tracer.MemoSave {
		return false
	}
	return kept && !j.Reuse() || e.Kind == Save && e.Count > 0 || indexOf(j.Crashes, sim.Key{ID: e.Step, Repeat: e.Repeat}) >= 0
}

// Reuse reports whether the process takes another job when this one ends.
func (j *Job) Reuse() bool { return j.Simulation != nil && j.Simulation.Reuse }

// A Job is what a child is to do.
type Job struct {
	Marker                 Marker
	Dir                    string // the working folder
	Builtin                string
	File, Source, Path     string // of JavaScript
	Runtime, Function      string // of JavaScript too
	Interrupt              string
	Once, Brief            bool
	WarmUp                 bool   // run nothing: prepare for a job like this, write [MarkerStart], and wait for the job
	Seed                   uint64 // of an engine's trial
	Lines, Stacks, Holders bool
	Recorded               int // how many events the trace has so far
	State                  State
	Epoch                  time.Time                  // where a clock that does not tick began; zero for real time
	Results                map[string]json.RawMessage // by one of the step's [Names]
	Faults                 []*Fault
	Crashes                []string    // the [Names] of the steps at which a crash is armed
	Turns                  []string    // the [Names] of steps that are executed one at a time, in this order
	Simulation             *Simulation `json:",omitempty"`
	MaxResult              int64
	MaxStack               int

	History []byte `json:"-"` // Save and effect_load messages, one after another
}

// State is what a memo holds besides its steps and effects.
type State struct {
	Ahead     time.Duration   // how far the clock was moved
	Inbox     []sim.Signal    // the outside events, oldest first
	Input     json.RawMessage `json:",omitempty"` // nil if the workflow was given none
	Cancelled time.Time       // when it was asked to stop, if it was
	File      string          // the code that last saved a step, if that is known
	Function  string          // and its ID, if it is an Inngest function
}

// A Simulation makes a job repeatable, and keeps it from reaching the outside world.
type Simulation struct {
	Seed    [2]uint64
	Skew    time.Duration // how far the program's own clock is ahead of the engine's
	Offline bool          // nothing reaches another machine
	// Scratch, if set, seals the job: nothing leaves its process, it starts no program, and what it writes goes
	// into this folder, which lasts as long as its session. All jobs of a process have theirs in the same parent.
	Scratch  string
	Mocks    json.RawMessage   `json:",omitempty"` // the mock.World of a sealed job
	Written  map[string]string `json:",omitempty"` // by address, the last Value of each [Written] message
	Searches bool              // it runs no workflow, and returns the mock worlds that it finds
	Scripted bool              // the saves in History are a script to follow, and not the memo
	Reuse    bool              // the process takes another job when this one ends
}

// What the parent answers to a message that is [Job.Acknowledged].
const (
	GoOn    byte = iota
	Abandon      // the job goes no further, as if its process were killed
)

// jobHead is the line of JSON that comes before a job's history.
type jobHead struct {
	*Job
	HistorySize int
}

// Write sends the job.
func (j *Job) Write(w io.Writer) error {
	head, err := json.Marshal(jobHead{j, len(j.History)})
	if err == nil {
		_, err = w.Write(slices.Concat(head, []byte("\n"), j.History))
	}
	return err
}

// ReadJob reads what [Job.Write] sent.
func ReadJob(r *bufio.Reader) (*Job, error) {
	head := jobHead{Job: new(Job)}
	line, err := r.ReadBytes('\n')
	if err = cmp.Or(err, json.Unmarshal(line, &head)); err != nil {
		return nil, err
	}
	head.History = make([]byte, head.HistorySize)
	_, err = io.ReadFull(r, head.History)
	return head.Job, err
}

// Now returns the time on the clock that [Job.Epoch] and [State.Ahead] describe.
func Now(epoch time.Time, ahead time.Duration) time.Time {
	if epoch.IsZero() {
		epoch = time.Now()
	}
	return epoch.Add(ahead)
}

// Names returns the two ways in which a user may name a step, the more exact
// first: "tool#2" for the second with that ID, and "tool" for any of them.
func Names(key sim.Key) []string {
	return []string{key.ID + "#" + strconv.Itoa(key.Repeat+1), key.ID}
}

// Given returns the result that the user gave for a step, if they gave one.
func (j *Job) Given(key sim.Key) (json.RawMessage, bool) {
	for _, name := range Names(key) {
		if value, given := j.Results[name]; given {
			return value, true
		}
	}
	return nil, false
}

// A Fault makes attempts of a step fail.
type Fault struct {
	Step string // one of its [Names]
	Left int    // how many more; negative for all
}

// Fails reports whether an attempt of the step is to fail, and counts it. The
// child decides by it, and the parent keeps the same count for the next child.
func Fails(faults []*Fault, key sim.Key) bool {
	for _, f := range faults {
		if f.Left != 0 && slices.Contains(Names(key), f.Step) {
			f.Left--
			return true
		}
	}
	return false
}

// Fail returns an error if an attempt of the step is to fail.
func (j *Job) Fail(key sim.Key) error {
	if Fails(j.Faults, key) {
		return errors.New("made to fail")
	}
	return nil
}

// Turn returns a step's place in [Job.Turns], from 1, or 0.
func (j *Job) Turn(key sim.Key) int { return 1 + indexOf(j.Turns, key) }

func indexOf(names []string, key sim.Key) int {
	return slices.IndexFunc(names, func(name string) bool { return slices.Contains(Names(key), name) })
}
