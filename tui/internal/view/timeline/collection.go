package timeline

import (
	"sort"
	"strings"

	"reentry/tracer"
)

// A Collection is what a forced collection found. No code runs between its start
// and the reading of the heap, so all of it is already true at its first event.
type Collection struct {
	Held        List[Occurrence] // the promises that survived, each with its path
	Unreachable List[Occurrence] // those that it finalizes, possibly at a later event
	Skipped     List[Occurrence] // why some survivors have no path
}

// Collection returns the latest forced collection, unless the workflow has been entered since.
func (s State) Collection() (found Collection, ok bool) {
	t := s.t
	entered, _ := t.byKind[tracer.Enter].last(s.Index)
	began := never
	for gcs := t.byKind[tracer.GC][:s.Count(tracer.GC)]; len(gcs) > 0 && int(gcs[len(gcs)-1]) > entered; gcs = gcs[:len(gcs)-1] {
		if at := int(gcs[len(gcs)-1]); t.trace.At(at).State == tracer.StateForced {
			began = at
		}
	}
	until, entersAgain := t.Seek(s.Index, Forward, tracer.Enter)
	if !entersAgain {
		until = never
	}
	during := func(kind tracer.Kind) List[Occurrence] {
		all := t.byKind[kind]
		return t.End().occurrences(all[all.upTo(min(began, until)-1):all.upTo(until-1)])
	}
	return Collection{during(tracer.Held), during(tracer.Finalized), during(tracer.HeapSkipped)}, began != never
}

// FinalizedBy counts the unreachable promises that have been finalized by an event.
func (c Collection) FinalizedBy(event int) int {
	return sort.Search(c.Unreachable.Len(), func(i int) bool { return c.Unreachable.At(i).Index > event })
}

// PathOf returns the path of a held promise as safe text.
func PathOf(e tracer.Event) string { return Excerpt(strings.Join(e.Path(), " › "), 400) }
