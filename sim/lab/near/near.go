// Package near finds what a mistyped name was meant to be.
package near

import (
	"slices"
	"strings"
)

// Names returns up to three names that name could be a typo or an abbreviation of, the likeliest first.
func Names(name string, known []string) []string {
	const most, longest = 3, 80
	name = strings.ToLower(name)
	if len(name) > longest {
		return nil
	}
	near := slices.DeleteFunc(slices.Clone(known), func(k string) bool {
		abbreviates := len(name) > 1 && strings.Contains(k, name)
		return !abbreviates && Distance(name, strings.ToLower(k)) > max(1, (len(name)+1)/3)
	})
	slices.SortStableFunc(near, func(a, b string) int { return Distance(name, a) - Distance(name, b) })
	return near[:min(len(near), most)]
}

// Distance counts the insertions, deletions, changes and swaps of neighbours
// that turn a into b.
func Distance(a, b string) int {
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
