package node

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"reentry/sim/internal/async"
	"reentry/sim/internal/observe/heap"
	"reentry/sim/internal/replay"
	"reentry/sim/internal/wire"
	"reentry/sim/mock"
	"reentry/tracer"
)

// A report is the runner's message about something that the program did. It has the
// run and the step that the code belongs to, and its stack.
type report struct {
	Stack       string
	Run, Repeat int
	Step        string
	Function    string

	Text, Key string
	State     tracer.State
	Call      mock.Kind   // of an effect
	Code      tracer.Code // of a request
	Value     string
	Kind      tracer.Kind // of a task's event
	Number    int         // of a task
	Statement int
	Values    []*string // of the statement's variables; nil for one that is not to be shown
}

func (m report) event(kind tracer.Kind, at async.Place) tracer.Event {
	return tracer.Event{Kind: kind, Run: m.Run, Function: m.Function, Text: m.Text, State: m.State, File: at.File, Line: at.Line}
}

func (m report) key() replay.Key { return replay.Key{ID: m.Step, Repeat: m.Repeat} }

func (m report) call(at async.Place) *replay.Call {
	return &replay.Call{Run: m.Run, Key: m.key(), File: at.File, Line: at.Line}
}

func (h *host) serveReports() {
	on(h, "print", func(m report) {
		at := h.Locate(m.Stack)
		h.from(at.Frames, func() { h.write(m.event(tracer.Print, at), h.rewritten(m.Text)) })
	})
	on(h, "blocked", func(m report) {
		at := h.nearest(m)
		h.EmitAt(at, m.event(tracer.Blocked, at))
	})
	on(h, "effect", func(m report) {
		if at := h.nearest(m); h.engine != nil {
			h.from(at.Frames, func() { h.engine.Effect(m.call(at), replay.Entry{Name: m.Text, Key: m.Key}, m.Call.EffectCode()) })
		}
	})
	on(h, "skipped", func(ms time.Duration) { h.opts.Clock.Sleep(ms * time.Millisecond) })
	on(h, "errorIdentity", func(m report) {
		if at := m.call(h.Locate(m.Stack)); h.program.isInngest() {
			h.engine.Warn(at, tracer.CodeErrorIdentity, fmt.Sprintf("instanceof %s does not find the error that step %q failed with, because Inngest throws a StepError in its place. "+
				"Give the error a name and test that, or have the step return a value that says what happened.", m.Text, m.Step))
		} else {
			h.engine.WarnErrorIdentity(at, "instanceof "+m.Text)
		}
	})
	on(h, "alive", func(report) {}) // a job that was killed gets no answer
	on(h, "tooLong", func(report) { h.Emit(wire.TooLongForLines()) })
	on(h, "line", h.statement)
	on(h, "task", h.task)
	on(h, "finalized", h.finalized)
}

// nearest places a call in the step's own function, and not in a helper or a package that other steps may share.
// If the stack ends before that function, as after a callback, it returns where the step begins.
func (h *host) nearest(m report) async.Place {
	at, start := h.locate(m.Stack), h.starts[m.key()]
	if at.helpers == len(at.Frames) && (m.Step != "" || at.Line == 0) {
		return async.Place{File: start.File, Line: cmp.Or(start.Line, 1), Frames: at.Frames}
	}
	own := at.Frames[min(at.helpers, len(at.Frames)-1)]
	return async.Place{File: own.File, Line: own.Line, Frames: at.Frames}
}

// task records what happens to a timer or a microtask that the program has asked for.
func (h *host) task(m report) {
	e := h.timers[m.Number]
	if delete(h.timers, m.Number); m.Kind == tracer.TaskQueued {
		e = m.event(m.Kind, h.Locate(m.Stack))
		h.timers[m.Number] = e
	}
	e.Kind, e.Count = m.Kind, m.Number
	h.Emit(e)
}

// statement records a statement that is about to run, with its variables.
func (h *host) statement(m report) {
	s, at := h.program.Statements[m.Statement], h.Locate(m.Stack)
	if len(at.Frames) == 0 {
		return
	}
	at.File, at.Line, _ = h.program.written(s.Line, s.Column)
	at.Frames = slices.Clone(at.Frames)
	at.Frames[0].Line = at.Line
	e := m.event(tracer.Line, at)
	e.Step, e.Repeat, e.Text, e.Count = m.Step, m.Repeat, at.Frames[0].Func, len(at.Frames)
	e.Inside = &tracer.Inside{Vars: tracer.Vars{}}
	for i, value := range m.Values {
		if name := h.program.Names[s.Variables[i]]; value != nil && !h.program.namesDefault(name) {
			e.Inside.Vars = append(e.Inside.Vars, tracer.Var{Name: name, Value: *value})
		}
	}
	h.EmitAt(at, e)
}

// write records each line of output once it is complete.
func (h *host) write(e tracer.Event, text string) {
	const longest = 64 << 10 // so that output with no newline is counted too
	e.Kind, text = tracer.Print, h.partLine.Text+text
	for {
		var complete bool
		if e.Text, text, complete = strings.Cut(text, "\n"); !complete && len(e.Text) < longest {
			h.partLine = e
			return
		}
		h.Emit(e)
	}
}

func (h *host) flushOutput() {
	if h.partLine.Text != "" {
		h.Emit(h.partLine)
		h.partLine.Text = ""
	}
}

// track notes which step a promise is for, by the number that the runner gave it.
func (h *host) track(promise int, e tracer.Event) {
	if h.opts.Collects() {
		h.tracked[promise] = e
	}
}

func (h *host) finalized(promises []int) {
	for _, promise := range promises {
		e, tracked := h.tracked[promise]
		if !tracked {
			continue
		}
		if !h.collected {
			h.collected = true
			h.Emit(tracer.Event{Kind: tracer.GC, Run: tracer.NoRun, State: tracer.StateAutomatic})
		}
		delete(h.tracked, promise)
		e.Kind = tracer.Finalized
		h.Emit(e)
	}
}

// collect forces collections until no promise is left, or one finds no more.
func (h *host) collect() {
	const maxCycles = 8
	h.frames, h.collected = nil, true
	for cycle := 1; cycle <= maxCycles; cycle++ {
		before := len(h.tracked)
		h.Emit(tracer.Event{Kind: tracer.GC, Run: tracer.NoRun, State: tracer.StateForced, Count: cycle})
		if h.Call("collect", nil, nil); len(h.tracked) == 0 || cycle > 1 && len(h.tracked) == before {
			break
		}
	}
	if h.opts.Holders {
		h.reportHolders()
	}
}

// reportHolders records the path to each promise that is left, from a snapshot of V8's heap.
// A promise's number serves as its address.
func (h *host) reportHolders() {
	const maxHeap = 64 << 20 // a snapshot takes several times as much, and a second for each 20 MB
	var left []heap.Survivor
	for _, promise := range slices.Sorted(maps.Keys(h.tracked)) {
		e := h.tracked[promise]
		e.Kind = tracer.Held
		left = append(left, heap.Survivor{Address: heap.Address(promise), Event: e})
	}
	variables := map[string]string{}
	for _, name := range h.program.Variables {
		variables[name] = h.program.Names[name]
	}
	heap.Report(h.Emit, left, func(promises []heap.Address) (func(heap.Address) ([]string, int), error) {
		var paths [][]string
		if h.Call("holders", object{"promises": promises, "variables": variables, "mostHeap": maxHeap}, &paths); paths == nil {
			return nil, fmt.Errorf("the heap is larger than %d MB", maxHeap>>20)
		}
		return func(promise heap.Address) ([]string, int) { return paths[slices.Index(promises, promise)], 0 }, nil
	})
}
