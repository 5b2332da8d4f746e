package inngest_test

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"reentry/sim/lab"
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
	opts.Input = order
	report, err := verify.Run(t.Context(), opts)
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range report.Findings {
		t.Log(opts.Function, f.Text, f.Trial.Actions)
		codes = append(codes, f.Code)
	}
	return codes
}

func TestVerify(t *testing.T) {
	for _, c := range []struct {
		version, function string
		want              []string
	}{
		{"4", "unkeyed", []string{"repeated-effect"}},
		{"4", "keyed", nil},
		{"3", "outer", []string{"replay-differs"}},
		{"3", "busy", nil},
		{"4", "busy", nil},
		{"4", "sealed", nil},
		{"3", "flaky", nil},
	} {
		t.Run(c.function+c.version, func(t *testing.T) {
			if got := findings(t, verify.Options{Program: verified(t, c.version), Function: c.function}); !slices.Equal(got, c.want) {
				t.Errorf("found %q, want %q", got, c.want)
			}
		})
	}
}

func TestVerifyFindsARenamedStep(t *testing.T) {
	old := verified(t, "4")
	renamed := old
	renamed.Source = strings.ReplaceAll(old.Source, `"charge"`, `"pay"`)
	if got := findings(t, verify.Options{Program: renamed, Old: &old, Function: "keyed"}); !slices.Equal(got, []string{"orphaned-step"}) {
		t.Errorf("found %q", got)
	}
}
