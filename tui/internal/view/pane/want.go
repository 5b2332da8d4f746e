package pane

import (
	"slices"

	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/timeline"
)

// The cells that a box takes from a pane.
const boxWidth, boxHeight = 4, 2

// listRows is the most of a list that is worth making room for.
const listRows = 12

// A want is the room that a pane needs for the whole trace, box included, so
// that the layout does not move from event to event.
type want struct {
	width, height span
	rows          func(inside int) span // the height of a pane that wraps, at a width inside its box
	weight        float64               // how much it matters that the pane gets its room
}

// A span is three lengths: the least at which a pane is useful, the one at which its main
// content is whole, and the most that it can use.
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
	if name == Narration {
		return want{width: span{32, 48, 64}, weight: 6}
	}
	w, known := s.wants[name]
	if !known {
		w = kinds[name].want(s)
		s.wants[name] = w
	}
	return w
}

func textOf(e timeline.Occurrence) string { return e.Text }

// widths measures the last items of a list, which is enough for an estimate.
func widths[T any](list timeline.List[T], of func(T) string) []int {
	var cells []int
	for item := range list.Last(mostWrapped) {
		cells = append(cells, text.Width(timeline.Excerpt(of(item), 400)))
	}
	return cells
}

func widest[T any](list timeline.List[T], of func(T) string) int {
	return slices.Max(append(widths(list, of), 0))
}

// wrapping estimates the height of paragraphs from their lengths.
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
