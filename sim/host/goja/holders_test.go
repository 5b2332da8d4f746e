package goja_test

import (
	"slices"
	"strings"
	"testing"

	"reentry/sim"
	"reentry/sim/host/goja"
	"reentry/sim/js"
	"reentry/tracer"
)

func TestWhoHoldsWhom(t *testing.T) {
	const hung = `promise "a"`
	for name, test := range map[string]struct{ top, keeps, want string }{
		"nobody":    {"", "", ""},
		"a set":     {"const pending = new Set();", "pending.add(p)", "pending › Set › " + hung},
		"a map":     {"const byID = new Map();", "byID.set(Math.random(), p)", "byID › Map › " + hung},
		"a let":     {"let first;", "first ??= p", "first › " + hung},
		"a global":  {"", "globalThis.first ??= p", "globalThis.first › " + hung},
		"a field":   {"const app = { jobs: { open: [] } };", "app.jobs.open.push(p)", "app › .jobs › .open › Array › " + hung},
		"a class":   {"class Pool { all = new Set() } const pool = new Pool();", "pool.all.add(p)", "pool › Pool › .all › Set › " + hung},
		"a closure": {"const keep = (() => { const all = []; return (p) => all.push(p); })();", "keep(p)", "keep › closure › Array › " + hung},
		"a timer":   {"", "setTimeout(() => p, 60000)", "setTimeout 60000 ms on line 3 › closure › " + hung},
		"a handler": {"", "process.on('exit', () => p)", "closure › " + hung},
	} {
		paths := heldIn(t, test.top+"\nasync function workflow(step) {\nconst p = step.run('a', () => 1); "+test.keeps+"; await p }")
		if test.want == "" && len(paths) > 0 || test.want != "" && (len(paths) == 0 || !strings.HasSuffix(paths[0], test.want)) {
			t.Errorf("%s: got %q, want %q", name, paths, test.want)
		}
	}
}

func TestAPromiseThatHangsHoldsItsRun(t *testing.T) {
	got := heldIn(t, `const pending = new Set();
		async function track(p) { pending.add(p); await p; pending.delete(p); }
		async function workflow(step) {
			const a = step.run("a", () => 1);
			await track(a);
			await track(step.run("b", () => a));
		}`)
	want := []string{
		`pending › Set › promise "a"`,
		`pending › Set › promise "b" › suspended function › promise "a"`,
		`pending › Set › promise "b"`,
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// heldIn returns the path to each promise that is not finalized.
func heldIn(t *testing.T, source string) (paths []string) {
	t.Helper()
	var trace tracer.Trace
	recorder := tracer.NewRecorder(trace.Append)
	_, err := goja.Run(js.Options{Source: source, Options: sim.Options{Recorder: recorder}, Holders: true})
	if recorder.Close(); err != nil || trace.Validate() != nil {
		t.Fatal(err, trace.Validate())
	}
	for _, e := range trace.All() {
		if e.Kind == tracer.Held {
			paths = append(paths, strings.Join(e.Path(), " › "))
		}
	}
	if s := trace.Summary; len(paths) != s.Promises-s.Finalized {
		t.Errorf("%q are held, after %+v", paths, s)
	}
	return paths
}
