package pane

import (
	"cmp"
	"fmt"
	"slices"

	"reentry/tui/internal/view/timeline"
)

// A Name is a pane's name, as a lesson writes it.
type Name = string

// Names lists the panes, in the order that they are laid out.
func Names() []Name {
	return []Name{Code, Engine, Vars, Stack, Runs, Memo, World, Goroutines, Promises, Holders, Output, Loop, Warnings, Chart, Cost}
}

// Narration has a place in a [Layout], but is drawn by its owner.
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
