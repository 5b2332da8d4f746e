package timeline

import (
	"cmp"
	"slices"
	"strings"

	"reentry/tracer"
)

// An indexer builds a timeline's index. Its own fields are what it remembers between events.
type indexer struct {
	*Timeline
	hadLine bool

	moved   map[callRef]int32 // the index of each call in its run, if that differs from its key's number
	opening int32             // the first key missed since the last entry or save, or never
	asker   caller            // of the latest miss in that batch

	alive         map[handle]int32    // goroutines
	parkedIn      map[int]int         // goroutines, by run
	tasks         map[int]func(int32) // by number, the function that takes each out of its queue
	lastStatement map[thread]int32
	effectCalls   map[Key]map[site]int // since the step's attempt began; under the zero Key, since the run did
	sent          map[site][]int       // the mocked calls that have had no effect yet
	effectsDone   map[any]int          // by effectID and by site
}

// New indexes a trace, which must not be appended to afterwards. A nil trace is
// an empty one.
func New(trace *tracer.Trace) *Timeline {
	t := &Timeline{
		recorded: cmp.Or(trace, &tracer.Trace{}), engine: map[string]string{}, imports: map[string][]fileVersion{},
		byKind: map[tracer.Kind]eventList{}, waiters: map[place]*queue{}, changedBy: map[int32]int32{}, callOf: map[int]int{},
		shownAs: map[int32]tracer.Event{}, keyIDs: map[Key]int32{}, misses: map[callRef]*miss{}, mocked: map[Key]bool{},
	}
	x := &indexer{
		Timeline: t, hadLine: true, moved: map[callRef]int32{}, opening: never,
		alive: map[handle]int32{}, parkedIn: map[int]int{}, tasks: map[int]func(int32){},
		lastStatement: map[thread]int32{}, effectCalls: map[Key]map[site]int{}, effectsDone: map[any]int{}, sent: map[site][]int{},
	}
	t.prepare()
	for i, e := range t.trace.All() {
		x.note(int32(i), &e)
	}
	for i := range t.runs {
		x.groupStages(&t.runs[i])
	}
	return t
}

func (x *indexer) note(at int32, e *tracer.Event) {
	if e.Inside != nil && len(e.Inside.Frames) > 0 {
		x.framed = append(x.framed, at)
	}
	x.byKind[e.Kind] = append(x.byKind[e.Kind], at)
	if x.hadLine && e.Line <= 0 {
		x.lineless = append(x.lineless, at)
	}
	x.hadLine = e.Line > 0
	switch e.Kind {
	case tracer.Enter:
		x.runs = append(x.runs, run{Number: e.Run, Entered: int(at), root: e.Goroutine, Process: e.Process, Function: e.Function, gone: never})
	case tracer.Warning, tracer.Crash, tracer.Stop:
		x.problems = append(x.problems, at)
		x.pending = x.pending || e.Code == tracer.CodePending
	case tracer.Print:
		x.measure(at, e.Text)
	}
	x.noteStatement(e)
	x.noteStep(at, e)
	x.noteGoroutine(at, e)
	x.noteTask(at, e)
	x.noteEffect(at, e)
	x.noteStatus(at, e)
}

// prepare makes the trace that is stepped through. It sets aside the events that only
// carry a file's text: the engine's in Go, and an imported file's in JavaScript.
//
// The runtime runs one collection's finalizers in any order. They are sorted here, so that
// nothing that is shown depends on it.
func (t *Timeline) prepare() {
	type finalizer struct {
		run, line, repeat, index int32
		step                     string
	}
	order := make([]int32, 0, t.recorded.Len())
	var batch []finalizer
	endBatch := func() {
		slices.SortFunc(batch, func(a, b finalizer) int {
			return cmp.Or(int(a.run-b.run), int(a.line-b.line), strings.Compare(a.step, b.step), int(a.repeat-b.repeat))
		})
		for _, f := range batch {
			order = append(order, f.index)
		}
		batch = batch[:0]
	}
	for i, e := range t.recorded.All() {
		if e.Kind == tracer.Finalized {
			batch = append(batch, finalizer{int32(e.Run), int32(e.Line), int32(e.Repeat), int32(i), e.Step})
			continue
		}
		switch endBatch(); {
		case e.Kind != tracer.Source:
			order = append(order, int32(i))
		case t.JavaScript():
			t.imports[e.Text] = append(t.imports[e.Text], fileVersion{since{int32(len(order))}, e.Value})
		default:
			t.engine[e.Text] = e.Value
		}
	}
	endBatch()
	if t.trace = t.recorded; len(order) < t.recorded.Len() || !slices.IsSorted(order) {
		t.trace = t.recorded.Select(order)
	}
}
