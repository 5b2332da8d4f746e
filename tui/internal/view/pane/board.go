package pane

import (
	"slices"

	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
)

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
	for _, next.H = range share(area.H, spans, -1) {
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
	rows := make([]text.Line, height)
	for i := range rows {
		if i == 0 {
			rows[i] = join(rule, text.In(theme.Border, text.Repeat("─", width-rule.Width()-note.Width())), note)
		} else if i <= len(lines) {
			rows[i] = join(bare("  "), lines[i-1])
		}
		rows[i] = rows[i].Fit(width)
	}
	return rows
}
