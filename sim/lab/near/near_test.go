package near

import (
	"reflect"
	"testing"
)

func TestNearest(t *testing.T) {
	known := []string{"panic", "park", "parallel", "gc", "gc/js", "replay"}
	for name, want := range map[string][]string{
		"pnaic": {"panic"}, "REPLY": {"replay"}, "par": {"park", "parallel"}, "js": {"gc/js"}, "ripla": {"replay"}, "zebra": {},
	} {
		if got := Names(name, known); !reflect.DeepEqual(got, want) {
			t.Errorf("Names(%q) = %q, want %q", name, got, want)
		}
	}
}
