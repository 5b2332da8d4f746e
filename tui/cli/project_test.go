package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"reentry/sim/verify"
	"reentry/tracer"
)

func TestAProjectsEntriesAreItsOwnSource(t *testing.T) {
	const defines = `import { Inngest } from "inngest"; export default new Inngest({ id: "a" }).createFunction({ id: "f" }, () => 1);`
	files := map[string]string{
		"route.ts": `import { serve } from "inngest/next"; import f from "./src/a"; serve({ functions: [f] });`,
		"aws.ts":   `import lambda from "aws"; lambda.createFunction({});`,
	}
	want := []string{"src/a.ts", "src/b.mts", "src/build/c.ts", "src/d.cjs", "src/latest.ts"}
	skipped := []string{
		"src/a.js", "src/b.mjs", "src/a.test.ts", "src/a.spec.js", "src/a.d.ts", "src/__tests__/a.ts", "tests/a.ts",
		"dist/a.js", "dist-tests/lib/a.js", ".next/a.js", "node_modules/p/a.js", "notes.md",
	}
	dir := t.TempDir()
	if exec.Command("git", "init", dir).Run() == nil {
		files[".gitignore"], skipped = "made/\n*.old.ts\n", append(skipped, "made/a.ts", "src/a.old.ts")
	}
	for _, name := range slices.Concat(want, skipped) {
		files[name] = defines
	}
	t.Chdir(dir)
	for name, text := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	entries, err := entriesIn(t.Context(), ".")
	got := each(entries, func(e *entry) string { return filepath.ToSlash(e.file) })
	if want = append(want, "route.ts"); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestAProjectsReportSaysEachThingOnce(t *testing.T) {
	function := func(id, file, helper string) *target {
		return &target{file: filepath.FromSlash(file), Options: verify.Options{Function: id, Dir: "."}, Report: verify.Report{
			Findings: []verify.Finding{{Code: tracer.CodeRepeatedEffect, File: helper, Line: 2}, {Code: tracer.CodeCrash, Line: 2}},
			Notes:    []string{"Blocked ffmpeg.", `The event "paid" was sent.`},
		}}
	}
	v := verification{app: &app{}, isProject: true}
	r := v.results([]*target{function("a", "src/a.ts", "lib/mail.ts"), function("b", "src/jobs/b.ts", "../lib/mail.ts")})
	got := each(r.findings, func(f finding) string { return f.Function + " " + filepath.ToSlash(f.File) })
	if want := []string{"a src/lib/mail.ts", "a src/a.ts", "b src/jobs/b.ts"}; !slices.Equal(got, want) {
		t.Errorf("the findings are %q, want %q", got, want)
	}
	notes := strings.Join(r.Notes, "\n")
	if strings.Count(notes, "ffmpeg") != 1 || strings.Count(notes, `"paid"`) != 1 || !strings.Contains(notes, "a, b: ") {
		t.Errorf("the notes are:\n%s", notes)
	}
}
