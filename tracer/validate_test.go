package tracer_test

import (
	"strings"
	"testing"

	"reentry/tracer"
)

func TestValidateFindsEachBrokenRule(t *testing.T) {
	for kinds, want := range map[string]string{
		"enter enter":                            "numbered in order",
		"print":                                  "has not begun",
		"enter memo_miss memo_miss":              "asks for a key once",
		"enter memo_hit":                         "hits if it was saved",
		"enter memo_save memo_miss":              "hits if it was saved",
		"enter step_run":                         "only after a miss",
		"enter memo_miss memo_save step_run":     "never once saved",
		"enter memo_load memo_save":              "saved once",
		"enter memo_miss finalized":              "after it was made and collected",
		"enter memo_miss gc finalized finalized": "finalized once",
	} {
		var trace tracer.Trace
		for kind := range strings.FieldsSeq(kinds) {
			trace.Append(tracer.Event{Kind: tracer.Kind(kind), Step: "a"})
		}
		if err := trace.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", kinds, err, want)
		}
	}

	trace := read(t, strings.Replace(sample(t), `"finalized":3`, `"finalized":5`, 1))
	if err := trace.Validate(); err == nil || !strings.Contains(err.Error(), "the summary says") {
		t.Errorf("a false summary gave %v", err)
	}
}

func TestCloneIsLeftAlone(t *testing.T) {
	var trace tracer.Trace
	for range 3 {
		trace.Append(tracer.Event{Kind: tracer.Print, Step: "a", Text: "shared"})
	}
	clone := trace.Clone()
	ours, theirs := tracer.Event{Kind: tracer.Print, Step: "b", Text: "ours"}, tracer.Event{Kind: tracer.Warning, Step: "c", Text: "theirs"}
	trace.Append(ours)
	clone.Append(theirs)
	if trace.At(3) != ours || clone.At(3) != theirs {
		t.Errorf("got %+v and %+v", trace.At(3), clone.At(3))
	}
}
