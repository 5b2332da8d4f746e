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

// A kind is all that there is to one pane.
type kind struct {
	draw func(scene) body
	say  func(scene) []string // the same in safe lines of words, for plain mode
	want func(*Set) want

	telling func(*Set) bool // the trace has something for it
	rank    int             // among those, the lowest are the last to be hidden
	spoils  bool            // that it is there at all gives a prediction away
	extra   bool            // it is shown only if asked for, or if there is room to spare
}

var kinds = map[Name]kind{}

func define(name Name, k kind) Name {
	kinds[name] = k
	return name
}

// Defaults returns the panes that the trace has something for, the most telling first.
func (s *Set) Defaults() []Name { return s.telling(false) }

// Extras returns the further panes that the trace has something for, which look inside a moment.
func (s *Set) Extras() []Name { return s.telling(true) }

func (s *Set) telling(extra bool) []Name {
	names := slices.DeleteFunc(Names(), func(name Name) bool { return kinds[name].extra != extra || !kinds[name].telling(s) })
	slices.SortStableFunc(names, func(a, b Name) int { return cmp.Compare(kinds[a].rank, kinds[b].rank) })
	return names
}

// SpoilerFree returns the defaults that give nothing away by being there, as an
// empty pane of warnings would before a prediction.
func (s *Set) SpoilerFree() []Name {
	return slices.DeleteFunc(s.Defaults(), func(name Name) bool { return kinds[name].spoils })
}

// Describe returns safe lines that say what a pane would show at an event.
func (s *Set) Describe(name Name, event int) []string {
	return s.DescribeView(name, event, View{})
}

// DescribeView does so for a pane that a beat has opened at a place of its own.
func (s *Set) DescribeView(name Name, event int, view View) []string {
	return kinds[name].say(scene{Set: s, State: s.timeline.At(event), view: view})
}

// The most items of a list to read out, and the most cells of each one's text.
const mostItems, longestText = 12, 600

// DescribeList reads out a list under a title, or the last of a long one.
func DescribeList[T any](title string, list timeline.List[T], say func(T) string) []string {
	first := max(list.Len()-mostItems, 0)
	switch {
	case list.Len() == 0:
		return []string{title + ": nothing so far."}
	case first > 0:
		title += fmt.Sprintf(", the last %d of %s", mostItems, timeline.Number(list.Len()))
	}
	lines := []string{title + ":"}
	for i := first; i < list.Len(); i++ {
		lines = append(lines, "  "+say(list.At(i)))
	}
	return lines
}
