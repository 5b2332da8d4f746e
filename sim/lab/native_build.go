//go:build !js

package lab

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"go/version"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/semaphore"

	"reentry/sim/lab/internal/builddir"
	"reentry/sim/lab/internal/gofile"
)

// building has a semaphore for each build's key, so that it is compiled once. Other processes
// need none: at worst they make the same file.
var building sync.Map

// build returns an executable that serves p. It compiles only if nobody has recently.
func (l Lab) build(ctx context.Context, p Program, hooks gofile.Hooks) (string, error) {
	if hooks.Lines { // the line hooks use every variable, which would hide "declared and not used"
		if _, err := l.build(ctx, p, gofile.Hooks{Prints: hooks.Prints, Unwinding: hooks.Unwinding, Guard: hooks.Guard}); err != nil {
			return "", err
		}
	}
	file, err := checkGo(p)
	if err != nil {
		return "", err
	}
	if problems := file.Unsealable(); len(problems) > 0 && hooks.Guard == gofile.Sealed {
		_, err = l.build(ctx, p, gofile.Hooks{}) // a misspelled name is on no allow-list either
		return "", cmp.Or(err, p.compileError(problems...))
	}
	tool, err := findGo(ctx)
	if err != nil {
		return "", err
	}
	engine, err := builddir.ReadEngine(l.Engine)
	if err != nil {
		return "", err
	}
	dir, err := builddir.Open(l.Home, engine)
	if err != nil {
		return "", fmt.Errorf("cannot set up a folder to build in: %w", err)
	}

	// A build that need not be sealed may have dropped its guard, so a sealed program must not share it.
	mustKeepGuard := hooks.Guard == gofile.Sealed && !slices.Equal(file.AsMain(gofile.Hooks{Guard: hooks.Guard}), file.AsMain(gofile.Hooks{}))
	key := fmt.Sprintf("%.16x", sha256.Sum256(fmt.Append(nil, tool, file.AsMain(hooks), mustKeepGuard)))
	turn, _ := building.LoadOrStore(key, semaphore.NewWeighted(1))
	if err := turn.(*semaphore.Weighted).Acquire(ctx, 1); err != nil {
		return "", err
	}
	defer turn.(*semaphore.Weighted).Release(1)
	executable, built := dir.Executable(key)
	if built {
		return executable, nil
	}
	draft, err := dir.Draft()
	if err = cmp.Or(err, engine.Mirror(string(dir))); err != nil {
		return "", fmt.Errorf("cannot set up a folder to build in: %w", err)
	}
	defer func() { _ = os.RemoveAll(draft) }() // or a later build does
	if err := tool.compileHooked(ctx, draft, p, file, hooks); err != nil {
		return "", cmp.Or(ctx.Err(), err)
	}
	return executable, dir.Keep(key, filepath.Join(draft, draftName))
}

// compileHooked retries with fewer hooks, so that errors have the learner's own text and columns. If a hook
// caused the error, the program runs without it, but a sealed program never runs unsealed.
func (g goTool) compileHooked(ctx context.Context, dir string, p Program, file *gofile.File, wanted gofile.Hooks) (err error) {
	var sources []gofile.Source
	var output string
	for _, hooks := range []gofile.Hooks{
		wanted, {Unwinding: wanted.Unwinding, Lines: wanted.Lines, Guard: wanted.Guard}, {Lines: wanted.Lines, Guard: wanted.Guard}, {Lines: wanted.Lines},
	} {
		tried, complaint := sources, output
		if sources = file.AsMain(hooks); slices.Equal(sources, tried) {
			continue
		}
		if output, err = g.compile(ctx, dir, sources); err != nil {
			continue
		}
		if wanted.Guard == gofile.Sealed && hooks.Guard != gofile.Sealed { // it may call a method that a replacement type lacks
			first := append(file.Explain(complaint), Problem{Text: "its guarded copy does not compile"})[0]
			return p.compileError(Problem{Line: first.Line, Text: gofile.CannotBlock("this use of the standard library (" + first.Text + ")")})
		}
		return nil
	}
	if wanted.Lines {
		return fmt.Errorf("%s compiles, but the copy that shows its lines does not (%w): %s", p.File, err, output)
	}
	if problems := file.Explain(output); len(problems) > 0 {
		return p.compileError(problems...)
	}
	return fmt.Errorf("go could not build %s (%w): %s", p.File, err, output)
}

// Instrument returns the source of a Go program as it must be compiled in for a [Registry], so that its
// prints have their lines and its defers are recorded, and the name of the function to register.
func Instrument(p Program, lines bool) (source, entry string, err error) {
	file, err := checkGo(p.cleaned())
	if err != nil {
		return "", "", err
	}
	source, err = file.Observed(gofile.Hooks{Prints: true, Unwinding: true, Lines: lines})
	return source, gofile.Entry(p.Source), err
}

// The go tool's ./... skips a folder whose name begins with a dot.
const (
	engineFolder = ".reentry"
	engineLines  = "require reentry v0.0.0\n\nreplace reentry => ./" + engineFolder + "\n"
)

// Module makes dir a Go module in which editors and the go tool find
// reentry/sim. It keeps a copy of the engine in dir/.reentry up to date, and
// never changes a go.mod that is there.
func (l Lab) Module(dir string) error {
	engine, err := builddir.ReadEngine(l.Engine)
	if err != nil {
		return err
	}
	goMod := filepath.Join(dir, "go.mod")
	switch held, err := os.ReadFile(goMod); {
	case errors.Is(err, fs.ErrNotExist):
		text := "module workspace\n\ngo " + builddir.GoVersion + "\n\n" + engineLines
		if err := builddir.WriteFile(goMod, []byte(text)); err != nil {
			return err
		}
	case err != nil:
		return err
	case !strings.Contains(string(held), engineFolder):
		return fmt.Errorf("%s does not name the engine: remove it, or add\n\n%s", goMod, engineLines)
	}
	return engine.Mirror(filepath.Join(dir, engineFolder))
}

const oldestGo = "go" + builddir.GoVersion

// errNoGo means that there is no go tool, or one that is too old.
var errNoGo = errors.New("building a .go file needs Go " + version.Lang(oldestGo)[2:] +
	" or later, from https://go.dev/dl (the lessons and .js files need none)")

// Toolchain returns the version of Go that builds programs, such as "go1.26.0".
func (l Lab) Toolchain(ctx context.Context) (string, error) {
	tool, err := findGo(ctx)
	return tool.Version, err
}

// A goTool is a toolchain, as go env describes it. These are the only user settings that a build uses.
type goTool struct {
	Version string `json:"GOVERSION"`
	Root    string `json:"GOROOT"`
	Cache   string `json:"GOCACHE"`
}

var goTools sync.Map // by the go on the PATH and the value of GOTOOLCHAIN

// findGo returns the first of these toolchains that is installed and new enough: the one that the user's
// settings select, the one on the PATH, and the one that an older go downloaded to install reentry.
func findGo(ctx context.Context) (goTool, error) {
	path, err := exec.LookPath("go")
	if err != nil {
		return goTool{}, fmt.Errorf("there is no go on the PATH: %w", errNoGo)
	}
	key := [2]string{path, os.Getenv("GOTOOLCHAIN")}
	if tool, known := goTools.Load(key); known {
		return tool.(goTool), nil
	}
	var unfit error
	for _, toolchain := range []string{os.Getenv("GOTOOLCHAIN"), "local", oldestGo} {
		tool, err := describeGo(ctx, path, toolchain)
		if err == nil {
			goTools.Store(key, tool)
			return tool, nil
		}
		if toolchain == "local" {
			unfit = err
		}
	}
	return goTool{}, cmp.Or(ctx.Err(), unfit)
}

// describeGo asks the go at path about a toolchain. It downloads nothing.
func describeGo(ctx context.Context, path, toolchain string) (tool goTool, _ error) {
	var complaint strings.Builder
	cmd := exec.CommandContext(ctx, path, "env", "-json", "GOVERSION", "GOROOT", "GOCACHE")
	cmd.Dir, cmd.Stderr = os.TempDir(), &complaint
	cmd.Env = append(os.Environ(), "GOTOOLCHAIN="+toolchain, "GOPROXY=off", "GOWORK=off", "GO111MODULE=on", "GOFLAGS=")
	output, err := cmd.Output()
	if err = cmp.Or(err, json.Unmarshal(output, &tool)); err != nil {
		return tool, fmt.Errorf("%s does not work: %s", path, cmp.Or(strings.TrimSpace(complaint.String()), err.Error()))
	}
	tool.Version, _, _ = strings.Cut(strings.TrimPrefix(tool.Version, "devel "), " ")
	if version.Compare(tool.Version, oldestGo) < 0 {
		return tool, fmt.Errorf("%s is %s, which is too old: %w", path, tool.Version, errNoGo)
	}
	return tool, nil
}

// draftName is the executable's name until it is kept.
const draftName = "workflow.exe"

// compile builds the sources in dir, and returns all that the tool printed. It is offline, and ignores the
// workspace, flags and target that the user has chosen for other work.
func (g goTool) compile(ctx context.Context, dir string, sources []gofile.Source) (string, error) {
	if err := cores.Acquire(ctx, 1); err != nil {
		return "", err
	}
	defer cores.Release(1)
	// Files named on the command line are built whatever their build constraints. Linking without symbols is
	// faster, and gives the same stacks.
	cmd := exec.CommandContext(ctx, filepath.Join(g.Root, "bin", "go"), "build", "-buildvcs=false", "-ldflags=-s -w", "-o", draftName)
	for _, source := range sources {
		if err := os.WriteFile(filepath.Join(dir, source.Name), []byte(source.Text), 0o600); err != nil {
			return "", err
		}
		cmd.Args = append(cmd.Args, source.Name)
	}
	cmd.Dir = dir
	cmd.Env = append(
		slices.DeleteFunc(cmd.Environ(), func(setting string) bool { return strings.HasPrefix(strings.ToUpper(setting), "GO") }),
		"GOROOT="+g.Root, "GOCACHE="+g.Cache, "GOTOOLCHAIN=local", "GOENV=off", "GOWORK=off", "GOPROXY=off",
		"GOPATH="+filepath.Join(dir, "unused"), // go needs one, even if there is no home folder
		"GOTMPDIR="+dir,                        // so that a build that is killed leaves nothing elsewhere
		"CGO_ENABLED=0",                        // with cgo the runtime would not report a deadlock
	)
	output, err := cmd.CombinedOutput()
	return strings.TrimSpace(string(output)), err
}
