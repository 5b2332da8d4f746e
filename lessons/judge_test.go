package lessons

import (
	"context"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"reentry/sim/lab"
	"reentry/sim/verify"
	"reentry/tracer"
)

// withCase gives the sample's exercise more keys, and a case.
func withCase(t *testing.T, keys, inCase string) fstest.MapFS {
	files := fault{exerciseFile, "```exercise\n", "```exercise\n" + keys + "\n", ""}.apply(t)
	files[exerciseFile].Data = append(files[exerciseFile].Data, "\n```case\ntitle: Another.\n"+inCase+"\n```\n"...)
	return files
}

func TestWhatIsWrongWithACaseIsAProblem(t *testing.T) {
	for _, c := range []struct{ keys, inCase, want string }{
		{"keep: workflwo", "", `unknown declaration "workflwo": did you mean workflow`},
		{"result: fetch", "", "want STEP=JSON"},
		{"", "swap: n * 1", `a swap is "old code -> new code"`},
		{"", "swap: gone -> here", "does not have the code that this case swaps"},
		{"", "differs: runs", `differs is "figure :: what to say if it fails"`},
		{"", "do: deploy answer", `needs "first: FILE"`},
	} {
		_, err := load(withCase(t, c.keys, c.inCase), "", false)
		wantProblem(t, err, c.want)
	}
}

func TestAnAnswerThatPassesTheFirstRunIsProbed(t *testing.T) {
	const never = "\nexpect: runs = 9 :: Not nine."
	run := func(ctx context.Context, s Scenario) (*tracer.Trace, error) {
		if strings.Contains(s.Program.Source, "broken") {
			return nil, &lab.CompileError{}
		}
		return pretend(ctx, s)
	}
	search := func(_ context.Context, _ Scenario, counts func(verify.Finding) bool) (verify.Finding, *tracer.Trace, error) {
		f := verify.Finding{Code: tracer.CodeRepeatedEffect, Line: 2, Text: "Twice.", Trial: verify.Trial{Actions: []lab.Action{{}}}}
		if !counts(f) {
			return verify.Finding{}, nil, nil
		}
		return f, traceOf(), nil
	}
	for _, c := range []struct {
		keys, inCase string
		want         []string
	}{
		{"", "", nil},
		{"", never, []string{"Another.", "Not nine."}},
		{"", "when: runs = 1" + never, nil},
		{"", "swap: n * 1 -> n * 3" + never, nil},
		{"", "swap: async -> broken" + never, nil},
		{"", "differs: runs :: The same.", []string{"Another.", "The same."}},
		{"", "differs: text of warning :: The same.", nil},
		{"keep: workflow", never, []string{"workflow must not be changed. Restore it, and make your change in the code that uses it."}},
		{"verify: yes", "", []string{"verify found a run that goes wrong at line 2: run.", "Twice."}},
		{"verify: yes\ntolerate: repeated-effect", "", nil},
	} {
		e := mustLoad(t, withCase(t, c.keys, c.inCase)).Exercises()[0]
		first, err := e.Try(t.Context(), e.Solution, run)
		if err != nil || !first.Pending || first.Passes() {
			t.Fatalf("the first run gives %+v, %v", first, err)
		}
		v, err := e.Probe(t.Context(), first, e.Solution, run, search)
		if err != nil || !slices.Equal(v.Sentences(), c.want) || v.Passes() != (c.want == nil) {
			t.Errorf("%q, %q: got %q, %v", c.keys, c.inCase, v.Sentences(), err)
		}
	}
}
