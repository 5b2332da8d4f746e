package pane

import (
	"math"
	"slices"

	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/timeline"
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
	var code, runs node
	var others []node
	// All plans use one order, so that a pane stays where it was in the previous beat.
	for _, name := range Names() {
		switch {
		case !slices.Contains(names, name):
		case name == Runs:
			runs.name = name
		case code.name == "" && (name == Code || name == Engine):
			code.name = name
		default:
			others = append(others, node{name: name})
		}
	}
	var all []node
	for perRow := clamp(len(others), 1, 5); perRow > 0; perRow-- {
		rest := tiles(others, perRow)
		all = append(all, column(code, runs, rest), column(row(code, rest), runs), row(code, column(runs, rest)), column(code, row(runs, rest)))
		for moved := 1; moved <= min(len(others)-1, 2); moved++ {
			all = append(all, column(row(code, column(others[:moved]...)), runs, tiles(others[moved:], perRow)))
		}
	}
	return all
}

type arranger struct {
	*Set
	first Name // the pane that is shown however narrow the area is
	room  Slot
}

// solve places each pane in turn that still leaves room for those before it. If all
// are placed, it adds spare panes that cut nothing off.
func (a arranger) solve(plan Plan) (slots []Slot, hidden []Name) {
	shown := slices.Clone(plan.Panes)
	if slots = a.best(shown); slots == nil {
		shown, slots = shown[:1], []Slot{{a.first, 0, 0, a.room.W, a.room.H}}
		for _, name := range plan.Panes[1:] {
			if more := a.best(append(shown, name)); more != nil {
				shown, slots = append(shown, name), more
			} else {
				hidden = append(hidden, name)
			}
		}
	}
	cutOff := func(slot Slot) bool {
		return slot.W < a.Width(slot.Name) || slot.H < a.Height(slot.Name, slot.W)
	}
	for _, name := range plan.Spare {
		if len(hidden) > 0 || slices.Contains(shown, name) {
			continue
		}
		if more := a.best(append(shown, name)); more != nil && !slices.ContainsFunc(more, cutOff) {
			shown, slots = append(shown, name), more
		}
	}
	return slots, hidden
}

func (a arranger) best(names []Name) (best []Slot) {
	const worthAChange = 0.05
	bestScore := math.Inf(-1)
	for _, n := range arrangements(names) {
		if combine(a.widths(n), n.beside).least > a.room.W || combine(a.heights(n, a.room.W), !n.beside).least > a.room.H {
			continue
		}
		slots := a.place(nil, n, a.room)
		if score := a.score(slots); score > bestScore+worthAChange {
			best, bestScore = slots, score
		}
	}
	return best
}

// score is higher the more of each pane is in view.
func (a arranger) score(slots []Slot) (total float64) {
	share := func(length, of int) float64 { return min(float64(length)/float64(of), 1) }
	for _, slot := range slots {
		want := a.want(slot.Name)
		wide, height := share(slot.W, want.width.whole), want.heightAt(slot.W)
		total += want.weight * (wide*wide*math.Sqrt(share(slot.H, height.whole)) + share(slot.H, height.most)/8)
	}
	return total
}

// widths returns what each of a node's children needs or, for a pane, what it does itself.
func (a arranger) widths(n node) (spans []span) {
	if n.name != "" {
		width := a.want(n.name).width
		width.least = either(n.name == a.first, min(width.least, a.room.W), width.least)
		return []span{width}
	}
	for _, child := range n.children {
		spans = append(spans, combine(a.widths(child), child.beside))
	}
	return spans
}

// heights is like widths, for a node that is given a width.
func (a arranger) heights(n node, width int) (spans []span) {
	if n.name != "" {
		return []span{a.want(n.name).heightAt(width)}
	}
	widths := slices.Repeat([]int{width}, len(n.children))
	if n.beside {
		widths = share(width, a.widths(n))
	}
	for i, child := range n.children {
		spans = append(spans, combine(a.heights(child, widths[i]), !child.beside))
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
	start, length, spans := &area.X, &area.W, a.widths(n)
	if !n.beside {
		start, length, spans = &area.Y, &area.H, a.heights(n, area.W)
	}
	for i, part := range share(*length, spans) {
		*length = part
		slots = a.place(slots, n.children[i], area)
		*start += part
	}
	return slots
}

// share divides a length among spans. Each gets its least. Then all grow a cell at a time, to their
// whole and then to their most, so small ones finish first. What is left is divided by size.
func share(length int, spans []span) []int {
	lengths, total := make([]int, len(spans)), combine(spans, true)
	length -= total.least
	for i, s := range spans {
		lengths[i] = s.least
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

// tallest returns the most rows that a pane draws at a sample of some events.
func (s *Set) tallest(draw func(scene) body, events timeline.List[timeline.Occurrence]) (rows int) {
	for i := 0; i < events.Len(); i += 1 + events.Len()/mostWrapped {
		rows = max(rows, draw(s.scene(events.At(i).Index, 60, listRows, View{})).rows)
	}
	return rows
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

// Width returns how wide a pane's box is when it shows its main content.
func (s *Set) Width(name Name) int { return s.want(name).width.whole }
