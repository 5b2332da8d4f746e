package export_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"reentry/lessons"
	"reentry/lessons/compiled"
	"reentry/sim"
	"reentry/sim/host/goja"
	"reentry/sim/js"
	"reentry/sim/lab"
	"reentry/sim/testkit/sweep"
	"reentry/sim/testkit/testbin"
	"reentry/tracer"
	"reentry/tui/internal/flow/runner"
	"reentry/tui/internal/output/export"
	"reentry/tui/internal/testkit/browsertest"
	"reentry/tui/internal/testkit/tracetest"
)

func TestMain(m *testing.M) {
	lab.Serve(compiled.Registry)
	defer browsertest.Close()
	m.Run()
}

// checks holds each format's file to the rules of that format.
var checks = map[string]func(*testing.T, string){
	"html":     checkPage,
	"cast":     func(t *testing.T, file string) { playCast(t, file) },
	"md":       func(t *testing.T, file string) { readHandout(t, file) },
	"perfetto": func(t *testing.T, file string) { readPerfetto(t, file) },
}

func render(t *testing.T, m *export.Material, format string) string {
	t.Helper()
	i := slices.IndexFunc(export.Formats, func(f export.Format) bool { return f.Name == format })
	file, err := export.Formats[i].Render(m)
	if err != nil {
		t.Fatalf("%s: %v", format, err)
	}
	return string(file)
}

func checkAll(t *testing.T, m *export.Material) (largest int) {
	t.Helper()
	for _, format := range export.Formats {
		file := render(t, m, format.Name)
		checks[format.Name](t, file)
		largest = max(largest, len(file))
	}
	return largest
}

const hostileLesson = "```lesson\ntitle: A <b id=x>title</b>\n```\n```scenario\nfile: workflow.js\n```\n" +
	"```predict\npanes: code\n[ ] Once :: runs = 1\n[x] Twice :: runs = 2\n```\nHow often is it entered?\n" +
	"```reveal\npanes: runs, output, memo\n```\nIt printed {{text of print}} in {{step of memo_save}}.\n\n" +
	"<script>document.title = 'owned'</script>\n\n![picture](https://example.invalid/x.png)\n" +
	"```beat\ntitle: The last beat\nat: first memo_save\n```\nThe end.\n"

// hostile returns a pack of one lesson, whose step's ID, result and output are [tracetest.Hostile].
func hostile(t *testing.T) *lessons.Course {
	quoted := strings.ReplaceAll(fmt.Sprintf("%q", tracetest.Hostile), `\a`, `\x07`)
	return pack(t, map[string]string{
		"pack.md":       "```pack\nversion: 1\nname: test\ntitle: Test <b id=x>\n```\nAbout <b id=x>\n\n```part\ntitle: One <b id=x>\nlessons: a\n```\n",
		"a/lesson.md":   hostileLesson,
		"a/workflow.js": "const s = " + quoted + ";\nasync function workflow(step) {\n  console.log(await step.run(s, () => s));\n}\n",
	})
}

func pack(t *testing.T, files map[string]string) *lessons.Course {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	course, err := lessons.Load(dir, "")
	if err != nil {
		t.Fatal(err)
	}
	return course
}

func runJavaScript(_ context.Context, s lessons.Scenario) (*tracer.Trace, error) {
	trace := &tracer.Trace{Header: tracer.Header{Language: "js", Interrupt: "park", File: s.Program.File, Source: s.Program.Source}}
	recorder := tracer.NewRecorder(trace.Append)
	outcome, err := goja.Run(js.Options{File: s.Program.File, Source: s.Program.Source, Options: sim.Options{Recorder: recorder}})
	recorder.Close()
	trace.Summary.Outcome = outcome
	return trace, err
}

func firstLesson(t *testing.T, c *lessons.Course, run lessons.Runner) (*export.Material, error) {
	return export.Maker{Course: c, Run: run}.Lesson(t.Context(), c.Lessons[0])
}

var runs sync.Map // of func() (*tracer.Trace, error), by Scenario.Key

// builtin returns the course, and a runner that makes each run once for all tests.
func builtin(t *testing.T) (*lessons.Course, lessons.Runner) {
	t.Helper()
	course, err := lessons.Load("", "")
	if err != nil {
		t.Fatal(err)
	}
	r := runner.Runner{Lab: lab.Lab{Engine: os.DirFS(testbin.Root())}}
	return course, func(_ context.Context, s lessons.Scenario) (*tracer.Trace, error) {
		once, _ := runs.LoadOrStore(s.Key(), sync.OnceValues(func() (*tracer.Trace, error) { return r.Run(context.Background(), s) }))
		return once.(func() (*tracer.Trace, error))()
	}
}

func hostileMaterial(t *testing.T) *export.Material {
	m, err := firstLesson(t, hostile(t), runJavaScript)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestRecordedTracesKeepEachFormatsRules(t *testing.T) {
	for _, name := range tracetest.Names() {
		t.Run(name, func(t *testing.T) { checkAll(t, export.OfTrace(tracetest.Recorded(t, name))) })
	}
}

func TestEveryLessonKeepsEachFormatsRules(t *testing.T) {
	course, run := builtin(t)
	for _, lesson := range sweep.OneIn(16, course.Lessons) {
		t.Run(lesson.ID, func(t *testing.T) {
			t.Parallel()
			m, err := export.Maker{Course: course, Run: run}.Lesson(t.Context(), lesson)
			if err != nil {
				t.Fatal(err)
			}
			checkAll(t, m)
		})
	}
}

func TestDamagedTracesKeepEachFormatsRules(t *testing.T) {
	checkAll(t, export.OfTrace(&tracer.Trace{}))
	for seed := range sweep.Of(3, 12) {
		checkAll(t, export.OfTrace(tracetest.Arbitrary().Example(seed)))
	}
	for seed := range sweep.Of(20, 100) {
		m := export.OfTrace(tracetest.Arbitrary().Example(seed))
		readPerfetto(t, render(t, m, "perfetto"))
		readHandout(t, render(t, m, "md"))
	}
}

func TestAHugeTraceStaysBounded(t *testing.T) {
	sweep.Only(t)
	trace := tracetest.Loop(t, 300)
	for i := range 200_000 {
		trace.Append(tracer.Event{Kind: tracer.Print, Run: 300, Text: fmt.Sprint("line ", i)})
	}
	if largest := checkAll(t, export.OfTrace(trace)); largest > 24<<20 {
		t.Errorf("%d events made a file of %d bytes", trace.Len(), largest)
	}
}

func TestALessonThatIsNotTrueIsRefused(t *testing.T) {
	nothing := func(context.Context, lessons.Scenario) (*tracer.Trace, error) { return &tracer.Trace{}, nil }
	if _, err := firstLesson(t, hostile(t), nothing); err == nil || !strings.Contains(err.Error(), "not true of its run") {
		t.Errorf("got %v", err)
	}
	broken := func(context.Context, lessons.Scenario) (*tracer.Trace, error) { return nil, os.ErrClosed }
	if _, err := firstLesson(t, hostile(t), broken); !errors.Is(err, os.ErrClosed) {
		t.Errorf("got %v", err)
	}
}
