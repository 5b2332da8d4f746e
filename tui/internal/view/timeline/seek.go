package timeline

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"reentry/tracer"
)

// A Direction is forward or backward through a trace.
type Direction int

// The directions.
const (
	Forward  Direction = 1
	Backward Direction = -1
)

// beyond returns the nearest index past an event.
func (m eventList) beyond(event int, direction Direction) (int, bool) {
	if direction == Backward {
		return m.last(event - 1)
	}
	if n := m.upTo(event); n < len(m) {
		return int(m[n]), true
	}
	return -1, false
}

// Seek returns the nearest event of a kind, after or before from.
func (t *Timeline) Seek(from int, direction Direction, kind tracer.Kind) (event int, found bool) {
	return t.byKind[kind].beyond(from, direction)
}

// Search returns the nearest event, after or before from, of a step that has
// part in its name, in any letter case.
func (t *Timeline) Search(from int, direction Direction, part string) (event int, found bool) {
	part, event = strings.ToLower(part), -1
	for i := range t.keys {
		k := &t.keys[i]
		if !strings.Contains(strings.ToLower(k.ID), part) && !strings.Contains(strings.ToLower(k.String()), part) {
			continue
		}
		for _, m := range []eventList{k.hits, k.others} {
			if at, more := m.beyond(from, direction); more && (!found || (at-event)*int(direction) < 0) {
				event, found = at, true
			}
		}
	}
	return event, found
}

// Kinds returns the kinds of event in the trace, in the order that they first occur.
func (t *Timeline) Kinds() []tracer.Kind {
	return slices.SortedFunc(maps.Keys(t.byKind), func(a, b tracer.Kind) int {
		return cmp.Compare(t.byKind[a][0], t.byKind[b][0])
	})
}
