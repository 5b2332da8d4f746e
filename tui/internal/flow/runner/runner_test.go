package runner

import (
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"reentry/lessons"
	"reentry/sim/lab"
	"reentry/tracer"
)

func TestMocksAreSuggestedOnlyWhenSomethingOutsideIsMissing(t *testing.T) {
	for cause, want := range map[string]bool{
		"connect ECONNREFUSED 127.0.0.1:5432": true,
		"fetch failed":                        true,
		"Error: MAIL_KEY is missing":          true,
		"Error: Missing API key.":             true,
		"supabaseUrl is required.":            true,
		"Failed to parse URL from undefined/": true,

		"card declined":                                          false,
		"ReferenceError: API_KEY is not defined":                 false,
		"Cannot read properties of undefined (reading 'apiKey')": false,
		"duplicate key value":                                    false,
	} {
		trace := &tracer.Trace{Header: tracer.Header{Runtime: lab.Node}, Summary: tracer.Summary{Outcome: tracer.Failed, Cause: cause}}
		program := lab.Program{File: "jobs.ts"}
		if got := (Runner{InPlace: true}).NeedsMocks(program, trace, nil); got != want {
			t.Errorf("%q: got %v", cause, got)
		}
		if (Runner{InPlace: true, Mocked: true}).NeedsMocks(program, trace, nil) {
			t.Errorf("%q: suggested although it is mocked", cause)
		}
	}
}

func TestAScenarioWithAPackageIsVerifiedBesideItWithNoDeploy(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, fstest.MapFS{"node_modules/p/package.json": {Data: []byte(`{"version": "4.0.0"}`)}}); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	opts := Runner{}.VerifyOptions(lessons.Scenario{Program: lessons.Program{File: "w.js"}, Package: "p@4"})
	if opts.Old != nil || opts.Program.Path != filepath.Join(dir, "w.js") {
		t.Errorf("got %+v", opts)
	}
}
