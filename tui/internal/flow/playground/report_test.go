package playground

import (
	"slices"
	"strings"
	"testing"
)

func TestLinesAreFollowedThroughEdits(t *testing.T) {
	for after, want := range map[string][]int{
		"a b c": {1, 2, 3}, "a X c": {1, 2, 3}, "X a b c": {2, 3, 4}, "a c": {1, 0, 2}, "a X Y c": {1, 0, 4}, "a b b c": {1, 2, 4},
	} {
		m := MapLines("a\nb\nc", strings.ReplaceAll(after, " ", "\n"))
		if got := []int{m(1), m(2), m(3)}; !slices.Equal(got, want) {
			t.Errorf("in %q the lines are at %v, want %v", after, got, want)
		}
	}
}
