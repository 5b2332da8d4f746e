package heap

import (
	"fmt"

	"reentry/tracer"
)

// MostHeld is how many promises get a path.
const MostHeld = 2000

// A Survivor is a promise that survived a collection, and the event that reports it.
type Survivor struct {
	Address Address
	Event   tracer.Event
}

// Name is how a path names the promise of a step.
func Name(step string) string { return fmt.Sprintf("promise %q", step) }

// A Namer searches a dump, and returns a function that names what holds each
// promise, from the root on. That function returns nil if there is no path.
type Namer func(dump *Dump, promises []Address) func(Address) (names []string, goroutine int)

// TellHolders reads the heap, and records what holds each survivor.
func TellHolders(recorder *tracer.Recorder, left []Survivor, namer Namer) {
	Report(recorder.Emit, left, func(promises []Address) (func(Address) ([]string, int), error) {
		dump, err := Read()
		if err != nil {
			return nil, err
		}
		return namer(dump, promises), nil
	})
}

// Report records the paths that search finds, in Go's heap or in another, and what was left out.
func Report(emit func(tracer.Event), left []Survivor, search func([]Address) (func(Address) (names []string, goroutine int), error)) {
	if len(left) == 0 {
		return
	}
	skipped := func(count int, why string) {
		if count > 0 {
			emit(tracer.Event{Kind: tracer.HeapSkipped, Run: tracer.NoRun, Count: count, Text: why})
		}
	}
	shown := left[:min(len(left), MostHeld)]
	promises := make([]Address, len(shown))
	for i, s := range shown {
		promises[i] = s.Address
	}
	holdersOf, err := search(promises)
	if err != nil {
		skipped(len(left), err.Error())
		return
	}
	lost := 0
	for _, s := range shown {
		names, goroutine := holdersOf(s.Address)
		if len(names) == 0 {
			lost++
			continue
		}
		s.Event.Goroutine, s.Event.Inside = goroutine, &tracer.Inside{Path: append(names, Name(s.Event.Step))}
		emit(s.Event)
	}
	skipped(lost, "the dump of the heap shows no path from the program")
	skipped(len(left)-len(shown), fmt.Sprintf("only the first %d are followed", MostHeld))
}
