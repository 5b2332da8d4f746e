package lessons

import (
	"fmt"
	"slices"
	"strings"
)

// An UnknownError is a name that was looked up and not found.
type UnknownError struct {
	What  string // "lesson", "pane" and so on
	Name  string
	Known []string
}

func (e *UnknownError) Error() string {
	unknown := fmt.Sprintf("unknown %s %q", e.What, e.Name)
	switch near := nearest(e.Name, e.Known); {
	case len(near) > 0:
		return unknown + ": did you mean " + oneOf(near) + "?"
	case len(e.Known) > 0:
		return unknown + ": expected " + oneOf(e.Known)
	}
	return unknown
}

func find[T any](what, name string, all []T, nameOf func(T) string) (T, error) {
	known := make([]string, len(all))
	for i, each := range all {
		if known[i] = nameOf(each); strings.EqualFold(known[i], name) {
			return each, nil
		}
	}
	var none T
	return none, &UnknownError{what, name, known}
}

func oneOf(names []string) string {
	last := len(names) - 1
	if last == 0 {
		return names[0]
	}
	return strings.Join(names[:last], ", ") + " or " + names[last]
}

// nearest returns up to three names that a typing slip or an abbreviation
// would turn into name, the likeliest first.
func nearest(name string, known []string) []string {
	const most, longest = 3, 80
	name = strings.ToLower(name)
	if len(name) > longest {
		return nil
	}
	near := slices.DeleteFunc(slices.Clone(known), func(k string) bool {
		abbreviates := len(name) > 1 && strings.Contains(k, name)
		return !abbreviates && distance(name, k) > max(1, len(name)/3)
	})
	slices.SortStableFunc(near, func(a, b string) int { return distance(name, a) - distance(name, b) })
	return near[:min(len(near), most)]
}

// distance counts the insertions, deletions, changes and swaps of neighbours
// that turn a into b.
func distance(a, b string) int {
	older, previous, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		older, previous, row = previous, row, older
		row[0] = i + 1
		for j := range len(b) {
			change := previous[j]
			if a[i] != b[j] {
				change++
			}
			row[j+1] = min(change, previous[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
