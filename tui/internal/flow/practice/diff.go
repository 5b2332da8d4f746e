package practice

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// A Change is what the solution does to a line, as a diff marks it.
type Change string

// The changes.
const (
	Kept    Change = " "
	Removed Change = "-"
	Added   Change = "+"
)

// A Line is one line of a diff.
type Line struct {
	Change Change
	Number int // from 1: in the starter if it was removed, and else in the solution
	Text   string
}

// Diff returns the whole solution, with the starter's removed lines in their places.
func (e *Exercise) Diff() []Line { return diff(e.Starter.Source, e.Solution.Source) }

func diff(before, after string) []Line {
	before, after = strings.TrimRight(before, "\n")+"\n", strings.TrimRight(after, "\n")+"\n"
	var (
		lines                     []Line
		offset, inBefore, inAfter int
	)
	add := func(change Change, text string) {
		for line := range strings.Lines(text) {
			if change != Added {
				inBefore++
			}
			number := inBefore
			if change != Removed {
				inAfter++
				number = inAfter
			}
			lines = append(lines, Line{change, number, strings.TrimSuffix(line, "\n")})
		}
	}
	for _, edit := range udiff.Lines(before, after) {
		add(Kept, before[offset:edit.Start])
		add(Removed, before[edit.Start:edit.End])
		add(Added, edit.New)
		offset = edit.End
	}
	add(Kept, before[offset:])
	return lines
}
