package cli

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"reentry/lessons"
	"reentry/sim/lab"
	"reentry/sim/testkit/sweep"
	"reentry/sim/testkit/testbin"
	"reentry/tui/internal/flow/runner"
	"reentry/tui/internal/testkit/harness"
	"reentry/tui/internal/view/timeline"
)

func TestNoSentenceOfTheCourseHasAnEmptySlot(t *testing.T) {
	emptySlot := regexp.MustCompile(`(?m)^.*(\w [,.]( |$)|\b(in|of|to|at|past|gets)  \w|%!).*$`)
	course, err := lessons.Load("", "")
	if err != nil {
		t.Fatal(err)
	}
	r := runner.Runner{Lab: lab.Lab{Engine: os.DirFS(testbin.Root()), Self: harness.Binary(t)}}
	for _, lesson := range sweep.OneIn(5, course.Lessons) {
		spec := r.Spec(lesson.Scenarios[0])
		spec.Stacks = true
		if r.Ready(lesson.Scenarios[0]) != nil {
			continue
		}
		trace, err := r.Lab.Run(t.Context(), spec)
		var told strings.Builder
		if err == nil {
			err = timeline.New(trace).Narrate(&told)
		}
		if line := emptySlot.FindString(told.String()); line != "" || err != nil {
			t.Errorf("%s: %q, %v", lesson.ID, line, err)
		}
	}
}
