package tui

import (
	"strings"
	"testing"

	"reentry/sim/testkit/sweep"
)

// learnInMotion opens a lesson with motion on, and waits until nothing moves.
func learnInMotion(t *testing.T, id string) *sitting {
	s := newSitting(t, sample(), t.TempDir())
	s.app.Look.Motion = true
	s.open(id).Settle()
	return s
}

func TestAMotionEndsOnTheBeatAndStopsTicking(t *testing.T) {
	t.Parallel()
	want := learn(t, sample(), "catch").Do("space", "2")
	s := learnInMotion(t, "catch")
	s.Do("space")
	s.Press("2")
	if !strings.Contains(s.Screen(), "You were right") || s.Screen() == want {
		t.Fatalf("want the text at once, above an earlier event:\n%s", s.Screen())
	}
	if got := s.Settle(); got != want {
		t.Fatalf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestAKeyEndsAMotionAndThenActs(t *testing.T) {
	t.Parallel()
	for _, key := range sweep.OneIn(2, []string{"left", "backspace", "?", "F"}) {
		still, moving := learn(t, sample(), "catch"), learnInMotion(t, "catch")
		still.Press("space", "2", key)
		moving.Press("space", "2", key)
		if got, want := moving.Screen(), still.Screen(); got != want {
			t.Errorf("after %s, got:\n%s\nwant:\n%s", key, got, want)
		}
	}
}
