package lab_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"reentry/sim/lab"
	"reentry/sim/testkit/sweep"
	"reentry/tracer"
)

func TestAFileThatCannotBeRunSaysWhy(t *testing.T) {
	t.Parallel()
	for source, want := range map[string]string{
		"func workflow() {}":      "w.go:2:6: there is no Workflow to run: rename workflow",
		"func main() {}":          "rename main to Main",
		"func Workflow(n int) {}": "w.go:2:6: Workflow has the wrong signature",
		"func Main[T any]() {}":   "w.go:2:6: Main has the wrong signature",
		"import \"reentry/sim/memo\"\nfunc Main(memo.Key) {}": "w.go:3:6: Main has the wrong signature",
	} {
		if _, err := sharedLab().Open(t.Context(), lab.Spec{Program: fileOf(source)}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s gave %v", source, err)
		}
	}
}

func TestASessionSurvivesTheLossOfItsBuild(t *testing.T) {
	sweep.Only(t) // a home of its own compiles the engine again
	t.Parallel()
	l := sharedLab()
	l.Home = t.TempDir()
	session, err := l.Open(t.Context(), order(lab.Spec{}))
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close() //nolint:errcheck // it has no file to close
	if err := os.RemoveAll(filepath.Join(l.Home, "build")); err != nil {
		t.Fatal(err)
	}
	if err := session.Do(t.Context(), lab.Action{}); err != nil || session.Trace().Summary.Outcome != tracer.Completed {
		t.Errorf("got %v and %+v", err, session.Trace().Summary)
	}
}

func TestASealedProgramNeverGetsAnUnguardedBuild(t *testing.T) {
	sweep.Only(t) // it links net/http
	t.Parallel()
	spec := lab.Spec{Program: fileOf("import \"net/http\"\nvar _ = new(http.Transport).CancelRequest // which the guard lacks\nfunc Main() {}")}
	if _, err := sharedLab().Run(t.Context(), spec); err != nil {
		t.Fatal(err)
	}
	spec.Simulation = &lab.Simulation{}
	if _, err := sharedLab().Run(t.Context(), spec); !strings.Contains(fmt.Sprint(err), "verify cannot block") {
		t.Errorf("got %v", err)
	}
}
