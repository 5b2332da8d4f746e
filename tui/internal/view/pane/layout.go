package pane

import (
	"fmt"
	"slices"

	"reentry/tui/internal/view/text"
)

// A Plan is what to lay out.
type Plan struct {
	Panes []Name // the most important first; the last are hidden if there is no room
	Spare []Name // added in this order, if the others leave most of the area empty
	Zoom  Name   // if set, this pane alone

	// Narration, if set, adds a slot for text that takes this many lines at a
	// width. It is the last to be hidden.
	Narration func(width int) int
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

type layoutKey struct {
	panes         string
	width, height int
}

// A solution is a layout, which is valid while the narration has the same heights.
type solution struct {
	layout    Layout
	narration map[int]int
}

func (s solution) valid(narration func(int) int) bool {
	for width, height := range s.narration {
		if narration(width) != height {
			return false
		}
	}
	return true
}

// Arrange lays out as many of the plan's panes as fit in an area. It
// tries a handful of arrangements, and picks the one that cuts off the least.
func (s *Set) Arrange(plan Plan, width, height int) Layout {
	layout := Layout{Width: max(width, 0), Height: max(height, 0)}
	var names []Name
	if plan.Narration != nil {
		names = append(names, Narration)
	}
	for _, name := range plan.Panes {
		if name != Narration && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	switch {
	case width <= 0 || height <= 0 || len(names) == 0 && plan.Zoom == "":
		layout.Hidden = names
		return layout
	case plan.Zoom != "":
		layout.Slots = []Slot{{plan.Zoom, 0, 0, width, height}}
		layout.Hidden = slices.DeleteFunc(names, func(name Name) bool { return name == plan.Zoom })
		return layout
	}
	key := layoutKey{fmt.Sprint(names, plan.Spare), width, height}
	if known, solved := s.layouts[key]; solved && known.valid(plan.Narration) {
		return known.layout
	}
	a := arranger{set: s, narrate: plan.Narration, narration: map[int]int{}, first: names[0], room: width, low: height < 17 && plan.Narration != nil}
	if layout.Slots, layout.Hidden = a.solve(names, width, height); len(layout.Hidden) == 0 {
		layout.Slots = a.fill(layout.Slots, names, plan.Spare, width, height)
	}
	if len(s.layouts) >= 64 { // a window being resized passes through many sizes
		clear(s.layouts)
	}
	s.layouts[key] = solution{layout, a.narration}
	return layout
}
