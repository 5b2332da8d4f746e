package inngest_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"reentry/sim/lab"
	"reentry/sim/testkit/sdktest"
	"reentry/sim/testkit/sweep"
	"reentry/tracer"
)

func TestMain(m *testing.M) {
	lab.Serve(lab.Registry{})
	m.Run()
}

var order = json.RawMessage(`{"id":"A"}`)

func onEachVersion(t *testing.T, test func(t *testing.T, version string)) {
	for _, version := range sweep.Of([]string{"4"}, sdktest.Versions) {
		t.Run("v"+version, func(t *testing.T) {
			t.Parallel()
			test(t, version)
		})
	}
}

// project makes one of testdata's files and these, and returns a way to name each as a program.
func project(t testing.TB, version string, more map[string]string) func(file string) lab.Program {
	files := map[string]string{}
	for _, dir := range []string{"testdata/project", "testdata/v" + version[:1]} {
		err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				var text []byte
				text, err = os.ReadFile(filepath.Join(dir, name))
				files[name] = string(text)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	maps.Copy(files, more)
	dir := sdktest.Project(t, version, files)
	return func(file string) lab.Program {
		return lab.Program{File: file, Source: files[file], Path: filepath.Join(dir, file)}
	}
}

// run does the actions, of which those joined by " & " are done together, and checks that the trace is a valid one.
func run(t testing.TB, spec lab.Spec, actions ...string) *tracer.Trace {
	t.Helper()
	var parsed []lab.Action
	for _, text := range actions {
		var together lab.Action
		for i, part := range strings.Split(text, " & ") {
			action, err := lab.ParseAction(part)
			if err != nil {
				t.Fatal(err)
			}
			if i > 0 {
				action = together.And(action)
			}
			together = action
		}
		parsed = append(parsed, together)
	}
	trace, err := lab.Lab{}.Run(t.Context(), spec, parsed...)
	if err == nil {
		err = trace.Validate()
	}
	if err != nil {
		t.Fatal(err)
	}
	return trace
}

func eventsOf(trace *tracer.Trace, kind tracer.Kind) (found []tracer.Event) {
	for _, e := range trace.All() {
		if e.Kind == kind {
			found = append(found, e)
		}
	}
	return found
}

// story has a bar for each run, and a word for each thing that the server did.
func story(trace *tracer.Trace) string {
	var words []string
	for _, e := range trace.All() {
		switch e.Kind {
		case tracer.Enter:
			words = append(words, "|"+e.Function)
		case tracer.StepRun:
			words = append(words, e.Step)
		case tracer.Woke:
			words = append(words, e.Step+"="+string(e.State))
		case tracer.Clock:
			words = append(words, "+"+e.Value)
		case tracer.Note, tracer.Warning, tracer.Crash:
			words = append(words, "("+string(e.Code)+")")
		}
	}
	words = slices.DeleteFunc(words, func(word string) bool { return word == "(checkpoint)" })
	s := trace.Summary
	return fmt.Sprint(strings.Join(words, " "), " → ", s.Outcome, " ", string(s.Result), s.Cause)
}
