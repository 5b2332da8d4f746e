package pane

import (
	"reentry/tracer"
	"reentry/tui/internal/text"
	"reentry/tui/internal/timeline"
)

// The cells that a box takes from a pane.
const boxWidth, boxHeight = 4, 2

// A want is the room that a pane needs for the whole trace, box included, so
// that the layout holds still from event to event.
type want struct {
	width, height span
	prose         int     // the cells of text that wraps, which make it taller when it is narrow
	weight        float64 // how much it matters that the pane gets its room
}

// A span is a length below which a pane is of no use, and one at which it is whole.
type span struct{ least, whole int }

func across(least, whole int) span { return span{least, max(least, whole+boxWidth)} }

func down(least, rows, most int) span {
	whole := clamp(rows, 1, most) + boxHeight
	return span{min(least+boxHeight, whole), whole}
}

func (s *Set) want(name Name) want {
	w, known := s.wants[name]
	if !known {
		w = s.measure(name)
		s.wants[name] = w
	}
	return w
}

func (s *Set) measure(name Name) want {
	const listRows = 12
	end, lanes := s.end, s.lanes
	switch name {
	case Narration:
		return want{width: span{32, 48}, weight: 6}
	case Code:
		_, source := end.Source()
		l := s.listing(source)
		width := min(l.typical, 84) + s.gutter() + digits(len(l.lines)) + 2
		return want{width: across(34, width), height: down(4, len(l.lines)-l.entry, 30), weight: 2.5}
	case Runs:
		fixed := lanes.label() + shortestLeadIn + endColumn
		width := across(min(fixed+min(lanes.stages, 3)*narrowColumn+boxWidth, 56), fixed+6+min(lanes.stages, 8)*lanes.column())
		return want{width: width, height: down(4, lanes.rows()+1, 20), weight: 2.5}
	case Memo:
		values := widest(end.Memo(), func(e timeline.Entry) string { return e.Saved.Value + e.Saved.Text })
		return want{width: across(24, min(lanes.names, 20)+min(values, 32)+11), height: down(2, end.Memo().Len(), listRows), weight: 1}
	case Goroutines:
		states := widest(end.Events(tracer.Parked), func(e timeline.Occurrence) string { return e.State })
		return want{width: across(26, max(states, 8)+16), height: down(2, end.Goroutines().Len(), listRows), weight: 1}
	case Promises:
		rows := end.Runs().Len()
		if s.timeline.JavaScript() {
			rows++
		}
		return want{width: across(26, clamp(lanes.namedCalls+7, 26, 44)), height: down(3, rows, listRows), weight: 1}
	case Output:
		prints := end.Events(tracer.Print)
		width := widest(prints, func(e timeline.Occurrence) string { return e.Text })
		return want{width: across(24, min(width, 66)+6), height: down(2, prints.Len(), listRows), weight: 1.2}
	case Warnings:
		longest := widest(end.Problems(), func(e timeline.Occurrence) string { return e.Text })
		return want{width: across(30, 50), height: down(3, 3, 3), prose: longest, weight: 1.2}
	case Loop:
		return want{width: across(26, 34), height: down(4, 6, 6), weight: 1}
	case Chart:
		return want{width: across(36, 38*clamp(len(end.Measures()), 1, 2)), height: down(5, 14, 14), weight: 2}
	}
	return want{width: across(32, 48), height: down(5, 12, 12), weight: 1.5}
}

// widest measures the last few items of a list, which is enough to judge by.
func widest[T any](list timeline.List[T], of func(T) string) int {
	width := 0
	for i := max(list.Len()-mostWrapped, 0); i < list.Len(); i++ {
		width = max(width, text.Width(timeline.Excerpt(of(list.At(i)), 400)))
	}
	return width
}

// Height returns how tall a pane would be at a width, on a page that scrolls.
func (s *Set) Height(name Name, width int) int {
	return arranger{set: s}.height(node{name: name}, width).whole
}
