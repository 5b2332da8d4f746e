package practice

import (
	"slices"
	"strings"
	"testing"

	"reentry/lessons"
)

func TestADiffMarksALineThatIsAlsoElsewhere(t *testing.T) {
	got := diff("open\ncheck\nold\nclose", "open\ncheck\nnew\ncheck\nclose\n")
	want := []Line{{Kept, 1, "open"}, {Kept, 2, "check"}, {Removed, 3, "old"}, {Added, 3, "new"}, {Added, 4, "check"}, {Kept, 5, "close"}}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestEachDiffOfTheCourseHoldsBothItsFiles(t *testing.T) {
	course, err := lessons.Load("", "")
	if err != nil {
		t.Fatal(err)
	}
	for _, e := range course.Exercises() {
		lines := (&Exercise{Exercise: e}).Diff()
		for without, want := range map[Change]string{Added: e.Starter.Source, Removed: e.Solution.Source} {
			var got strings.Builder
			for _, line := range lines {
				if line.Change != without {
					got.WriteString(line.Text + "\n")
				}
			}
			if got.String() != want {
				t.Errorf("without its %s lines, the diff of %s is\n%s", without, e.ID, &got)
			}
		}
	}
}
