package lab_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"reentry/sim/lab"
	"reentry/sim/testkit/testbin"
	"reentry/tracer"
)

// sharedHome lets the tests share builds. TestMain makes and removes it.
var sharedHome string

func TestMain(m *testing.M) {
	var err error
	if sharedHome, err = os.MkdirTemp("", "reentry-lab-test-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(sharedHome) //nolint:errcheck // a temporary folder
	testbin.ShareBuilds(sharedHome)
	m.Run()
}

var moduleDir, _ = filepath.Abs("../..")

func sharedLab() lab.Lab { return lab.Lab{Engine: os.DirFS(moduleDir), Home: sharedHome} }

func hostBinary(t *testing.T) string { return testbin.Host.Path(t) }

// workflowOf makes a file of a workflow's body, with the imports that it needs.
func workflowOf(body string) lab.Program {
	return fileOf("func Workflow(ctx *sim.Context) error {\n" + body + "\nreturn nil\n}\n")
}

// oneOf makes a workflow that runs the body that its input names, so that the bodies share one build.
func oneOf(bodies map[string]string) lab.Program {
	all := "name, _ := sim.Input[string](ctx)\n"
	for _, name := range slices.Sorted(maps.Keys(bodies)) {
		all += fmt.Sprintf("if name == %q {\n%s\n}\n", name, strings.ReplaceAll(bodies[name], "// here", "// "+name+"."))
	}
	return workflowOf(all)
}

// choosing returns the spec with the input that names a body of [oneOf].
func choosing(name string, spec lab.Spec) lab.Spec {
	spec.Input = fmt.Appendf(nil, "%q", name)
	return spec
}

var sharedBodies = map[string]string{}

// shared adds a body to the workflow that many tests run, and returns a function that makes a spec run it.
// Call it only to initialize a package variable.
func shared(body string) func(lab.Spec) lab.Spec {
	name := fmt.Sprint(len(sharedBodies))
	sharedBodies[name] = body
	return func(spec lab.Spec) lab.Spec {
		spec.Program = oneOf(sharedBodies)
		return choosing(name, spec)
	}
}

func fileOf(declarations string) lab.Program {
	source := "package w\n"
	for _, path := range []string{"bufio", "errors", "fmt", "log", "os", "os/exec", "strings", "sync", "time", "reentry/sim"} {
		if strings.Contains(declarations, filepath.Base(path)+".") {
			source += fmt.Sprintf("import %q\n", path)
		}
	}
	return lab.Program{File: "w.go", Source: source + declarations}
}

// markedLine returns the line that has the comment "// here".
func markedLine(p lab.Program) int { return lineOf(p, "// here") }

// lineOf returns the line that has the text, or 0.
func lineOf(p lab.Program, text string) int {
	before, _, found := strings.Cut(p.Source, text)
	if !found {
		return 0
	}
	return strings.Count(before, "\n") + 1
}

// runValid does the actions, and checks that the trace is a valid one.
func runValid(t *testing.T, spec lab.Spec, actions ...string) *tracer.Trace {
	t.Helper()
	l := sharedLab()
	if spec.Limits.Memory != 0 || spec.Program.Builtin != "" { // these need a real process
		l.Self = hostBinary(t)
	} else {
		l.Executor = lab.InProcess{}
	}
	var parsed []lab.Action
	for _, text := range actions {
		parsed = append(parsed, actionOf(t, text))
	}
	trace, err := l.Run(t.Context(), spec, parsed...)
	if err == nil {
		err = trace.Validate()
	}
	if err != nil {
		t.Fatal(err)
	}
	return trace
}

func actionOf(t *testing.T, text string) lab.Action {
	t.Helper()
	action, err := lab.ParseAction(text)
	if err != nil {
		t.Fatal(err)
	}
	return action
}

func eventsOf(trace *tracer.Trace, kinds ...tracer.Kind) (found []tracer.Event) {
	for _, e := range trace.All() {
		if slices.Contains(kinds, e.Kind) {
			found = append(found, e)
		}
	}
	return found
}

// story lists events by kind and step, and prints by their text.
func story(trace *tracer.Trace, kinds ...tracer.Kind) string {
	var words []string
	for _, e := range eventsOf(trace, kinds...) {
		if e.Kind == tracer.Print {
			words = append(words, fmt.Sprintf("%q", e.Text))
		} else {
			words = append(words, strings.TrimSuffix(fmt.Sprintf("%s:%s", e.Kind, e.Step), ":"))
		}
	}
	return strings.Join(words, " ")
}
