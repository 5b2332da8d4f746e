package lessons

import (
	"strings"
	"testing"
)

func TestATermIsUntaughtUntilItsLessonOnTheLearnersPath(t *testing.T) {
	c := Course{Lessons: []*Lesson{
		{Core: true, Teaches: []string{"step"}}, {Teaches: []string{"process"}}, {Core: true, Teaches: []string{"park"}}, {},
	}}
	c.noteUntaught()
	for i, want := range []string{"process park", "", "process", ""} {
		if got := strings.Join(c.Lessons[i].Untaught, " "); got != want {
			t.Errorf("lesson %d lacks %q, want %q", i+1, got, want)
		}
	}
}
