package verify

import (
	"strings"
	"testing"
)

func TestAMissedStepIsMentionedOnlyWithoutFindings(t *testing.T) {
	for findings, want := range []bool{true, false} {
		r := Report{Findings: make([]Finding, findings), Coverage: Coverage{missed: []string{"pay"}}}
		if strings.Contains(r.Summary(), `Step "pay"`) != want || r.Coverage.Complete() {
			t.Errorf("with %d findings: %s", findings, r.Summary())
		}
	}
}
