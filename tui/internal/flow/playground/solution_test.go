package playground

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"reentry/lessons"
	"reentry/tui/internal/flow/practice"
)

func TestADiffMarksALineThatIsAlsoElsewhere(t *testing.T) {
	e := &lessons.Exercise{Starter: lessons.Program{Source: "open\ncheck\nold\nclose"}, Solution: lessons.Program{Source: "open\ncheck\nnew\ncheck\nclose\n"}}
	var got []string
	for _, line := range (&practice.Exercise{Exercise: e}).Diff() {
		got = append(got, fmt.Sprintf("%s%d %s", line.Change, line.Number, line.Text))
	}
	want := []string{" 1 open", " 2 check", "-3 old", "+3 new", "+4 check", " 5 close"}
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
		lines := (&practice.Exercise{Exercise: e}).Diff()
		for without, want := range map[practice.Change]string{practice.Added: e.Starter.Source, practice.Removed: e.Solution.Source} {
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
