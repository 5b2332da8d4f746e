package tracer

import (
	"fmt"
	"iter"
	"maps"
	"slices"
)

// A Header says what was traced, so that a trace stands alone.
type Header struct {
	Go        string `json:"go"`        // the version of Go that ran it
	Language  string `json:"language"`  // "go" or "js"
	Interrupt string `json:"interrupt"` // empty for a plain program
	File      string `json:"file"`
	Source    string `json:"source"`
	Runtime   string `json:"runtime,omitempty"` // of JavaScript: "goja" or "node"
	Node      string `json:"node,omitempty"`    // its version
}

// An Outcome is how a trace ended.
type Outcome string

// The outcomes.
const (
	Completed Outcome = "completed" // the workflow returned nil
	Failed    Outcome = "failed"    // it returned an error
	Crashed   Outcome = "crashed"   // it panicked, deadlocked, exited or was killed
	Waiting   Outcome = "waiting"   // it waits for a time or an outside event
	Stopped   Outcome = "stopped"   // a limit ended it
)

// A Summary counts a trace's events.
type Summary struct {
	Outcome        Outcome `json:"outcome"` // empty if the trace was cut off
	Runs           int     `json:"runs"`
	StepsRun       int     `json:"steps_run"`
	MemoHits       int     `json:"memo_hits"`
	Promises       int     `json:"promises"`
	Finalized      int     `json:"finalized"`
	GoroutinesLeft int     `json:"goroutines_left"`
	Cause          string  `json:"cause,omitempty"`  // why the outcome is not Completed
	Result         JSON    `json:"result,omitempty"` // what a JavaScript workflow returned
}

func (s *Summary) count(e Event) {
	switch e.Kind {
	case Enter:
		s.Runs++
	case StepRun:
		s.StepsRun++
	case MemoHit:
		s.MemoHits++
		s.Promises++
	case MemoMiss:
		s.Promises++
	case Finalized:
		s.Finalized++
	case Exit:
		s.GoroutinesLeft = 0 // they ended with their process
	case Warning:
		if e.Code == CodeLeak {
			s.GoroutinesLeft = e.Count
		}
	}
}

// A Trace is the events of one workflow, in the order that they happened. The
// zero Trace is empty and ready for [Trace.Append].
type Trace struct {
	Header  Header
	Summary Summary // Append keeps the counts; Outcome, Cause and Result are the caller's to set

	rows    []row
	details []detail
	steps   []string
	stepIDs map[string]int32
}

// A row is an event in 40 bytes without a pointer. Replay can produce a million
// events with no other fields, and the collector doesn't have to scan them.
type row struct {
	micros                     int64
	run, repeat, line          int32
	goroutine, step, detailRef int32 // step and detailRef count from 1; 0 is none
	kind                       uint8
}

type detail struct {
	process, count     int
	state              State
	code               Code
	text, value, stack string
	file, function     string
	inside             *Inside
}

// Append adds an event. It ignores a kind that is not [Kind.Known].
func (t *Trace) Append(e Event) {
	kind := slices.Index(kinds, e.Kind)
	if kind < 0 {
		return
	}
	r := row{
		kind: uint8(kind), micros: int64(e.Micros), step: t.stepID(e.Step),
		run: int32(e.Run), repeat: int32(e.Repeat), line: int32(e.Line), goroutine: int32(e.Goroutine),
	}
	if d := (detail{e.Process, e.Count, e.State, e.Code, e.Text, e.Value, e.Stack, e.File, e.Function, e.Inside}); d != (detail{}) {
		t.details = append(t.details, d)
		r.detailRef = int32(len(t.details))
	}
	t.rows = append(t.rows, r)
	t.Summary.count(e)
}

func (t *Trace) stepID(step string) int32 {
	id, seen := t.stepIDs[step]
	if seen || step == "" {
		return id
	}
	if t.stepIDs == nil {
		t.stepIDs = map[string]int32{}
	}
	t.steps = append(t.steps, step)
	t.stepIDs[step] = int32(len(t.steps))
	return int32(len(t.steps))
}

// Len returns the number of events.
func (t *Trace) Len() int { return len(t.rows) }

// At returns event i, counting from 0.
func (t *Trace) At(i int) Event {
	r := &t.rows[i]
	e := Event{
		Kind: kinds[r.kind], Micros: int(r.micros),
		Run: int(r.run), Repeat: int(r.repeat), Line: int(r.line), Goroutine: int(r.goroutine),
	}
	if r.step > 0 {
		e.Step = t.steps[r.step-1]
	}
	if r.detailRef > 0 {
		d := &t.details[r.detailRef-1]
		e.Process, e.Count, e.File, e.Function, e.Inside = d.process, d.count, d.file, d.function, d.inside
		e.State, e.Code, e.Text, e.Value, e.Stack = d.state, d.code, d.text, d.value, d.stack
	}
	return e
}

// All yields each event with its index.
func (t *Trace) All() iter.Seq2[int, Event] {
	return func(yield func(int, Event) bool) {
		for i := range t.rows {
			if !yield(i, t.At(i)) {
				return
			}
		}
	}
}

// Select returns a trace of the events at these indexes, in this order, with the
// same header and summary. It copies only 40 bytes for each.
func (t *Trace) Select(indexes []int32) *Trace {
	selected := t.Clone()
	selected.rows = make([]row, len(indexes))
	for i, index := range indexes {
		selected.rows[i] = t.rows[index]
	}
	return selected
}

// Clone returns a trace that later appends to t leave alone. The two share
// the events so far, so it is cheap.
func (t *Trace) Clone() *Trace {
	return &Trace{
		Header: t.Header, Summary: t.Summary, stepIDs: maps.Clone(t.stepIDs),
		rows: slices.Clip(t.rows), details: slices.Clip(t.details), steps: slices.Clip(t.steps),
	}
}

// Validate checks the rules that hold for every real trace, and returns the
// first that is broken.
func (t *Trace) Validate() error {
	type key struct {
		step        string
		repeat, run int
	}
	counted := Summary{Outcome: t.Summary.Outcome, Cause: t.Summary.Cause, Result: t.Summary.Result}
	saved, made, finalized, collected := map[key]bool{}, map[key]bool{}, map[key]bool{}, false
	for i, e := range t.All() {
		step, promise := key{e.Step, e.Repeat, NoRun}, key{e.Step, e.Repeat, e.Run}
		asks, saves := e.Kind == MemoHit || e.Kind == MemoMiss, e.Kind == MemoSave || e.Kind == MemoLoad
		alive := made[promise] && !finalized[promise]
		broken := ""
		switch counted.count(e); {
		case e.Kind == Enter && e.Run != counted.Runs-1:
			broken = "runs are numbered in order from 0"
		case e.Run >= counted.Runs:
			broken = "its run has not begun"
		case asks && made[promise]:
			broken = "a run asks for a key once"
		case asks && saved[step] != (e.Kind == MemoHit):
			broken = "a step hits if it was saved, and only then"
		case e.Kind == StepRun && (!made[promise] || saved[step]):
			broken = "a step runs only after a miss, and never once saved"
		case saves && saved[step]:
			broken = "a step is saved once"
		case e.Kind == Held && (!alive || len(e.Path()) < 2):
			broken = "a promise is held only if it was made and not finalized, and by something"
		case e.Kind == Finalized && (!alive || !collected):
			broken = "a promise is finalized once, after it was made and collected"
		}
		if broken != "" {
			return fmt.Errorf("event %d (%s %q, run %d): %s", i, e.Kind, e.Step, e.Run, broken)
		}
		saved[step], collected = saved[step] || saves, collected || e.Kind == GC
		made[promise], finalized[promise] = made[promise] || asks, finalized[promise] || e.Kind == Finalized
	}
	if counted != t.Summary {
		return fmt.Errorf("the summary says %+v, and the events say %+v", t.Summary, counted)
	}
	return nil
}
