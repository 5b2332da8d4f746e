package cli

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/rogpeppe/go-internal/testscript"

	"reentry/sim/testkit/sdktest"
	"reentry/sim/testkit/sweep"
	"reentry/sim/testkit/testbin"
	"reentry/tui/internal/testkit/harness"
)

// slowScripts are left out of the sample. They build, judge or verify many workflows,
// and the packages that do that work have their own tests.
var slowScripts = []string{
	"actions", "calls", "doctor", "files", "plain",
	"agenda", "site", "welcome", "db", "editors", "export", "inputs", "language", "lazy", "pack", "plain-verify", "race", "revision", "silence", "project", "serve", "mocks",
}

// TestScripts runs the real binary. Each script starts in a folder of its own,
// with a fresh $REENTRY_HOME. $BIN holds only reentry, $PROGRAMS is
// testdata/programs, and $SDK is Inngest's.
func TestScripts(t *testing.T) {
	bin := filepath.Dir(harness.Binary(t))
	programs, err := filepath.Abs("testdata/programs")
	if err != nil {
		t.Fatal(err)
	}
	caches, err := exec.Command("go", "env", "GOCACHE", "GOMODCACHE").Output() // scripts have no $HOME to find them by
	if err != nil {
		t.Fatal(err)
	}
	sdk := filepath.Join(sdktest.Dir(), "node_modules", "inngest4")
	scripts, _ := filepath.Glob("testdata/script/*.txtar") // the pattern is valid
	testscript.Run(t, testscript.Params{
		Files: slices.DeleteFunc(scripts, func(path string) bool {
			return !sweep.Whole() && slices.Contains(slowScripts, strings.TrimSuffix(filepath.Base(path), ".txtar"))
		}),
		Setup: func(env *testscript.Env) error {
			env.Setenv("BIN", bin)
			env.Setenv("PROGRAMS", programs)
			env.Setenv("SDK", sdk)
			env.Setenv("PATH", bin+string(os.PathListSeparator)+env.Getenv("PATH"))
			builds, modules, _ := strings.Cut(strings.TrimSpace(string(caches)), "\n")
			env.Setenv("GOCACHE", builds)
			env.Setenv("GOMODCACHE", modules)
			home := filepath.Join(env.WorkDir, "home")
			testbin.ShareBuilds(home)
			env.Setenv("REENTRY_HOME", home)
			return nil
		},
		Condition: func(name string) (bool, error) { return name == "inngest" && sdktest.HasNode() && exists(sdk), nil },
		Cmds:      map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "replace": replace, "resave": resave},
	})
}

// exits STATUS COMMAND… runs a command that must end with that status.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	err, status := ts.Exec(args[1], args[2:]...), success
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

// replace FILE OLD NEW edits the first OLD in a file.
func replace(ts *testscript.TestScript, _ bool, args []string) {
	before := ts.ReadFile(args[0])
	if !strings.Contains(before, args[1]) {
		ts.Fatalf("%s has no %q", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.Replace(before, args[1], args[2], 1)), 0o666))
}

// resave crlf|windows|utf16|cut FILE saves a file again: with CRLF, with that and
// a byte-order mark, in UTF-16, or without its last third.
func resave(ts *testscript.TestScript, _ bool, args []string) {
	text := ts.ReadFile(args[1])
	var saved []byte
	switch args[0] {
	case "crlf":
		saved = []byte(strings.ReplaceAll(text, "\n", "\r\n"))
	case "windows":
		saved = []byte("\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n"))
	case "utf16":
		for _, unit := range utf16.Encode([]rune("\uFEFF" + text)) {
			saved = append(saved, byte(unit), byte(unit>>8))
		}
	case "cut":
		saved = []byte(text[:len(text)*2/3])
	default:
		ts.Fatalf("unknown form %q", args[0])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), saved, 0o666))
}
