package tracer

import (
	"runtime"
	"runtime/metrics"
	"sync"
	"sync/atomic"
	"time"
)

// A Recorder puts events from any goroutine into one order. A nil Recorder
// records nothing.
type Recorder struct {
	mu        sync.Mutex
	sink      func(Event)
	began     time.Time
	forcing   atomic.Bool // Collect is running
	cycle     uint64      // the last collection that has an event
	nextCheck int         // when to ask for the number of collections again
}

// shortestCycle is a lower bound on the length of a collection, in microseconds.
const shortestCycle = 50

// NewRecorder returns a Recorder that hands each event to sink, one at a time,
// before Emit returns. [Trace.Append] makes a good sink.
func NewRecorder(sink func(Event)) *Recorder {
	return &Recorder{sink: sink, began: time.Now()}
}

// Emit records that e happened just now.
func (r *Recorder) Emit(e Event) { r.emit(e, e.Kind == Finalized) }

// Relay is [Recorder.Emit] for an event from another runtime, where Go's collections are irrelevant.
func (r *Recorder) Relay(e Event) { r.emit(e, false) }

func (r *Recorder) emit(e Event, collectedByGo bool) {
	if r == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.sink == nil {
		return
	}
	e.Micros = int(time.Since(r.began).Microseconds())
	if collectedByGo && !r.forcing.Load() && e.Micros >= r.nextCheck {
		// The runtime may collect by itself. Record that, or the finalizer would have no cause.
		r.nextCheck = e.Micros + shortestCycle
		if cycle := readMetric("/gc/cycles/total:gc-cycles"); cycle != r.cycle {
			r.cycle = cycle
			r.sink(Event{Kind: GC, Run: NoRun, State: StateAutomatic, Micros: e.Micros})
		}
	}
	r.sink(e)
}

// Close drops all later events, so that a finalizer or a stray goroutine
// cannot reach the sink while its owner reads it.
func (r *Recorder) Close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.sink = nil
}

// Collect forces garbage collections, and returns when the finalizers and
// cleanups that they queued have run. It collects at least twice, and again
// while that finds more, because an object with a finalizer keeps what it
// points to for one more cycle.
func (r *Recorder) Collect() {
	const maxCycles = 8 // a finalizer may set itself again forever
	if r != nil {
		r.forcing.Store(true)
		defer r.forcing.Store(false)
	}
	for cycle := 1; cycle <= maxCycles; cycle++ {
		before := finalizers("queued")
		r.Emit(Event{Kind: GC, Run: NoRun, State: StateForced, Count: cycle})
		runtime.GC()
		queued := finalizers("queued")
		for finalizers("executed") < queued {
			time.Sleep(20 * time.Microsecond) // the runtime counts them but has no signal
		}
		if cycle > 1 && queued == before {
			return
		}
	}
}

// finalizers counts the finalizers and cleanups that have reached a stage.
func finalizers(stage string) uint64 {
	return readMetric("/gc/finalizers/"+stage+":finalizers") + readMetric("/gc/cleanups/"+stage+":cleanups")
}

func readMetric(name string) uint64 {
	sample := [1]metrics.Sample{{Name: name}}
	metrics.Read(sample[:])
	return sample[0].Value.Uint64()
}
