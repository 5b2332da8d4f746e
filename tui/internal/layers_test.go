package internal_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// dependencies lists every package that the matching ones import, directly or not.
func dependencies(t *testing.T, pattern string) []string {
	t.Helper()
	out, err := exec.Command("go", "list", "-deps", pattern).Output()
	if err != nil || len(out) == 0 {
		t.Fatalf("go list %s: %v", pattern, err)
	}
	return strings.Fields(string(out))
}

func under(pkg string, roots ...string) bool {
	return slices.ContainsFunc(roots, func(root string) bool { return strings.HasPrefix(pkg+"/", root+"/") })
}

func TestTheViewImportsNoEngine(t *testing.T) {
	for _, pkg := range dependencies(t, "./view/...") {
		if under(pkg, "reentry") && !under(pkg, "reentry/tui/internal/view", "reentry/tracer", "reentry/assets") {
			t.Errorf("the view depends on %s; it may use only tracer and assets", pkg)
		}
	}
}

func TestTheFlowImportsNoInterface(t *testing.T) {
	for _, pkg := range dependencies(t, "./flow/...") {
		if under(pkg, "reentry/tui/internal/screen", "reentry/tui/internal/output", "charm.land/bubbletea") {
			t.Errorf("the flow depends on %s; it must work with any interface", pkg)
		}
	}
}
