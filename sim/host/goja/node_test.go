package goja_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"reentry/sim/js"
	"reentry/sim/testkit/sweep"
)

// stackFrames differ from Node's, which has frames of its own and full paths.
var stackFrames = regexp.MustCompile(`(?m)(\n +at [^\n]*[^\n{ ,])+`)

func TestScriptsPrintWhatNodePrints(t *testing.T) {
	node, err := exec.LookPath("node")
	if err != nil {
		t.Skip("there is no node on the PATH to compare with")
	}
	scripts, err := os.ReadDir("testdata/scripts")
	if err != nil {
		t.Fatal(err)
	}
	for _, script := range sweep.OneIn(4, scripts) {
		t.Run(script.Name(), func(t *testing.T) {
			cmd := exec.CommandContext(t.Context(), node, "--expose-gc", filepath.Join("testdata", "scripts", script.Name()))
			cmd.Env = append(os.Environ(), "NODE_OPTIONS=", "FORCE_COLOR=0")
			output, err := cmd.CombinedOutput()
			if err != nil {
				t.Fatalf("node: %v\n%s", err, output)
			}
			r := complete(t, js.Options{File: script.Name(), Source: fixture(t, "scripts/"+script.Name())})
			got, want := comparableLines(strings.Join(r.printed(), "\n")), comparableLines(string(output))
			for i := range min(len(got), len(want)) {
				if got[i] != want[i] {
					t.Fatalf("line %d of the output\n got: %s\nNode: %s", i+1, got[i], want[i])
				}
			}
			if len(got) != len(want) {
				t.Errorf("printed %d lines, and Node %d", len(got), len(want))
			}
		})
	}
}

func comparableLines(output string) []string {
	return strings.Split(stackFrames.ReplaceAllString(strings.TrimSuffix(output, "\n"), " <stack>"), "\n")
}
