package pane

import (
	"slices"

	"reentry/tracer"
	"reentry/tui/internal/text"
	"reentry/tui/internal/timeline"
)

// The cells that a box takes from a pane.
const boxWidth, boxHeight = 4, 2

// listRows is the most of a list that is worth making room for.
const listRows = 12

// A want is the room that a pane needs for the whole trace, box included, so
// that the layout holds still from event to event.
type want struct {
	width, height span
	rows          func(inside int) span // the height of a pane that wraps, at a width inside its box
	weight        float64               // how much it matters that the pane gets its room
}

// A span is a length below which a pane is of no use, one at which it shows what
// matters, and one past which it has no more to show.
type span struct{ least, whole, most int }

func across(least, whole int) span {
	whole = max(least, whole+boxWidth)
	return span{least, whole, whole}
}

func down(least, rows, most int) span {
	whole := clamp(rows, 1, most) + boxHeight
	return span{min(least+boxHeight, whole), whole, max(rows+boxHeight, whole)}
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
	end, lanes := s.end, s.lanes
	switch name {
	case Narration:
		return want{width: span{32, 48, 64}, weight: 6}
	case Code:
		_, source := end.Source()
		l := s.listing(source)
		margin := s.margin(l)
		w := want{width: across(34, min(l.typical, 84)+margin), weight: 2.5}
		w.width.most = max(w.width.whole, min(l.widest, 100)+margin+boxWidth)
		w.rows = func(width int) span {
			rows := down(4, max(l.height(l.entry, l.exit, width-margin), min(len(l.lines), 8)), 30)
			rows.most = max(rows.whole, l.height(0, len(l.lines), width-margin)+boxHeight)
			return rows
		}
		return w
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
		w := want{width: across(24, min(widest(prints, textOf), 66)+6), height: down(2, prints.Len(), listRows), weight: 1.2}
		if prints.Len() <= mostWrapped {
			w.rows = wrapping(2, widths(prints, textOf))
		}
		return w
	case Warnings:
		return want{width: across(30, 50), rows: wrapping(3, []int{1, widest(end.Problems(), textOf)}), weight: 1.2}
	case Loop:
		return want{width: across(26, 34), height: down(4, 6, 6), weight: 1}
	case Chart:
		return want{width: across(36, 38*clamp(len(end.Measures()), 1, 2)), height: down(5, 14, 14), weight: 2}
	}
	return want{width: across(32, 48), height: down(5, 12, 12), weight: 1.5}
}

func textOf(e timeline.Occurrence) string { return e.Text }

// widths measures the last items of a list, which are enough to judge by.
func widths[T any](list timeline.List[T], of func(T) string) []int {
	var cells []int
	for i := max(list.Len()-mostWrapped, 0); i < list.Len(); i++ {
		cells = append(cells, text.Width(timeline.Excerpt(of(list.At(i)), 400)))
	}
	return cells
}

func widest[T any](list timeline.List[T], of func(T) string) int {
	return slices.Max(append(widths(list, of), 0))
}

// wrapping judges the height of paragraphs from their lengths.
func wrapping(least int, paragraphs []int) func(int) span {
	const indent = 6
	return func(width int) span { return down(least, wrapped(paragraphs, width-indent), listRows) }
}

func wrapped(paragraphs []int, width int) (rows int) {
	for _, cells := range paragraphs {
		if rows++; cells > width {
			rows += cells * 9 / 8 / max(width, 1) // words do not fill each line
		}
	}
	return rows
}

func (w want) heightAt(width int) span {
	if w.rows == nil {
		return w.height
	}
	return w.rows(width - boxWidth)
}

// Height returns how tall a pane would be at a width, on a page that scrolls.
func (s *Set) Height(name Name, width int) int { return s.want(name).heightAt(width).whole }
