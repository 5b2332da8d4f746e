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
	if len(left) == 0 {
		return
	}
	skipped := func(count int, why string) {
		recorder.Emit(tracer.Event{Kind: tracer.HeapSkipped, Run: tracer.NoRun, Count: count, Text: why})
	}
	dump, err := Read()
	if err != nil {
		skipped(len(left), err.Error())
		return
	}
	shown := left[:min(len(left), MostHeld)]
	promises := make([]Address, len(shown))
	for i, s := range shown {
		promises[i] = s.Address
	}
	holdersOf, lost := namer(dump, promises), 0
	for _, s := range shown {
		names, goroutine := holdersOf(s.Address)
		if names == nil {
			lost++
			continue
		}
		s.Event.Goroutine, s.Event.Inside = goroutine, &tracer.Inside{Path: append(names, Name(s.Event.Step))}
		recorder.Emit(s.Event)
	}
	if lost > 0 {
		skipped(lost, "the dump of the heap shows no path from the program")
	}
	if more := len(left) - len(shown); more > 0 {
		skipped(more, fmt.Sprintf("only the first %d are followed", MostHeld))
	}
}
