// Package motion plays the events between two places in a trace. It has no clock and no
// interface: a [Script] says what to show when, and [Frame.Draw] draws a move over any
// picture of the panes. The panes say where a move starts and ends, with a [text.Anchor].
package motion

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"reentry/tracer"
	"reentry/tui/internal/view/pane"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
	"reentry/tui/internal/view/timeline"
)

// The time limits for going to the next beat and to the next event, and the time between frames.
const (
	BeatTime  = 2 * time.Second
	EventTime = 450 * time.Millisecond
	FrameTime = time.Second / 30
)

const (
	mostMoves, mostStills = 5, 18 // any more would be too quick to recognize
	moveWeight            = 8     // a move lasts as long as this many stills
	longestStill          = 100 * time.Millisecond
)

// A Step shows one event for a time, with its move unless that is nil.
type Step struct {
	Event int
	Lasts time.Duration
	Move  *Move
}

// A Script is steps in the order of their events.
type Script []Step

// Between returns the script that goes forward from one event to another within a time limit.
// It skips events evenly if there are too many, and never shows one after to. Only
// the moves that the panes can show get time of their own.
func Between(t *timeline.Timeline, panes []pane.Name, from, to int, limit time.Duration) Script {
	shown := map[int]*Move{}
	for _, event := range spread(from+1, to-from-1, mostStills) {
		shown[event] = nil
	}
	for _, event := range chooseMoves(t, panes, from, to) {
		shown[event] = MoveAt(t.At(event))
	}
	var script Script
	var weight time.Duration
	for _, event := range slices.Sorted(maps.Keys(shown)) {
		step := Step{event, 1, shown[event]}
		if step.Move != nil {
			step.Lasts = moveWeight
		}
		script, weight = append(script, step), weight+step.Lasts
	}
	for i := range script {
		script[i].Lasts *= min(limit/weight, longestStill)
	}
	return script
}

// chooseMoves returns the events whose moves are shown. The most frequent kinds are thinned
// out first, so that a thousand memo hits don't hide the one re-entry.
func chooseMoves(t *timeline.Timeline, panes []pane.Name, from, to int) []int {
	var kinds []tracer.Kind
	if slices.Contains(panes, pane.Promises) {
		kinds = append(kinds, tracer.Finalized)
	}
	if slices.Contains(panes, pane.Code) {
		kinds = append(kinds, tracer.Parked, tracer.MemoHit, tracer.Enter)
	}
	start, end := t.At(from), t.At(to)
	found := make([][]int, len(kinds))
	for i, kind := range kinds {
		for _, n := range spread(start.Count(kind), end.Count(kind)-start.Count(kind), mostMoves) {
			if event := end.Events(kind).At(n).Index; MoveAt(t.At(event)) != nil {
				found[i] = append(found[i], event)
			}
		}
	}
	for len(slices.Concat(found...)) > mostMoves {
		slices.SortStableFunc(found, func(a, b []int) int { return len(b) - len(a) })
		middle := (len(found[0]) - 1) / 2
		found[0] = slices.Delete(found[0], middle, middle+1)
	}
	return slices.Concat(found...)
}

// spread picks at most most of the count numbers from first on, evenly, ending with the last.
func spread(first, count, most int) (picked []int) {
	n := min(count, most)
	for i := range n {
		picked = append(picked, first+(i+1)*count/n-1)
	}
	return picked
}

// A Frame is a moment in a step.
type Frame struct {
	Step
	Progress float64 // from 0 to 1
}

// Still returns the frame that shows an event at rest.
func Still(event int) Frame { return Frame{Step: Step{Event: event}} }

// At returns the frame to show some time after the start, unless the script is over by then.
func (s Script) At(elapsed time.Duration) (Frame, bool) {
	for _, step := range s {
		if elapsed < step.Lasts {
			return Frame{step, float64(elapsed) / float64(step.Lasts)}, true
		}
		elapsed -= step.Lasts
	}
	return Frame{}, false
}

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
	picture, edge := slices.Clone(picture), picture[to.row].Width()
	put := func(x, y int, over text.Line) {
		if 0 <= y && y < len(picture) && 0 <= x && x < edge {
			line, over := picture[y], over.Cut(0, edge-x)
			picture[y] = slices.Concat(line.Cut(0, x), over, line.Cut(x+over.Width(), line.Width()))
		}
	}
	rows, role := f.Move.rows(to), f.Move.Role
	width := text.Width(rows[0])
	start := max(from.right-width, 0)
	if f.Move.Shape == Sweep {
		start, edge = from.left, to.right
	}
	at := func(progress float64) (x, y int) {
		eased := (1 - math.Cos(math.Pi*min(progress/Travel, 1))) / 2
		return start + int(math.Round(eased*float64(to.left-start))), from.row + int(math.Round(eased*float64(to.row-from.row)))
	}
	x, y := at(f.Progress)
	switch f.Move.Shape {
	case Bar:
		for row := y; row <= from.row; row++ {
			put(x+width-2, row, text.In(role, "██")) // on the right, clear of the parked markers
		}
	case Card:
		for earlier := 0.0; earlier < f.Progress; earlier += Travel / 24 {
			if dotX, dotY := at(earlier); dotY != from.row && dotY != to.row { // both ends stay readable
				put(dotX+width/2, dotY, text.In(role, "•"))
			}
		}
	case Sweep:
		put(start, y, text.In(role, text.Repeat("▒", x-start)))
	}
	for i, row := range rows {
		put(x, y-len(rows)/2+i, text.In(role, row).Over(theme.Solid))
	}
	return picture
}

func (m *Move) rows(target place) []string {
	if m.Shape == Bar {
		return []string{text.Center(m.Label, target.right-target.left)}
	}
	border := text.Repeat("━", text.Width(m.Label)+2)
	return []string{"┏" + border + "┓", "┃ " + m.Label + " ┃", "┗" + border + "┛"}
}
