package pane

import (
	"math"
	"slices"
)

// A node is a pane, or nodes side by side, or nodes one above another.
type node struct {
	name     Name
	children []node
	beside   bool
}

func (n node) isEmpty() bool { return n.name == "" && len(n.children) == 0 }

func group(beside bool, children []node) node {
	children = slices.DeleteFunc(slices.Clone(children), node.isEmpty)
	if len(children) == 1 {
		return children[0]
	}
	return node{children: children, beside: beside}
}

func row(children ...node) node    { return group(true, children) }
func column(children ...node) node { return group(false, children) }

// tiles puts nodes in rows of at most perRow, which are about equally long.
func tiles(nodes []node, perRow int) node {
	var rows []node
	for left := (len(nodes) + perRow - 1) / perRow; left > 0; left-- {
		n := len(nodes) / left
		rows, nodes = append(rows, row(nodes[:n]...)), nodes[n:]
	}
	return column(rows...)
}

// arrangements returns the ways to lay out some panes, the most familiar first.
func arrangements(names []Name) []node {
	main := map[Name]node{}
	var others []node
	// All plans use one order, so that a pane stays where it was in the previous beat.
	for _, name := range append(Names(), Narration) {
		if !slices.Contains(names, name) {
			continue
		} else if name == Narration || name == Code || name == Runs {
			main[name] = node{name: name}
		} else if name == Engine && !slices.Contains(names, Code) {
			main[Code] = node{name: name}
		} else {
			others = append(others, node{name: name})
		}
	}
	words, code, runs := main[Narration], main[Code], main[Runs]
	var all []node
	for perRow := clamp(len(others), 1, 5); perRow > 0; perRow-- {
		rest := tiles(others, perRow)
		all = append(all,
			column(row(words, code), runs, rest),
			column(words, code, runs, rest),
			column(words, row(code, rest), runs),
			column(row(column(words, rest), code), runs),
			row(column(words, code), column(runs, rest)),
			row(column(words, runs, rest), code),
			column(words, row(code, column(runs, rest))),
			column(row(words, code), row(runs, rest)),
			column(row(words, rest), code, runs),
		)
		for moved := 1; moved <= min(len(others)-1, 2); moved++ {
			first, rest := column(others[:moved]...), tiles(others[moved:], perRow)
			all = append(all,
				column(words, row(code, first), runs, rest),
				column(row(column(words, first), code), runs, rest),
			)
		}
	}
	return all
}

type arranger struct {
	set       *Set
	narrate   func(width int) int
	narration map[int]int // narrate's result for each width
	first     Name        // the pane that is shown however narrow the area is
	room      int         // the area's width
	low       bool        // there is so little height that the main panes should lose a row, rather than go side by side
}

// solve places each pane in turn that still leaves room for those before it.
func (a arranger) solve(names []Name, width, height int) (slots []Slot, hidden []Name) {
	if slots = a.best(names, width, height); slots != nil {
		return slots, nil
	}
	shown := []Name{names[0]}
	slots = []Slot{{names[0], 0, 0, width, height}}
	for _, name := range names[1:] {
		if more := a.best(append(shown, name), width, height); more != nil {
			shown, slots = append(shown, name), more
		} else {
			hidden = append(hidden, name)
		}
	}
	return slots, hidden
}

// fill adds spare panes to a layout that is mostly empty, as long as no pane gets cut off.
func (a arranger) fill(slots []Slot, names, spare []Name, width, height int) []Slot {
	cutOff := func(slot Slot) bool {
		n := node{name: slot.Name}
		return slot.W < a.width(n).whole || slot.H < a.height(n, slot.W).whole
	}
	for _, name := range spare {
		if slices.Contains(names, name) || 5*a.area(names) > 3*width*height {
			continue
		}
		more := a.best(append(slices.Clip(names), name), width, height)
		if more == nil || slices.ContainsFunc(more, cutOff) {
			continue
		}
		names, slots = append(slices.Clip(names), name), more
	}
	return slots
}

// area returns the cells that some panes need to show all their content.
func (a arranger) area(names []Name) (cells int) {
	for _, name := range names {
		width := a.width(node{name: name}).whole
		cells += width * a.height(node{name: name}, width).whole
	}
	return cells
}

func (a arranger) best(names []Name, width, height int) (best []Slot) {
	const worthAChange = 0.05
	bestScore := math.Inf(-1)
	for _, n := range arrangements(names) {
		if a.width(n).least > width || a.height(n, width).least > height {
			continue
		}
		slots := a.place(nil, n, Slot{W: width, H: height})
		if score := a.score(slots); score > bestScore+worthAChange {
			best, bestScore = slots, score
		}
	}
	return best
}

// score is higher the more of each pane is in view.
func (a arranger) score(slots []Slot) float64 {
	const readableProse, blankRows = 100, 6
	total := 0.0
	for _, slot := range slots {
		want := a.set.want(slot.Name)
		wide := min(float64(slot.W)/float64(want.width.whole), 1)
		height := a.height(node{name: slot.Name}, slot.W)
		tall := min(float64(slot.H)/float64(height.whole), 1)
		if slot.Name == Narration { // it wraps, so it is whole at any width
			total += want.weight * tall * tall * (1 - float64(max(slot.W-readableProse, want.width.whole-slot.W, 0))/1000)
			total -= float64(max(slot.H-height.whole-blankRows, 0)) / 50
		} else {
			total += want.weight * (wide*wide*math.Sqrt(tall) + min(float64(slot.H)/float64(height.most), 1)/8)
		}
	}
	return total
}

func (a arranger) width(n node) span {
	if n.name == "" {
		return combine(a.widths(n), n.beside)
	}
	width := a.set.want(n.name).width
	if n.name == a.first {
		width.least = min(width.least, a.room)
	}
	return width
}

func (a arranger) widths(n node) []span {
	spans := make([]span, len(n.children))
	for i, child := range n.children {
		spans[i] = a.width(child)
	}
	return spans
}

func (a arranger) height(n node, width int) span {
	if n.name == "" {
		return combine(a.heights(n, width), !n.beside)
	}
	inner := max(width-boxWidth, 1)
	if n.name == Narration {
		if _, known := a.narration[inner]; !known {
			a.narration[inner] = a.narrate(inner)
		}
		return down(max(5, 400/inner), a.narration[inner], math.MaxInt32)
	}
	height := a.set.want(n.name).heightAt(width)
	if a.low && (n.name == Code || n.name == Runs) {
		height.least = min(height.least, 3+boxHeight)
	}
	return height
}

func (a arranger) heights(n node, width int) []span {
	widths := slices.Repeat([]int{width}, len(n.children))
	if n.beside {
		widths = share(width, a.widths(n), -1)
	}
	spans := make([]span, len(n.children))
	for i, child := range n.children {
		spans[i] = a.height(child, widths[i])
	}
	return spans
}

// combine returns the total span of lengths that are end to end, or else next to each other.
func combine(spans []span, endToEnd bool) (total span) {
	for _, s := range spans {
		if endToEnd {
			total = span{total.least + s.least, total.whole + s.whole, total.most + s.most}
		} else {
			total = span{max(total.least, s.least), max(total.whole, s.whole), max(total.most, s.most)}
		}
	}
	return total
}

func (a arranger) place(slots []Slot, n node, area Slot) []Slot {
	if n.name != "" {
		area.Name = n.name
		return append(slots, area)
	}
	if n.beside {
		for i, width := range share(area.W, a.widths(n), -1) {
			area.W = width
			slots = a.place(slots, n.children[i], area)
			area.X += width
		}
		return slots
	}
	first := slices.IndexFunc(n.children, func(child node) bool { return child.name == Narration })
	for i, height := range share(area.H, a.heights(n, area.W), first) {
		area.H = height
		slots = a.place(slots, n.children[i], area)
		area.Y += height
	}
	return slots
}

// share divides a length among spans. Each gets its least. Then spans[first], if there is
// one, grows to its whole. Then all grow a cell at a time, to their whole and then to
// their most, so small ones finish first. What is left is divided by size.
func share(length int, spans []span, first int) []int {
	lengths, total := make([]int, len(spans)), combine(spans, true)
	length -= total.least
	for i, s := range spans {
		lengths[i] = s.least
		if i == first {
			more := clamp(s.whole-s.least, 0, length)
			lengths[i], length = s.least+more, length-more
		}
	}
	fill := func(limit func(span) int) {
		for gave := true; gave; {
			gave = false
			for i, s := range spans {
				if length > 0 && lengths[i] < limit(s) {
					lengths[i], length, gave = lengths[i]+1, length-1, true
				}
			}
		}
	}
	fill(func(s span) int { return s.whole })
	fill(func(s span) int { return s.most })
	for i, s := range spans {
		more := length * s.whole / total.whole
		lengths[i], length, total.whole = lengths[i]+more, length-more, total.whole-s.whole
	}
	return lengths
}
