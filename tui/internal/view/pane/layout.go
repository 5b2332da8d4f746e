package pane

import (
	"fmt"
	"slices"

	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
)

// A Plan is what to lay out.
type Plan struct {
	Panes []Name // the most important first; the last are hidden if there is no room
	Spare []Name // added in this order, if there is room for all of every pane
	Zoom  Name   // if set, this pane alone
}

// A Slot is where a pane goes, box included.
type Slot struct {
	Name       Name
	X, Y, W, H int
}

// A Layout is slots in an area, which do not overlap. Its slices are shared: do not change them.
type Layout struct {
	Width, Height int
	Slots         []Slot
	Hidden        []Name // planned, but without room
}

// Slot returns the slot of a pane.
func (l Layout) Slot(name Name) (Slot, bool) {
	return l.find(func(s Slot) bool { return s.Name == name })
}

// Hit returns the slot that covers a cell.
func (l Layout) Hit(x, y int) (Slot, bool) {
	return l.find(func(s Slot) bool { return s.X <= x && x < s.X+s.W && s.Y <= y && y < s.Y+s.H })
}

func (l Layout) find(match func(Slot) bool) (Slot, bool) {
	if i := slices.IndexFunc(l.Slots, match); i >= 0 {
		return l.Slots[i], true
	}
	return Slot{}, false
}

// Compose joins the panes into one frame. Draw must fill each slot exactly.
func (l Layout) Compose(draw func(Slot) []text.Line) []text.Line {
	rows, ends := make([]text.Line, l.Height), make([]int, l.Height)
	padTo := func(y, x int) {
		if x > ends[y] {
			rows[y] = append(rows[y], bare(text.Spaces(x-ends[y]))...)
		}
	}
	for _, slot := range slices.SortedFunc(slices.Values(l.Slots), func(a, b Slot) int { return a.X - b.X }) {
		for i, line := range draw(slot) {
			y := slot.Y + i
			padTo(y, slot.X)
			rows[y], ends[y] = append(rows[y], line...), slot.X+slot.W
		}
	}
	for y := range rows {
		padTo(y, l.Width)
	}
	return rows
}

// Picture draws every pane of a layout at an event.
func (s *Set) Picture(l Layout, event int, view View) []text.Line {
	return l.Compose(func(slot Slot) []text.Line { return s.Draw(slot.Name, event, slot.W, slot.H, view) })
}

// Arrange lays out as many of the plan's panes as fit in an area. It
// tries a handful of arrangements, and picks the one that cuts off the least.
func (s *Set) Arrange(plan Plan, width, height int) Layout {
	key := fmt.Sprint(plan, width, height)
	layout, known := s.layouts[key]
	if known {
		return layout
	}
	layout = Layout{Width: max(width, 0), Height: max(height, 0), Hidden: slices.Clone(plan.Panes)}
	switch {
	case width <= 0 || height <= 0:
	case plan.Zoom != "":
		layout.Slots = []Slot{{plan.Zoom, 0, 0, width, height}}
		layout.Hidden = slices.DeleteFunc(layout.Hidden, func(name Name) bool { return name == plan.Zoom })
	case len(plan.Panes) > 0:
		layout.Slots, layout.Hidden = arranger{s, plan.Panes[0], Slot{W: width, H: height}}.solve(plan)
	}
	s.layouts[key] = layout
	return layout
}

// A Board is the one layout of a lesson: its text on top, one place on the left, and
// the other places stacked on the right. It depends on no trace, so nothing moves
// from beat to beat.
type Board struct {
	beats   [][]Name
	places  [][]Name // panes that share a place are never on screen together
	text    func(width int) int
	heights map[int]int // text's result for each width
}

// NewBoard returns the layout for the panes that each beat names. Text returns the
// lines that the longest beat takes at a width.
func NewBoard(beats [][]Name, text func(width int) int) *Board {
	b := &Board{beats: beats, text: text, heights: map[int]int{}}
	all := slices.Concat(beats...)
	source := slices.DeleteFunc([]Name{Code, Engine}, func(name Name) bool { return !slices.Contains(all, name) })
	for _, name := range append(source, all...) {
		if b.Place(name) >= 0 {
			continue
		}
		meets := func(other Name) bool { return b.together(name, other) }
		if free := slices.IndexFunc(b.places, func(place []Name) bool { return !slices.ContainsFunc(place, meets) }); free >= 0 {
			b.places[free] = append(b.places[free], name)
		} else {
			b.places = append(b.places, []Name{name})
		}
	}
	return b
}

// together reports whether one beat names all of the panes.
func (b *Board) together(names ...Name) bool {
	return slices.ContainsFunc(b.beats, func(beat []Name) bool {
		return !slices.ContainsFunc(names, func(name Name) bool { return !slices.Contains(beat, name) })
	})
}

// Place returns a pane's place: 0 for the left, then down the right, or -1 if no beat names it.
func (b *Board) Place(name Name) int {
	return slices.IndexFunc(b.places, func(place []Name) bool { return slices.Contains(place, name) })
}

// Places returns how many places there are.
func (b *Board) Places() int { return len(b.places) }

// ProseWidth returns the width of the text on a board, whose lines stay short enough to read.
func ProseWidth(width int) int { return clamp(width-boxWidth, 1, 100) }

// Arrange puts some panes in their places, and leaves the other places empty. Panes that
// no beat shows together, because the learner chose them, get places of their own.
func (b *Board) Arrange(shown []Name, width, height int) Layout {
	layout := Layout{Width: max(width, 0), Height: max(height, 0)}
	if width <= 0 || height <= 0 {
		layout.Hidden = shown
		return layout
	}
	if _, known := b.heights[width]; !known {
		b.heights[width] = b.text(ProseWidth(width))
	}
	const title, spare = 1, 30 // a screen with this many rows has one to spare below the text
	top := min(title+clamp(b.heights[width]+min(height/spare, 1), 4, max(height/3, 6)), height)
	layout.Slots = []Slot{{Narration, 0, 0, width, top}}
	if !b.together(shown...) {
		b = NewBoard([][]Name{shown}, nil)
	}
	slots := b.slots(Slot{Y: top, W: width, H: height - top})
	for _, name := range shown {
		if place := b.Place(name); place < len(slots) {
			slots[place].Name = name
			layout.Slots = append(layout.Slots, slots[place])
		} else {
			layout.Hidden = append(layout.Hidden, name)
		}
	}
	return layout
}

// slots divides an area among the first places, as many as have room.
func (b *Board) slots(area Slot) []Slot {
	const codeWidth, leastWidth, leastHeight = 48, 60, 1 + boxHeight
	if area.H < leastHeight {
		return nil
	} else if len(b.places) <= 1 || area.W < leastWidth {
		return []Slot{area}
	}
	left := area
	left.W = max(min(codeWidth, area.W*3/5), area.W*11/20)
	var spans []span
	for _, place := range b.places[1:min(len(b.places), 1+area.H/leastHeight)] {
		weight := 2
		if slices.ContainsFunc(place, func(name Name) bool { return slices.Contains([]Name{Engine, Runs, Stack, Holders, Chart}, name) }) {
			weight = 3
		}
		spans = append(spans, span{leastHeight, weight, weight})
	}
	slots, next := []Slot{left}, Slot{X: left.W, Y: area.Y, W: area.W - left.W}
	for _, next.H = range share(area.H, spans) {
		slots = append(slots, next)
		next.Y += next.H
	}
	return slots
}

// Heading draws a board's text under a rule that has its title and a note. It has no
// box, which would cost a small screen a row.
func Heading(box text.Box, lines []text.Line, width, height int) []text.Line {
	rule := join(dim("─ "), text.In(theme.Title, box.Title), bare(" "))
	if box.Focused {
		rule = rule.Over(theme.Selection)
	}
	var note text.Line
	if box.Note != "" {
		note = join(bare(" "), dim(box.Note), dim(" ─"))
	}
	rule = rule.Truncate(max(width-note.Width(), 0))
	rows := []text.Line{join(rule, text.In(theme.Border, text.Repeat("─", width-rule.Width()-note.Width())), note)}
	for _, line := range lines {
		rows = append(rows, join(bare("  "), line))
	}
	return text.FitLines(rows, width, height)
}
