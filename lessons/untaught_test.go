package lessons

import (
	"slices"
	"strings"
	"testing"
)

func TestATermIsUntaughtUntilItsLessonOnTheLearnersPath(t *testing.T) {
	written := []*Lesson{
		{Core: true, Teaches: []string{"step"}}, {Teaches: []string{"process"}}, {Core: true, Teaches: []string{"park"}}, {},
	}
	c := Course{Lessons: slices.Clone(written), Parts: []Part{{Lessons: slices.Clone(written)}}}
	c.putCoreFirst()
	c.noteUntaught()
	for i, want := range []string{"park process", "", "process", ""} {
		if got := strings.Join(written[i].Untaught, " "); got != want {
			t.Errorf("lesson %d lacks %q, want %q", i+1, got, want)
		}
	}
}
