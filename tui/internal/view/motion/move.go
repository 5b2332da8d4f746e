package motion

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"reentry/tracer"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
	"reentry/tui/internal/view/timeline"
)

// A Move is a label that travels from an event's [text.Origin] to its [text.Target].
type Move struct {
	Shape Shape
	Label string // safe
	Role  theme.Role
}

// A Shape is how a label is drawn. It is also a class in a page.
type Shape string

// The shapes.
const (
	Bar   Shape = "bar"   // as wide as its target
	Card  Shape = "card"  // in a box
	Sweep Shape = "sweep" // in a box, which is pushed out of its pane
)

// Travel is the share of a move's time in which it travels. Then it rests on its target.
const Travel = 0.75

// MoveAt returns the move that shows an event, or nil if it has none.
func MoveAt(s timeline.State) *Move {
	const widest = 20
	e := s.Event
	key := timeline.KeyOf(e)
	switch {
	case e.Kind == tracer.Enter && e.Run > 0 && e.Function == "":
		return &Move{Bar, fmt.Sprintf("↑↑↑ run %d starts from the top ↑↑↑", e.Run), theme.Running}
	case e.Kind == tracer.MemoHit:
		value, role := key.String(), theme.Hit
		if at, saved := s.InMemo(key); saved {
			entry := s.Memo().At(at).Saved
			if value = cmp.Or(entry.Value, value); entry.State == tracer.StateError {
				value, role = "error: "+entry.Text, theme.Bad
			}
		}
		return &Move{Card, "◆ " + timeline.Excerpt(value, widest), role}
	case e.Kind == tracer.Parked && e.Line > 0 && e.Goroutine == 0:
		return &Move{Card, fmt.Sprintf("■ run %d is suspended", e.Run), theme.Parked}
	case e.Kind == tracer.Parked && e.Line > 0:
		return &Move{Card, fmt.Sprintf("■ g%d is parked", e.Goroutine), theme.Parked}
	case e.Kind == tracer.Finalized:
		return &Move{Sweep, "● " + text.Truncate(key.String(), widest), theme.Finalized}
	}
	return nil
}

// A place is the cells of one row that have an anchor.
type place struct{ row, left, right int }

func find(picture []text.Line, anchor text.Anchor) (places []place) {
	for row, line := range picture {
		column, found := 0, place{row, -1, -1}
		for _, span := range line {
			width := text.Width(span.Text)
			if span.Anchor == anchor {
				if found.right = column + width; found.left < 0 {
					found.left = column
				}
			}
			column += width
		}
		if found.left >= 0 {
			places = append(places, found)
		}
	}
	return places
}

// Draw returns a picture of the frame's event with the move on top. A move is left
// out if its target is not in the picture, and stays on the target if its origin is not.
func (f Frame) Draw(picture []text.Line) []text.Line {
	if f.Move == nil {
		return picture
	}
	targets := find(picture, text.Target)
	if len(targets) == 0 {
		return picture
	}
	from, to := targets[0], targets[0]
	if origins := find(picture, text.Origin); len(origins) > 0 {
		from = origins[len(origins)-1]
	}
	c := canvas{slices.Clone(picture), picture[to.row].Width()}
	rows, role := f.Move.rows(to), f.Move.Role
	width := text.Width(rows[0])
	start := max(from.right-width, 0)
	if f.Move.Shape == Sweep {
		start = from.left
	}
	at := func(progress float64) (x, y int) {
		eased := (1 - math.Cos(math.Pi*min(progress/Travel, 1))) / 2
		return start + int(math.Round(eased*float64(to.left-start))), from.row + int(math.Round(eased*float64(to.row-from.row)))
	}
	x, y := at(f.Progress)
	switch f.Move.Shape {
	case Bar:
		for row := y; row <= from.row; row++ {
			c.put(x+width-2, row, text.In(role, "██")) // on the right, clear of the parked markers
		}
	case Card:
		for earlier := 0.0; earlier < f.Progress; earlier += Travel / 24 {
			if dotX, dotY := at(earlier); dotY != from.row && dotY != to.row { // both ends stay readable
				c.put(dotX+width/2, dotY, text.In(role, "•"))
			}
		}
	case Sweep:
		c.edge = to.right
		c.put(start, y, text.In(role, text.Repeat("▒", x-start)))
	}
	for i, row := range rows {
		c.put(x, y-len(rows)/2+i, text.In(role, row).Over(theme.Solid))
	}
	return c.lines
}

func (m *Move) rows(target place) []string {
	if m.Shape == Bar {
		return []string{text.Center(m.Label, target.right-target.left)}
	}
	border := text.Repeat("━", text.Width(m.Label)+2)
	return []string{"┏" + border + "┓", "┃ " + m.Label + " ┃", "┗" + border + "┛"}
}

// A canvas is a picture that can be drawn on, to the left of an edge.
type canvas struct {
	lines []text.Line
	edge  int
}

func (c canvas) put(x, y int, over text.Line) {
	if y < 0 || y >= len(c.lines) || x >= c.edge {
		return
	}
	line := c.lines[y]
	over = over.Cut(0, c.edge-x)
	c.lines[y] = slices.Concat(line.Cut(0, x), over, line.Cut(x+over.Width(), line.Width()))
}
