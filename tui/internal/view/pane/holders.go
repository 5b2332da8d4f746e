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
// beside the promises that no root reaches.
var Holders = define("holders", kind{
	draw: scene.holders, say: scene.sayHolders, rank: 75,
	hasContent: func(s *Set) bool { return s.end.Count(tracer.Held)+s.end.Count(tracer.HeapSkipped) > 0 },
	want: func(s *Set) want {
		last := scene{Set: s, State: s.end}
		found, _ := s.end.Collection()
		whole, plain := last.heapPicture(found, asBox, true), last.heapPicture(found, asWords, false)
		rows := func(width int) span {
			last.width, last.height = width, 2*listRows
			return down(3, last.holders().rows, 2*listRows)
		}
		return want{width: across(clamp(widthOf(plain)+boxWidth, 32, 60), min(widthOf(whole), 116)), rows: rows, weight: 2}
	},
})

// mostDrawn is how many promises are drawn on each side.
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

	// The best picture that fits, or else the best that is not too wide.
	var picture []text.Line
	for _, choice := range []struct {
		form       vertexForm
		sideBySide bool
	}{{asBox, true}, {asBox, false}, {asWords, true}, {asWords, false}} {
		if drawn := c.heapPicture(found, choice.form, choice.sideBySide); widthOf(drawn) <= c.width {
			if picture == nil || len(picture) > c.height && len(drawn) < len(picture) {
				picture = drawn
			}
		}
	}
	if picture == nil {
		picture = slices.Concat(c.heldAsText(found), c.unreachable(found, c.width))
	}
	for _, remark := range c.heapRemarks(found) {
		picture = append(picture, c.note(remark)...)
	}
	return b.lines(picture)
}

func (c scene) heapPicture(found timeline.Collection, form vertexForm, sideBySide bool) []text.Line {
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
	if !sideBySide {
		return append(held, c.unreachable(found, max(widthOf(held), c.width))...)
	}
	loose := c.unreachable(found, 0)
	divider := slices.Repeat([]text.Line{text.In(theme.Border, " ┆ ")}, max(len(held), len(loose)))
	return beside(beside(held, divider), loose)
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
					next.label = c.mark(e.Index, sign{"●", theme.Leaked}.with(promiseName(e)))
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

func (c scene) heldAsText(found timeline.Collection) (lines []text.Line) {
	for _, e := range first(found.Held) {
		lines = append(lines, c.mark(e.Index, bare(timeline.PathOf(e.Event))).Hang(sign{"● ", theme.Leaked}.with(""), c.width)...)
	}
	return lines
}

// unreachable lists the promises that no root reaches, as many to a row as fit.
// Each keeps its place when it is finalized.
func (c scene) unreachable(found timeline.Collection, width int) []text.Line {
	promises := first(found.Unreachable)
	lines := []text.Line{text.In(theme.Title, "Unreachable")}
	for _, e := range promises {
		mark := livePromise
		if e.Index <= c.Index {
			mark = signs[tracer.Finalized]
		}
		lines = flow(lines, c.mark(e.Index, join(mark.with(promiseName(e)), dim(fmt.Sprint(" run ", e.Run)))), width)
	}
	if more := found.Unreachable.Len() - len(promises); more > 0 {
		lines = append(lines, dim("and "+timeline.Number(more)+" more"))
	}
	return lines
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

func promiseName(e timeline.Occurrence) string { return timeline.KeyOf(e.Event).String() }

func first(list timeline.List[timeline.Occurrence]) []timeline.Occurrence {
	return slices.Collect(list.Range(0, mostDrawn))
}
