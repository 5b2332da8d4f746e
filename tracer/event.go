// Package tracer records what happened while a workflow ran.
//
// A [Recorder] takes events as they occur, and a [Trace] keeps them and reads
// and writes them as JSON Lines. The probes ([Goroutines], [Recorder.Collect])
// ask the Go runtime itself, so that an event is always something observed and
// never something assumed.
package tracer

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"slices"
)

// Kind says what an [Event] records.
type Kind string

// The kinds of event. Each comment names the fields that the kind adds to Run,
// Step, Repeat, Line and Goroutine.
const (
	Enter     Kind = "enter"     // a run began; Process, if it has one to itself; Step, if that invoked its function
	MemoHit   Kind = "memo_hit"  // a step was answered from the memo; Code is "timeout" for a wait that timed out
	MemoMiss  Kind = "memo_miss" // the memo had no answer
	StepRun   Kind = "step_run"  // a step's function was called; Count is the attempt, from 1
	StepFail  Kind = "step_fail" // attempt Count failed with Text; Value is the backoff, if it is retried
	MemoSave  Kind = "memo_save" // Value was saved, or with State "error" the failure in Text; Code is "given" or "cancelled" if no function made it
	MemoLoad  Kind = "memo_load" // like MemoSave, but it was in the database before the trace began
	Overruled Kind = "overruled" // like MemoSave, but the execution follows another one, whose result was saved instead
	Interrupt Kind = "interrupt" // a run was stopped; State names the interrupt
	Resume    Kind = "resume"    // a stopped run was resumed
	Return    Kind = "return"    // the workflow returned Value, or with State "error" the error in Text; Code is "retried" if Inngest tries again
	Parked    Kind = "parked"    // a goroutine was seen waiting; State is the runtime's reason, with Stack
	Exited    Kind = "exited"    // a goroutine was seen to be gone
	Print     Kind = "print"     // one line of output, in Text
	GC        Kind = "gc"        // a collection; State is "forced" or "automatic"
	Finalized Kind = "finalized" // the finalizer of a step's promise ran
	Warning   Kind = "warning"   // Code and Text; for a leak, Count goroutines

	TaskQueued Kind = "task_queued" // JavaScript task number Count; State is "microtask" or "timer", Text describes it
	TaskRun    Kind = "task_run"    // that task began
	TaskDrop   Kind = "task_drop"   // that task was canceled

	Effect     Kind = "effect"      // the outside service Text was called with the key Value; State is "done" or "ignored"; Code may be "repeatable" or "model"
	Request    Kind = "request"     // a mock took the call Text; State is "read" or "model", with the answer in Value, or "write", with what was sent
	Blocked    Kind = "blocked"     // verify kept Text from happening; State is "connection", "program" or "write"
	EffectLoad Kind = "effect_load" // like Effect, but it was done before the trace began

	// These are recorded only on request. See [Inside].
	Line        Kind = "line"         // a statement of the function Text is about to run, Count calls deep, with Vars
	Defer       Kind = "defer"        // a defer of the function Text, Count calls deep, is about to run; State is "return", "panic" or "goexit"
	Recover     Kind = "recover"      // a recover there returned Value; State is "panic" if it stopped one, "goexit" during one, or "none"
	Held        Kind = "held"         // a promise was not finalized, because it is at the end of Path
	HeapSkipped Kind = "heap_skipped" // Count such promises have no Held; Text says why
	Source      Kind = "source"       // Value is the text of the file Text, which a Frame or an event names

	Note Kind = "note" // Text says what Inngest's server did; Code names it; with "cancelled", State is the event of the cancelOn

	Wait   Kind = "wait"   // State is "sleep" or "event"; it ends at Text (RFC 3339), Value from now
	Woke   Kind = "woke"   // a wait ended; State is "sleep", "event", "timeout" or "cancelled"
	Clock  Kind = "clock"  // the clock was advanced by Value
	Signal Kind = "signal" // the outside event Step was sent, with Value
	Cancel Kind = "cancel" // the workflow was asked to stop
	Deploy Kind = "deploy" // the code was replaced by the file Text, whose source is Value
	Exit   Kind = "exit"   // Process ended; State says how
	Crash  Kind = "crash"  // the workflow died; Code and Text give the cause, with Stack
	Stop   Kind = "stop"   // the limit Code ended it; Text says more
)

var kinds = []Kind{
	MemoHit, Finalized, Enter, MemoMiss, StepRun, StepFail, MemoSave, MemoLoad, Interrupt, Resume, Return,
	Parked, Exited, Print, GC, Warning, TaskQueued, TaskRun, TaskDrop, Wait, Woke, Clock, Signal, Deploy,
	Exit, Crash, Stop, Effect, EffectLoad, Cancel, Line, Defer, Recover, Held, HeapSkipped, Source, Overruled, Request,
	Note, Blocked,
}

// Known reports whether k is one of this package's kinds.
func (k Kind) Known() bool { return slices.Contains(kinds, k) }

// NoRun is the Run of an event that belongs to no run.
const NoRun = -1

// An Event is one thing that was observed. A field that does not apply is
// zero, except Run.
type Event struct {
	Kind      Kind   `json:"kind"`      // what happened; it defines the fields that have no comment here
	Run       int    `json:"run"`       // from 0, or NoRun
	Step      string `json:"step"`      // the step's ID
	Repeat    int    `json:"repeat"`    // how many times the run had already used that ID
	Line      int    `json:"line"`      // in the source code, from 1
	File      string `json:"file"`      // the file that Line is in, unless it is the header's; a [Source] event has its text
	Function  string `json:"function"`  // the ID of the invoked or onFailure function whose run it is
	Goroutine int    `json:"goroutine"` // the ID that the Go runtime gave it
	Process   int    `json:"process"`
	Count     int    `json:"count"`
	State     State  `json:"state"`
	Code      Code   `json:"code"`
	Text      string `json:"text"`
	Value     string `json:"value"` // a result is its JSON text, cut short by [Preview]
	Stack     string `json:"stack"`
	Micros    int    `json:"us"` // since the trace began

	Inside *Inside `json:"-"` // usually nil; in JSON its fields are the event's own
}

// Awaited returns the name of the outside event that a [Wait] or a [Woke] is about.
func (e Event) Awaited() string { return cmp.Or(string(e.Code), e.Step) }

// Preview returns as much of a JSON result as an event carries. Results may
// run to megabytes, and a trace is for reading.
func Preview(result []byte) string {
	const most = 2048
	if len(result) <= most {
		return string(result)
	}
	runes := []rune(string(result[:most]))
	return string(runes[:len(runes)-3]) + "…" // the last runes may be halves of one
}

// Inside holds the variables, stacks and heap paths of an event. They are recorded only on request.
type Inside struct {
	Vars   Vars     `json:"vars,omitzero"`    // of a [Line]
	Path   []string `json:"path,omitempty"`   // of a [Held]: names, from a root to the promise
	Frames []Frame  `json:"frames,omitempty"` // the stack of whatever made the event, innermost first
}

// A Frame is one call on a stack.
type Frame struct {
	Func  string `json:"func"`
	File  string `json:"file,omitempty"` // empty for the program's own; a [Source] event has the text of the engine's
	Line  int    `json:"line,omitempty"`
	State string `json:"state,omitempty"` // "await" or "yield" if it is suspended, in JavaScript
}

// A Var is a variable, with its value as short text.
type Var struct{ Name, Value string }

// Vars are in the order of their declaration. In JSON they are an object.
type Vars []Var

// Vars returns the variables that were in scope at a [Line].
func (e Event) Vars() Vars { return e.inside().Vars }

// Path returns what holds the promise of a [Held].
func (e Event) Path() []string { return e.inside().Path }

// Frames returns the event's stack, if it was read.
func (e Event) Frames() []Frame { return e.inside().Frames }

func (e Event) inside() Inside {
	if e.Inside == nil {
		return Inside{}
	}
	return *e.Inside
}

// MarshalJSON implements json.Marshaler.
func (vars Vars) MarshalJSON() ([]byte, error) {
	b := []byte{'{'}
	for _, v := range vars {
		b = append(appendString(appendString(b, "", v.Name), ":", v.Value), ',')
	}
	return append(bytes.TrimSuffix(b, []byte{','}), '}'), nil
}

// UnmarshalJSON implements json.Unmarshaler.
func (vars *Vars) UnmarshalJSON(data []byte) error {
	object := json.NewDecoder(bytes.NewReader(data))
	if opening, _ := object.Token(); opening != json.Delim('{') {
		return errors.New("vars is not an object")
	}
	for *vars = (Vars{}); object.More(); {
		name, _ := object.Token() // package json has checked the syntax
		v := Var{Name: name.(string)}
		if err := object.Decode(&v.Value); err != nil {
			return err
		}
		*vars = append(*vars, v)
	}
	return nil
}
