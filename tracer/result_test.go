package tracer_test

import (
	"bytes"
	"strings"
	"testing"

	"reentry/tracer"
)

func TestAResultOfAnyDepthSurvivesTheFile(t *testing.T) {
	for _, depth := range []int{1, 9_999, 10_000, 12_000} {
		want := tracer.Summary{Outcome: tracer.Completed, Result: tracer.JSON(strings.Repeat("[", depth) + strings.Repeat("]", depth))}
		var file bytes.Buffer
		if err := (&tracer.Trace{Summary: want}).Write(&file); err != nil {
			t.Fatal(err)
		}
		if got, err := tracer.Read(&file); err != nil || got.Summary != want {
			t.Errorf("at depth %d the summary is lost: %v", depth, err)
		}
	}
}
