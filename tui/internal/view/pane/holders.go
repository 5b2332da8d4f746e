package pane

import (
	"fmt"
	"slices"
	"strings"

	"reentry/tracer"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
	"reentry/tui/internal/view/timeline"
)

// Holders shows the paths from the collector's roots to the promises that survived,
// and the promises that no root reaches.
var Holders = define("holders", kind{
	draw: scene.holders, say: scene.sayHolders, rank: 75,
	hasContent: func(s *Set) bool { return s.end.Count(tracer.Held)+s.end.Count(tracer.HeapSkipped) > 0 },
	want: func(s *Set) want {
		last := scene{Set: s, State: s.end}
		found, _ := s.end.Collection()
		whole, plain := last.heapPicture(found, asBox), last.heapPicture(found, asWords)
		rows := func(width int) span {
			last.width, last.height = width, 2*listRows
			return down(3, last.holders().rows, 2*listRows)
		}
		return want{width: across(clamp(widthOf(plain)+boxWidth, 32, 60), min(widthOf(whole), 116)), rows: rows, weight: 2}
	},
})

// mostDrawn is how many held promises are drawn, and how many unreachable ones.
const mostDrawn = 24

func (c scene) holders() body {
	b := body{title: "Promise holders", empty: "The heap is read after the workflow returns, when a collection is forced."}
	found, collected := c.Collection()
	if !collected {
		return b
	}
	b.detail = join(text.In(theme.Leaked, timeline.Number(found.Held.Len())+" held"), dim(" · "),
		text.In(theme.Finalized, timeline.Number(found.FinalizedBy(c.Index))+" freed"))
	if b.note = "● live  ○ finalized"; c.timeline.JavaScript() {
		b.note = fmt.Sprintf("● live  ○ finalized by %s collector", c.timeline.Collector())
	}

	unreachable := c.unreachable(found)
	picture := c.heapPicture(found, asBox)
	if widthOf(picture) > c.width || len(picture)+len(unreachable) > c.height {
		picture = c.heapPicture(found, asWords)
	}
	if widthOf(picture) > c.width {
		picture = nil
		for _, e := range first(found.Held) {
			picture = append(picture, c.mark(e.Index, bare(timeline.PathOf(e.Event))).Hang(signs[tracer.Held].bullet(), c.width)...)
		}
	}
	picture = append(picture, unreachable...)
	for _, remark := range c.heapRemarks(found) {
		picture = append(picture, c.note(remark)...)
	}
	return b.lines(picture)
}

func (c scene) heapPicture(found timeline.Collection, form vertexForm) []text.Line {
	held := []text.Line{join(text.In(theme.Title, "Roots"), dim(", and what they hold"))}
	roots, widest := c.heldGraph(found), 0
	for _, root := range roots {
		widest = max(widest, root.label.Width())
	}
	for _, root := range roots {
		root.label = root.label.Fit(widest) // so that similar paths line up
		held = append(held, root.draw(form)...)
	}
	if found.Held.Len() == 0 {
		held = append(held, dim("No path leads to a promise."))
	}
	return held
}

// heldGraph merges the paths as far as they are the same.
func (c scene) heldGraph(found timeline.Collection) []*vertex {
	held := first(found.Held)
	slices.SortStableFunc(held, func(a, b timeline.Occurrence) int { return len(a.Path()) - len(b.Path()) })
	type edge struct {
		from *vertex
		name string
		run  int // promises of different runs have the same name
	}
	top, vertices := &vertex{}, map[edge]*vertex{}
	for _, e := range held {
		at, path := top, e.Path()
		for depth, name := range path {
			isPromise, next := depth == len(path)-1, vertices[edge{at, name, e.Run}]
			if next == nil && !isPromise {
				next = vertices[edge{at, name, tracer.NoRun}]
			}
			if next == nil || isPromise {
				next = &vertex{label: bare(timeline.Excerpt(name, 32)), role: theme.Border}
				switch {
				case isPromise:
					next.label = c.mark(e.Index, sign{"●", theme.Leaked}.with(timeline.KeyOf(e.Event).String()))
					next.tag, next.role = fmt.Sprint("run ", e.Run), theme.Leaked
				case depth == 0:
					next.label, next.role, next.heavy = text.In(theme.Parked, next.label.String()), theme.Parked, true
				}
				at.children = append(at.children, next)
				vertices[edge{at, name, e.Run}], vertices[edge{at, name, tracer.NoRun}] = next, next
			}
			at = next
		}
	}
	return top.children
}

// unreachable lists the promises that no root reaches, as many to a row as fit.
// Each keeps its place when it is finalized.
func (c scene) unreachable(found timeline.Collection) []text.Line {
	promises := first(found.Unreachable)
	lines := []text.Line{text.In(theme.Title, "Unreachable")}
	for _, e := range promises {
		mark := either(e.Index <= c.Index, signs[tracer.Finalized], livePromise)
		lines = append(lines, c.mark(e.Index, join(mark.with(timeline.KeyOf(e.Event).String()), dim(fmt.Sprint(" run ", e.Run)))))
	}
	if more := found.Unreachable.Len() - len(promises); more > 0 {
		lines = append(lines, dim("and "+timeline.Number(more)+" more"))
	}
	return flow(lines, "  ", c.width)
}

// heapRemarks says what the picture leaves out.
func (c scene) heapRemarks(found timeline.Collection) (remarks []string) {
	if more := found.Held.Len() - mostDrawn; more > 0 {
		remarks = append(remarks, timeline.Number(more)+" more are held.")
	}
	for _, e := range first(found.Skipped) {
		remarks = append(remarks, fmt.Sprintf("For %s of the promises, no holder is shown: %s.", timeline.Number(e.Count), timeline.Excerpt(e.Text, longestText)))
	}
	left := c.end.Promises() - c.end.PromisesGone() - c.end.Count(tracer.Finalized)
	if left > 0 && c.end.Count(tracer.Held)+c.end.Count(tracer.HeapSkipped) == 0 {
		remarks = append(remarks, "This trace does not include the heap. Record it with run --holders.")
	}
	return remarks
}

func (c scene) sayHolders() []string {
	found, collected := c.Collection()
	if !collected {
		return []string{"Promise holders: the heap has not been read yet."}
	}
	lines := DescribeList(c.withCollector("Promise holders"), found.Held, func(e timeline.Occurrence) string {
		return fmt.Sprintf("run %d: %s", e.Run, strings.ReplaceAll(timeline.PathOf(e.Event), " › ", " holds "))
	})
	unreachable := fmt.Sprintf("  Unreachable: %s, of which %s finalized so far.", timeline.Number(found.Unreachable.Len()), timeline.Number(found.FinalizedBy(c.Index)))
	return slices.Concat(lines, []string{unreachable}, c.heapRemarks(found))
}

func first(list timeline.List[timeline.Occurrence]) []timeline.Occurrence {
	return slices.Collect(list.Range(0, mostDrawn))
}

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
	return []text.Line{join(bare(" "), n.label, dim(either(n.tag == "", " ", " "+n.tag+" ")))}
}

func asBox(n *vertex) []text.Line {
	edges := []rune(either(n.heavy, "┏┓┗┛━┃", "╭╮╰╯─│"))
	edge := func(i, times int) text.Line { return text.In(n.role, text.Repeat(string(edges[i]), times)) }
	width, tag := max(n.label.Width(), text.Width(n.tag)+1), either(n.tag == "", "", " "+n.tag+" ")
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
	case last == 0:
		return either(below == 0, "─►", "  ")
	case below == 0 && i == 0:
		return "─┬►"
	case below == 0:
		return either(i == last, " ╰►", " ├►")
	}
	return either(below < 0 && i == 0 || below > 0 && i == last, "   ", " │ ")
}

// beside puts two blocks side by side, aligned at the top.
func beside(left, right []text.Line) []text.Line {
	width, rows := widthOf(left), make([]text.Line, max(len(left), len(right)))
	copy(rows, left)
	for i, line := range right {
		rows[i] = join(rows[i].Fit(width), line)
	}
	return rows
}

func widthOf(block []text.Line) (width int) {
	for _, line := range block {
		width = max(width, line.Width())
	}
	return width
}
