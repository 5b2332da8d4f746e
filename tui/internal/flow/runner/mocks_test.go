package runner

import (
	"testing"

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
