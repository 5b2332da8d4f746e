package walk

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"reentry/lessons"
	"reentry/tui/internal/view/timeline"
)

func TestAGuessIsMarkedOnlyByTheLessonsOwnRun(t *testing.T) {
	prediction := &lessons.Prediction{Options: []lessons.Option{{Text: "one"}, {Text: "two"}}}
	for _, c := range []struct {
		fit   Fit
		guess int
		want  string
	}{
		{Fits, 1, "You were right: two;"},
		{Fits, 0, "You predicted: one;The run says: two;"},
		{Fits, None, "The run says: two;"},
		{Other, 1, "The run says: two;"},
		{Live, 1, ""},
	} {
		p := Page{Fit: c.fit, Timeline: timeline.New(nil), Question: &Question{Prediction: prediction, Revealed: true, Guess: c.guess, Answer: 1}}
		got := ""
		for _, line := range p.Narration().Verdict {
			got += line.Lead + " " + line.Option + ";"
		}
		if got != c.want {
			t.Errorf("fit %d, guess %d: got %q, want %q", c.fit, c.guess, got, c.want)
		}
	}
}

func TestPublicNarrationNamesNoLocalFile(t *testing.T) {
	for _, p := range []Page{{Err: errors.New("/home/ada")}, {Fit: Lacks, Caveat: "/home/ada"}} {
		own, public := fmt.Sprint(p.Narration()), fmt.Sprint(p.PublicNarration())
		if !strings.Contains(own, "/home/ada") || strings.Contains(public, "/home/ada") {
			t.Errorf("the author reads %s, and others read %s", own, public)
		}
	}
}
