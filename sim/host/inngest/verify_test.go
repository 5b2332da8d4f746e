package inngest_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"reentry/sim/lab"
	"reentry/sim/testkit/sweep"
	"reentry/sim/verify"
)

// verified returns verified.ts, with a mock for its payments.
func verified(t testing.TB, version string) lab.Program {
	mock := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	t.Cleanup(mock.Close)
	program := project(t, version, nil)("verified.ts")
	program.Source = strings.Replace(program.Source, "http://127.0.0.1:PORT", mock.URL, 1)
	return program
}

func findings(t *testing.T, opts verify.Options) (codes []string) {
	t.Helper()
	opts.Inputs, opts.Budget = []json.RawMessage{order}, time.Hour // so that every schedule is tried
	opts.SinglesOnly = true                                        // combinations are tested in package verify
	report, err := verify.Run(t.Context(), opts)
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range report.Findings {
		t.Log(opts.Function, f.Text, f.Trial.Actions)
		codes = append(codes, string(f.Code))
	}
	return codes
}

func TestVerifyFindsMistakes(t *testing.T) {
	sweep.Only(t)
	for _, c := range []struct{ version, function, want string }{
		{"4", "unkeyed", "repeated-effect"},
		{"4", "keyed", ""},
		{"3", "outer", "replay-differs"},
	} {
		if got := findings(t, verify.Options{Program: verified(t, c.version), Function: c.function}); strings.Join(got, " ") != c.want {
			t.Errorf("%s: found %q, want %q", c.function, got, c.want)
		}
	}
}

func TestVerifyGivesNoFalseAlarm(t *testing.T) {
	sweep.Only(t)
	onEachVersion(t, func(t *testing.T, version string) {
		for _, function := range []string{"busy", "sealed", "flaky"} {
			if got := findings(t, verify.Options{Program: verified(t, version), Function: function}); got != nil {
				t.Errorf("%s: found %q", function, got)
			}
		}
	})
}

func TestVerifyFindsARenamedStep(t *testing.T) {
	sweep.Only(t)
	old := verified(t, "4")
	renamed := old
	renamed.Source = strings.ReplaceAll(old.Source, `"charge"`, `"pay"`)
	if got := findings(t, verify.Options{Program: renamed, Old: &old, Function: "keyed"}); !slices.Equal(got, []string{"orphaned-step"}) {
		t.Errorf("found %q", got)
	}
}
