package node_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"reentry/sim/lab"
	"reentry/sim/testkit/testbin"
	"reentry/tracer"
)

// testLab's children are not this test binary, which is slow to start with the race detector.
var testLab lab.Lab

func TestMain(m *testing.M) {
	var err error
	if testLab.Self, err = testbin.Host(); err != nil {
		panic(err)
	}
	m.Run()
}

// inNode writes files, given as names and texts in turn, and returns a spec that runs the first in Node.
func inNode(t testing.TB, files ...string) lab.Spec {
	t.Helper()
	if _, err := exec.LookPath("node"); err != nil {
		t.Skip("there is no node on the PATH")
	}
	dir := t.TempDir()
	for file := range slices.Chunk(files, 2) {
		path := filepath.Join(dir, file[0])
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(file[1]), 0o700)); err != nil {
			t.Fatal(err)
		}
	}
	program, err := lab.ReadProgram(filepath.Join(dir, files[0]))
	if err != nil {
		t.Fatal(err)
	}
	return lab.Spec{Program: program, Runtime: lab.Node, Dir: dir}
}

func actionsOf(t testing.TB, written ...string) (actions []lab.Action) {
	t.Helper()
	for _, text := range written {
		action, err := lab.ParseAction(text)
		if err != nil {
			t.Fatal(err)
		}
		actions = append(actions, action)
	}
	return actions
}

func traceOf(t testing.TB, spec lab.Spec, actions ...string) *tracer.Trace {
	t.Helper()
	trace, err := testLab.Run(t.Context(), spec, actionsOf(t, actions...)...)
	if err == nil {
		err = trace.Validate()
	}
	if err != nil {
		t.Fatal(err)
	}
	return trace
}

// told describes each event of the given kinds.
func told(trace *tracer.Trace, describe func(tracer.Event) string, kinds ...tracer.Kind) string {
	var all []string
	for _, e := range trace.All() {
		if slices.Contains(kinds, e.Kind) {
			all = append(all, describe(e))
		}
	}
	return strings.Join(all, "\n")
}

func textAt(e tracer.Event) string { return fmt.Sprintf("%s:%d %s", e.File, e.Line, e.Text) }

func same[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got:\n%v\nwant:\n%v", got, want)
	}
}
