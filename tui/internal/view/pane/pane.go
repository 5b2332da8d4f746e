// Package pane draws the state at an event of a trace. A pane is a function of
// that state and a size, and draws only the rows that are in view.
//
// What the event changed is highlighted, and every color has a glyph or a word
// beside it. Panes yield spans, and know nothing of how those are written.
//
// To add a pane, [define] it in a file here, and list it in [Names] and in lessons/pane.go.
package pane

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
	"reentry/tui/internal/view/timeline"
)

// A View is how the user is looking at a pane.
type View struct {
	Focus  bool
	Scroll int // rows away from where the pane would follow the event
	Line   int // if not 0, the code pane opens at this line and does not follow the event
	Engine Opening
}

// An Opening is where the engine pane opens.
type Opening struct {
	Out  int // how many of the engine's frames out from the innermost
	Line int // if not 0, the first line that is shown
}

// A Set is the panes of one trace. It remembers what it has
// measured, so it is for one goroutine at a time.
type Set struct {
	timeline *timeline.Timeline
	end      timeline.State

	lanes   laneShape
	sources map[string]*listing
	wants   map[Name]want
	layouts map[string]Layout
}

// New returns the panes of a trace.
func New(t *timeline.Timeline) *Set {
	return &Set{
		timeline: t, end: t.End(), lanes: measureLanes(t),
		sources: map[string]*listing{}, wants: map[Name]want{}, layouts: map[string]Layout{},
	}
}

// A scene is what a pane is drawn from: a state, and the room inside its box.
type scene struct {
	*Set
	timeline.State
	width, height int
	view          View
}

// A body is all of a pane's content. Only the rows that are in view are drawn.
type body struct {
	title  string
	detail text.Line   // for the top border, after the title
	note   string      // for the bottom border
	head   []text.Line // stays in place above the rows
	empty  string      // shown when there are no rows

	rows   int
	row    func(int) text.Line
	follow int // the row to keep in view
	start  int // the row to have at the top, if that keeps follow in view
	margin int // rows to show below follow
}

// lines makes a body of rows that are drawn already.
func (b body) lines(lines []text.Line) body {
	b.rows, b.row = len(lines), func(i int) text.Line { return lines[i] }
	return b
}

func (s *Set) scene(event, width, height int, view View) scene {
	width, height = text.Inside(width, height)
	return scene{s, s.timeline.At(event), width, height, view}
}

func (c scene) body(name Name) body {
	b := kinds[name].draw(c)
	b.head = b.head[:min(len(b.head), max(c.height-1, 0))]
	return b
}

// window returns the first row in view, and how many fit.
func (b body) window(height, scroll int) (top, room int) {
	room = height - len(b.head)
	top = max(min(b.start, b.follow), b.follow+min(b.margin, room/2)+1-room)
	last := max(b.rows-room, 0)
	return clamp(clamp(top, 0, last)+scroll, 0, last), room
}

// Draw returns a pane at an event, in exactly height lines of width cells.
func (s *Set) Draw(name Name, event, width, height int, view View) []text.Line {
	c := s.scene(event, width, height, view)
	b := c.body(name)
	top, room := b.window(c.height, view.Scroll)
	lines := append(make([]text.Line, 0, c.height), b.head...)
	for i := top; i < min(top+room, b.rows); i++ {
		lines = append(lines, b.row(i))
	}
	if b.rows == 0 {
		lines = append(lines, c.note(b.empty)...)
	}
	box := text.Box{Title: b.title, Note: b.note, Focused: view.Focus}
	if b.detail != nil && c.fitsTitle(b.title, b.detail) {
		box.Detail = join(bare("  "), b.detail)
	}
	if more := overflow(top, b.rows-top-room); more != "" && text.Width(b.note+more)+8 <= width {
		box.Note = strings.TrimSpace(b.note + "  " + more)
	} else if more != "" {
		box.Note = more
	}
	return box.Frame(lines, width, height)
}

// fitsTitle reports whether the top border has room for a detail after a title.
func (c scene) fitsTitle(title string, detail text.Line) bool {
	return text.Width(title)+detail.Width()+4 <= c.width
}

// overflow counts the rows that are out of view.
func overflow(above, below int) string {
	return strings.TrimSpace(either(above > 0, fmt.Sprint("↑", above), "") + either(below > 0, fmt.Sprint(" ↓", below), ""))
}

// ClampScroll limits a view's Scroll to how far the pane can move.
func (s *Set) ClampScroll(name Name, event, width, height int, view View) int {
	c := s.scene(event, width, height, view)
	b := c.body(name)
	following, _ := b.window(c.height, 0)
	scrolled, _ := b.window(c.height, view.Scroll)
	return scrolled - following
}

func bare(s string) text.Line { return text.Bare(s) }

func dim(s string) text.Line { return text.In(theme.Dim, s) }

func join(parts ...text.Line) text.Line { return slices.Concat(parts...) }

// joinWith puts a separator between the parts.
func joinWith(separator text.Line, parts []text.Line) (joined text.Line) {
	for i, part := range parts {
		if i > 0 {
			joined = append(joined, separator...)
		}
		joined = append(joined, part...)
	}
	return joined
}

// flow puts as many items on each line as fit in a width. It skips the empty ones.
func flow(items []text.Line, gap string, width int) (lines []text.Line) {
	for _, item := range slices.DeleteFunc(items, func(item text.Line) bool { return item.Width() == 0 }) {
		if last := len(lines) - 1; last >= 0 && lines[last].Width()+len(gap)+item.Width() <= width {
			lines[last] = join(lines[last], bare(gap), item)
		} else {
			lines = append(lines, item)
		}
	}
	return lines
}

// note wraps a message from the pane itself.
func (c scene) note(message string) []text.Line { return dim(message).Hang(nil, c.width) }

// markRow highlights a whole row if the event changed it.
func (c scene) markRow(changed bool, row text.Line) text.Line {
	if !changed {
		return row
	}
	return row.Fit(c.width).Over(theme.Selection)
}

// mark highlights part of a row if it was changed by the current event.
func (c scene) mark(changedAt int, part text.Line) text.Line {
	if changedAt != c.Index {
		return part
	}
	return part.Over(theme.Selection)
}

func either[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

func clamp(n, low, high int) int { return max(min(n, high), low) }

func digits(n int) int { return len(strconv.Itoa(n)) }

// A Name is a pane's name, as a lesson writes it.
type Name = string

// Names lists the panes, in the order that they are laid out.
func Names() []Name {
	return []Name{Code, Engine, Vars, Stack, Runs, Memo, World, Goroutines, Promises, Holders, Output, Loop, Warnings, Chart, Cost}
}

// Narration has a place on a [Board], but is drawn by its owner.
const Narration Name = "narration"

// A kind defines one pane.
type kind struct {
	draw func(scene) body
	say  func(scene) []string // the same content as safe lines of text, for plain mode
	want func(*Set) want

	hasContent func(*Set) bool // the trace has something to show in it
	rank       int             // when there is too little room, the highest ranks are hidden first
	extra      bool            // it is shown only if asked for, or if there is room to spare
}

var kinds = map[Name]kind{}

func define(name Name, k kind) Name {
	kinds[name] = k
	return name
}

// Defaults returns the panes that have something to show, the most important first.
func (s *Set) Defaults() []Name { return s.withContent(false) }

// Extras returns the optional panes that have something to show, such as the stack.
func (s *Set) Extras() []Name { return s.withContent(true) }

func (s *Set) withContent(extra bool) []Name {
	names := slices.DeleteFunc(Names(), func(name Name) bool { return kinds[name].extra != extra || !kinds[name].hasContent(s) })
	slices.SortStableFunc(names, func(a, b Name) int { return cmp.Compare(kinds[a].rank, kinds[b].rank) })
	return names
}

// Describe returns safe lines that say what a pane would show at an event.
func (s *Set) Describe(name Name, event int) []string {
	return s.DescribeView(name, event, View{})
}

// DescribeView is [Set.Describe] for a pane that a beat has opened at a given position.
func (s *Set) DescribeView(name Name, event int, view View) []string {
	return kinds[name].say(scene{Set: s, State: s.timeline.At(event), view: view})
}

// The most items of a list to describe, and the most cells of each one's text.
const mostItems, longestText = 12, 600

// DescribeList describes the items of a list under a title, or only the last items of a long one.
func DescribeList[T any](title string, list timeline.List[T], describe func(T) string) []string {
	lines := []string{title + ":"}
	if list.Len() == 0 {
		lines[0] = title + ": nothing so far."
	} else if list.Len() > mostItems {
		lines[0] = fmt.Sprintf("%s, the last %d of %s:", title, mostItems, timeline.Number(list.Len()))
	}
	for item := range list.Last(mostItems) {
		lines = append(lines, "  "+describe(item))
	}
	return lines
}

// A Sheet is a pane with no box, for a page that does its own scrolling.
type Sheet struct {
	Title  string
	Detail text.Line
	Note   string
	Head   []text.Line // stays in place above the rows
	Rows   []text.Line

	Above, Below int // how many rows are left out on each side
	Top, Follow  int // the rows to have at the top and to keep in view, counting those above
}

// Sheet returns a pane's rows at an event, for a box of a width. Of more than
// most rows, it keeps those around the event's.
func (s *Set) Sheet(name Name, event, width, most int, view View) Sheet {
	c := s.scene(event, width, s.Height(name, width), view)
	b := c.body(name)
	sheet := Sheet{Title: b.title, Detail: b.detail, Note: b.note, Head: b.head, Follow: clamp(b.follow, 0, b.rows-1)}
	if b.rows == 0 {
		sheet.Rows = c.note(b.empty)
		return sheet
	}
	sheet.Top, _ = b.window(c.height, 0)
	sheet.Above, _ = b.window(most+len(b.head), 0)
	sheet.Below = max(b.rows-sheet.Above-most, 0)
	sheet.Top = max(sheet.Top, sheet.Above)
	for i := sheet.Above; i < b.rows-sheet.Below; i++ {
		sheet.Rows = append(sheet.Rows, b.row(i).Truncate(c.width))
	}
	return sheet
}
