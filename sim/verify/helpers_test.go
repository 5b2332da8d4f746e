package verify_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"reentry/sim/lab"
	"reentry/sim/testkit/sweep"
	"reentry/sim/testkit/testbin"
	"reentry/sim/verify"
)

var sharedLab lab.Lab

func TestMain(m *testing.M) {
	home, err := os.MkdirTemp("", "reentry-verify-test-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(home) //nolint:errcheck // a temporary folder
	testbin.ShareBuilds(home)
	sharedLab = lab.Lab{Engine: os.DirFS("../.."), Home: home}
	if sharedLab.Self, err = testbin.Host(); err != nil {
		panic(err)
	}
	m.Run()
}

// oneIn returns the stride of a sample, by the tier. A release takes every case.
func oneIn(byDefault, inSweep int) int { return sweep.ForRelease(sweep.Of(byDefault, inSweep), 1) }

// workflowsIn returns an archive's files, one in so many for each language. Each Go file costs a build.
func workflowsIn(t *testing.T, archive string, ofJS, ofGo int) (files []txtar.File) {
	t.Helper()
	all, err := txtar.ParseFile(filepath.Join("testdata", archive))
	if err != nil {
		t.Fatal(err)
	}
	for i, file := range all.Files {
		if isGo := lab.Language(file.Name) == "go"; isGo && i%ofGo == 0 || !isGo && i%ofJS == 0 {
			files = append(files, file)
		}
	}
	return files
}

// programOf gives Go the imports that it needs, on its first line.
func programOf(name, source string) lab.Program {
	if lab.Language(name) == "go" {
		head := "package w"
		for _, imported := range strings.Fields("errors fmt io log maps math/rand/v2 net/http os reflect runtime slices strings sync time reentry/sim") {
			if regexp.MustCompile(`\b` + path.Base(strings.TrimSuffix(imported, "/v2")) + `\.[A-Z]`).MatchString(source) {
				head += fmt.Sprintf("; import %q", imported)
			}
		}
		source = head + "; " + source
	}
	return lab.Program{File: name, Source: source}
}

// optionsFor allows so much time that a busy machine changes nothing. It leaves out combinations, which are slow.
func optionsFor(name, source string) verify.Options {
	return verify.Options{
		Lab: sharedLab, Program: programOf(name, source), Inputs: []json.RawMessage{[]byte(`{"id": "o-7", "items": ["a", "b", "c"]}`)},
		Budget: time.Hour, Limits: lab.Limits{Time: time.Minute}, SinglesOnly: true,
	}
}

func verified(t testing.TB, opts verify.Options) verify.Report {
	t.Helper()
	report, err := verify.Run(t.Context(), opts)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func wantNoFinding(t *testing.T, opts verify.Options) {
	t.Helper()
	report := verified(t, opts)
	for _, f := range report.Findings {
		t.Errorf("a false alarm: %d: %s: %s %v", f.Line, f.Code, f.Text, f.Trial)
	}
	if c := report.Coverage; c.Tried != c.Planned || c.Steps == 0 || !c.Complete() {
		t.Error(report.Summary())
	}
}
