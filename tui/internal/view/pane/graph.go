package pane

import (
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
)

// A vertex is an object in the heap, with the objects that it points to.
type vertex struct {
	label    text.Line
	tag      string // a short extra label
	role     theme.Role
	heavy    bool
	children []*vertex
}

// A vertexForm draws one vertex. Arrows meet it on its middle row.
type vertexForm func(*vertex) []text.Line

func asWords(n *vertex) []text.Line {
	if n.tag == "" {
		return []text.Line{join(bare(" "), n.label, bare(" "))}
	}
	return []text.Line{join(bare(" "), n.label, dim(" "+n.tag+" "))}
}

func asBox(n *vertex) []text.Line {
	edges := []rune("╭╮╰╯─│")
	if n.heavy {
		edges = []rune("┏┓┗┛━┃")
	}
	edge := func(i, times int) text.Line { return text.In(n.role, text.Repeat(string(edges[i]), times)) }
	width, tag := max(n.label.Width(), text.Width(n.tag)+1), ""
	if n.tag != "" {
		tag = " " + n.tag + " "
	}
	return []text.Line{
		join(edge(0, 1), edge(4, width+2), edge(1, 1)),
		join(edge(5, 1), bare(" "), n.label.Fit(width), bare(" "), edge(5, 1)),
		join(edge(2, 1), edge(4, width+1-text.Width(tag)), dim(tag), edge(4, 1), edge(3, 1)),
	}
}

// draw lays a vertex out with its children to its right, the first on its own rows.
func (n *vertex) draw(form vertexForm) []text.Line {
	own := form(n)
	middle, last := len(own)/2, len(n.children)-1
	var right []text.Line
	for i, child := range n.children {
		for row, line := range child.draw(form) {
			right = append(right, join(text.In(theme.Leaked, arrow(i, last, row-middle)), line))
		}
	}
	return beside(own, right)
}

// arrow returns one row of the arrow to child i. The row is this far below the child's middle row.
func arrow(i, last, below int) string {
	switch {
	case last == 0 && below == 0:
		return "─►"
	case last == 0:
		return "  "
	case below == 0 && i == 0:
		return "─┬►"
	case below == 0 && i == last:
		return " ╰►"
	case below == 0:
		return " ├►"
	case below < 0 && i == 0, below > 0 && i == last:
		return "   "
	}
	return " │ "
}

// beside puts two blocks side by side, aligned at the top.
func beside(left, right []text.Line) []text.Line {
	width, rows := widthOf(left), make([]text.Line, max(len(left), len(right)))
	for i := range rows {
		if i < len(left) {
			rows[i] = left[i]
		}
		if i < len(right) {
			rows[i] = join(rows[i].Fit(width), right[i])
		}
	}
	return rows
}

func widthOf(block []text.Line) (width int) {
	for _, line := range block {
		width = max(width, line.Width())
	}
	return width
}
