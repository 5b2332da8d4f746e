package tracer

import (
	"runtime"
	"runtime/metrics"
	"time"
)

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
