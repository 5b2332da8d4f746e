package goja_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"reentry/sim"
	"reentry/sim/host/goja"
	"reentry/sim/js"
	"reentry/tracer"
)

// One program has all the cases, since most of the time goes to dumping the heap.
func TestWhoHoldsWhom(t *testing.T) {
	cases := []struct{ id, top, keeps, want string }{
		{"nobody", "", "", ""},
		{"set", "const pending = new Set();", "pending.add(p)", "pending › Set"},
		{"map", "const byID = new Map();", "byID.set(Math.random(), p)", "byID › Map"},
		{"let", "let first;", "first ??= p", "first"},
		{"global", "", "globalThis.kept ??= p", "globalThis.kept"},
		{"field", "const app = { jobs: { open: [] } };", "app.jobs.open.push(p)", "app › .jobs › .open › Array"},
		{"class", "class Pool { all = new Set() } const pool = new Pool();", "pool.all.add(p)", "pool › Pool › .all › Set"},
		{"closure", "const keep = (() => { const all = []; return (p) => all.push(p); })();", "keep(p)", "keep › closure › Array"},
		{"timer", "", "setTimeout(() => p, 60000)", "setTimeout 60000 ms on line 3 › closure"},
		{"handler", "", "process.on('exit', () => p)", "closure"},
	}
	var top, branches string
	for _, c := range cases {
		top += c.top
		branches += fmt.Sprintf("(async () => { const p = step.run(%q, () => 1); %s; await p })();", c.id, c.keeps)
	}
	paths := heldIn(t, top+"\nasync function workflow(step) {\n"+branches+" await step.run('last', () => 1) }")
	for _, c := range cases {
		promise := fmt.Sprintf(" › promise %q", c.id)
		i := slices.IndexFunc(paths, func(path string) bool { return strings.HasSuffix(path, promise) })
		if (i < 0) != (c.want == "") || i >= 0 && !strings.HasSuffix(paths[i], c.want+promise) {
			t.Errorf("%s: want %q among %q", c.id, c.want, paths)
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
