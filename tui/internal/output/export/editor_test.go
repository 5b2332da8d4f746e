package export_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"reentry/lessons"
	"reentry/lessons/progress"
	"reentry/lessons/workspace"
	"reentry/sim/testkit/sweep"
	"reentry/sim/testkit/testbin"
	"reentry/tui/internal/flow/playground"
	"reentry/tui/internal/flow/practice"
	"reentry/tui/internal/flow/runner"
	"reentry/tui/internal/flow/walk"
	"reentry/tui/internal/output/browser/wasm"
	"reentry/tui/internal/output/export"
	"reentry/tui/internal/testkit/browsertest"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func inJavaScript(t testing.TB) *lessons.Course {
	c, err := lessons.Load("", lessons.JavaScript)
	check(t, err)
	return c
}

var engine = sync.OnceValues(func() ([]byte, error) {
	wasm.Source = os.DirFS(testbin.Root())
	cache, _ := os.UserCacheDir() // without it, the engine is kept in the current folder
	return wasm.Script(context.Background(), filepath.Join(cache, "reentry-test"), os.Stderr)
})

// editorsFolder writes a course's pages and the engine, and returns the folder.
func editorsFolder(t testing.TB, c *lessons.Course) string {
	t.Helper()
	script, err := engine()
	check(t, err)
	files, err := export.Editors(c, c.Exercises(), script)
	check(t, err)
	dir := t.TempDir()
	for _, f := range files {
		check(t, os.WriteFile(filepath.Join(dir, f.Name), f.Data, 0o666))
	}
	return dir
}

// hostEditors serves a course's pages from a new origin, which has nothing in its storage.
func hostEditors(t testing.TB, c *lessons.Course) string {
	server := httptest.NewServer(http.FileServer(http.Dir(editorsFolder(t, c))))
	t.Cleanup(server.Close)
	return server.URL + "/"
}

type editor struct{ *browsertest.Tab }

const idle = `document.getElementById("report")?.ariaBusy === "false"`

func openEditor(t testing.TB, address string) editor {
	t.Helper()
	p := editor{browsertest.Open(t, browsertest.Desktop, address)}
	p.Await(idle)
	return p
}

func (p editor) set(id, value string) {
	quoted, _ := json.Marshal(value)
	p.Text(fmt.Sprintf(`Object.assign(document.getElementById(%q), {value: %s}).dispatchEvent(new Event("input"))`, id, quoted))
}

func (p editor) code() string { return p.Text(`document.getElementById("code").value`) }

func (p editor) press(button string) {
	p.Text(fmt.Sprintf(`document.getElementById(%q).click()`, button))
}

// submit returns the report, with a line for each finding.
func (p editor) submit(button, source string) string {
	p.set("code", source)
	p.press(button)
	p.Await(idle)
	return p.Text(`[...document.querySelectorAll("#report li")].map((item) => item.textContent).join("\n")`)
}

// inTerminal runs a file as the playground screen does, in child processes.
func inTerminal(t testing.TB, s *playground.Session, file, source string) {
	runs := walk.NewRuns(runner.Runner{})
	s.Load(file, source)
	for job := s.Run(runs); job != nil; job = s.Settle() {
		s.Record(job(t.Context()))
	}
	check(t, runs.Close())
}

func contains(t *testing.T, got string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(got, want) {
			t.Errorf("%q is not in:\n%s", want, got)
		}
	}
}

// varying matches a random number, a time, or the time limit, which a browser has longer and reports with no line.
var varying = regexp.MustCompile(`[\d.]{6,}|time limit of .*`)

func TestEveryAnswerGetsTheTerminalsVerdict(t *testing.T) {
	sweep.Only(t) // it builds the engine
	c := inJavaScript(t)
	dir := editorsFolder(t, c)
	desk := practice.Desk{Workspace: workspace.In(t.TempDir(), c), Progress: progress.Open("", c)}
	for _, e := range c.Exercises() {
		t.Run(e.ID, func(t *testing.T) {
			if export.EditorFile(e) == "" {
				t.Fatal("it has no page")
			}
			e := e.In(lessons.JavaScript)
			p := openEditor(t, "file://"+filepath.Join(dir, export.EditorFile(e)))
			for _, answer := range slices.Concat([]lessons.Program{e.Starter}, e.Wrong, []lessons.Program{e.Solution}) {
				s := playground.Exercise(desk, e)
				inTerminal(t, s, e.Starter.File, answer.Source)
				var want []string
				for _, f := range s.Report(answer.Source) {
					want = append(want, strings.TrimPrefix(f.Lead()+": "+f.Text, ": "))
				}
				got := p.submit("run", answer.Source)
				if passes := p.Text(`!document.getElementById("passed").hidden`) == "true"; passes != s.Passes() || passes != (answer == e.Solution) {
					t.Errorf("%s passes: %t in the browser, and %t in the terminal", answer.InCourse, passes, s.Passes())
				}
				if want := strings.Join(want, "\n"); varying.ReplaceAllString(got, "") != varying.ReplaceAllString(want, "") {
					t.Errorf("%s in the browser:\n%s\nand in the terminal:\n%s", answer.InCourse, got, want)
				}
			}
		})
	}
}

const twoSteps = `export async function workflow(step) {
  await step.run("price", () => 40);
  await step.run("charge", () => console.log("<b>charging</b>"));
}`

func TestThePlayground(t *testing.T) {
	sweep.Only(t) // it builds the engine
	p := openEditor(t, hostEditors(t, inJavaScript(t))+export.PlaygroundFile)
	panes := func() string { return p.Text(`document.getElementById("panes").textContent`) }

	p.set("actions", "crash between charge; run")
	contains(t, p.submit("run", twoSteps), `killed between the effect of step "charge" and its save`, "Outcome: completed")
	if n := strings.Count(panes(), "<b>charging</b>"); n != 2 {
		t.Errorf("the step printed %d times, want 2:\n%s", n, panes())
	}
	p.set("scrubber", "0")
	p.Await(`document.getElementById("position").textContent.startsWith("event 1/")`)
	if strings.Contains(panes(), "charging") {
		t.Errorf("the first event shows later output:\n%s", panes())
	}

	p.set("actions", "")
	p.set("code", "async function workflow() { for (;;) {} }")
	p.press("run")
	p.Click("#stop")
	p.Await(idle)
	contains(t, p.submit("run", "import x from 'y';"), "line 1", "need the installed reentry program")
	contains(t, p.submit("run", "const f = () => f();\nasync function workflow() { f(); }"), "stack")
	const deep = "async function workflow() { let a = []; for (let i = 0; i < 1e5; i++) a = [a]; JSON.stringify(a); }"
	contains(t, p.submit("run", deep), "The engine stopped", "call stack")
	contains(t, p.submit("verify", "async function workflow(step) {\n  await step.run(`id ${Math.random()}`, () => 1);\n}"), "Line 2", "1 finding")
	contains(t, p.submit("verify", twoSteps), "No findings")
	if sweep.ForRelease(false, true) {
		contains(t, p.submit("run", "async function workflow() { for (;;) {} }"), "time limit")
	}
}

func TestTheLearnersWorkIsKept(t *testing.T) {
	sweep.Only(t) // it builds the engine
	c := inJavaScript(t)
	first, err := c.Exercise("build/1-memo")
	check(t, err)
	second, err := c.Exercise("build/2-loop")
	check(t, err)
	site := hostEditors(t, c)
	p, other := openEditor(t, site+export.EditorFile(first)), openEditor(t, site+export.EditorFile(first))
	p.Text(`addEventListener("message", ({ data }) => { globalThis.told = JSON.stringify(data); })`)
	p.submit("run", first.In(lessons.JavaScript).Starter.Source)
	p.Await(`/"status":"working","failure":".+"/.test(globalThis.told)`)
	mine := first.In(lessons.JavaScript).Solution.Source + "// mine\n"
	contains(t, p.submit("run", mine), "Passed")
	p.Await(`globalThis.told === '{"type":"reentry-status","status":"done","failure":""}'`)
	other.Await(`document.getElementById("code").value.endsWith("// mine\n")`)

	// The key is a stored format, and has nothing in it that a new export could change.
	contains(t, p.Text(`localStorage.getItem("reentry/editor/1//build/1-memo/code")`), mine)
	p.press("hint")
	p.press("reset")
	p.Do(chromedp.Reload())
	p.Await(idle + ` && document.querySelectorAll(".hint:not([hidden])").length === 1`)
	if p.code() == mine {
		t.Error("starting over left the code")
	}
	p.press("undo")
	contains(t, p.code(), mine)
	contains(t, openEditor(t, site+export.EditorFile(second)).code(), mine)
}

// BenchmarkRun compares the time from Run to the trace with the terminal's time from a save to the trace.
func BenchmarkRun(b *testing.B) {
	p := openEditor(b, hostEditors(b, inJavaScript(b))+export.PlaygroundFile)
	source := p.code()
	var inBrowser, native time.Duration
	for b.Loop() {
		time.Sleep(time.Second) // as a learner edits, and the next Worker starts
		began := time.Now()
		inTerminal(b, playground.New(runner.Runner{}), "workflow.js", source)
		native += time.Since(began)
		p.Text(`(() => {
			const report = document.getElementById("report"), began = performance.now();
			document.getElementById("run").click();
			new MutationObserver((_, self) => { globalThis.took = performance.now() - began; self.disconnect(); }).observe(report, { childList: true });
		})()`)
		p.Await(idle)
		took, err := time.ParseDuration(p.Text("took") + "ms")
		check(b, err)
		inBrowser += took
	}
	b.ReportMetric(float64(inBrowser.Milliseconds())/float64(b.N), "ms/browser-run")
	b.ReportMetric(float64(inBrowser)/float64(native), "×terminal")
}
