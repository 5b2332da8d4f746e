//go:build !js

package lab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/version"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"reentry/sim/lab/internal/builddir"
)

// errNoGo means that there is no go tool, or one that is too old.
var errNoGo = errors.New("building a .go file needs Go " + version.Lang("go" + builddir.GoVersion)[2:] +
	" or later, from https://go.dev/dl (the lessons and .js files need none)")

// Toolchain returns the version of Go that builds programs, such as "go1.26.0".
func (l Lab) Toolchain(ctx context.Context) (string, error) {
	tool, err := findGo()
	if err != nil {
		return "", err
	}
	return tool.version(ctx)
}

type goTool struct {
	path     string
	identity string // changes when the tool is replaced
	root     string // its GOROOT, if that is not the one that the user's settings name
}

func findGo() (goTool, error) {
	path, err := exec.LookPath("go")
	if err != nil {
		return goTool{}, fmt.Errorf("there is no go on the PATH: %w", errNoGo)
	}
	root := chosenRoot(path)
	if root != "" {
		path = filepath.Join(root, "bin", filepath.Base(path))
	}
	info, err := os.Stat(path)
	if err != nil {
		return goTool{}, err
	}
	return goTool{path, fmt.Sprint(path, info.Size(), info.ModTime().UnixNano()), root}, nil
}

var chosenRoots sync.Map // by the go on the PATH and the setting

// chosenRoot returns the GOROOT of the toolchain that GOTOOLCHAIN selects, or "" unless that is installed
// and new enough. It downloads nothing.
func chosenRoot(path string) string {
	chosen := goSetting("GOTOOLCHAIN")
	if name, _, _ := strings.Cut(chosen, "+"); version.Compare(name, "go"+builddir.GoVersion) < 0 {
		return "" // also for auto and local, which are not versions
	}
	ask, _ := chosenRoots.LoadOrStore(path+" "+chosen, sync.OnceValue(func() string {
		cmd := exec.Command(path, "env", "GOROOT")
		cmd.Dir, cmd.Env = os.TempDir(), append(os.Environ(), "GOPROXY=off", "GOWORK=off")
		root, _ := cmd.Output() // with no answer, the go on the PATH is tried
		return strings.TrimSpace(string(root))
	}))
	return ask.(func() string)()
}

func (g goTool) version(ctx context.Context) (string, error) {
	ask := func(toolchain string) (string, error) {
		output, err := g.run(ctx, "", []string{"GOTOOLCHAIN=" + toolchain}, "version")
		_, said, found := strings.Cut(output, "go version ")
		if err != nil || !found {
			return "", errors.Join(ctx.Err(), fmt.Errorf("%s does not work: %s", g.path, cmp.Or(output, fmt.Sprint(err))))
		}
		name, _, _ := strings.Cut(strings.TrimPrefix(said, "devel "), " ")
		return name, nil
	}
	const oldest = "go" + builddir.GoVersion
	installed, err := ask("local")
	if err != nil || version.Compare(installed, oldest) >= 0 {
		return installed, err
	}
	// An older go downloaded this version when it installed reentry, and builds switch to it.
	if fetched, err := ask(oldest); err == nil && fetched == oldest {
		return fetched, nil
	}
	return "", fmt.Errorf("%s is %s, which is too old: %w", g.path, installed, errNoGo)
}

// run returns all that the tool printed.
func (g goTool) run(ctx context.Context, dir string, settings []string, args ...string) (string, error) {
	var output strings.Builder
	cmd := exec.CommandContext(ctx, g.path, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &output, &output
	cmd.Env = append(goEnvironment(cmd.Environ()), settings...)
	if g.root != "" {
		cmd.Env = append(cmd.Env, "GOROOT="+g.root)
	}
	err := cmd.Run()
	return strings.TrimSpace(output.String()), err
}

// locations are the only user settings that a build uses. They say where Go's files are, and don't affect
// what is built.
var locations = []string{"GOROOT", "GOPATH", "GOMODCACHE", "GOCACHE"}

// goEnvironment returns environ for a go tool that is offline, and that ignores
// the workspace, flags and target that the user has chosen for other work.
func goEnvironment(environ []string) []string {
	environ = slices.DeleteFunc(environ, func(setting string) bool {
		return strings.HasPrefix(strings.ToUpper(setting), "GO")
	})
	for _, name := range locations {
		environ = append(environ, name+"="+goSetting(name))
	}
	// With cgo the runtime would not report a deadlock.
	return append(environ, "GOENV=off", "GOWORK=off", "GOPROXY=off", "GO111MODULE=on", "GOFLAGS=", "CGO_ENABLED=0")
}

func buildSettings(dir string) []string {
	return []string{
		"GOFLAGS=-buildvcs=false", "GOTOOLCHAIN=auto",
		"GOCACHE=" + builddir.GoCache(goSetting("GOCACHE")),
		"GOTMPDIR=" + dir, // so that a build that is killed leaves nothing elsewhere
	}
}

// goSetting returns a setting as go env would, without its default. It avoids the cost of starting go.
func goSetting(name string) string {
	if value := os.Getenv(name); value != "" {
		return value
	}
	file := os.Getenv("GOENV")
	if config, err := os.UserConfigDir(); file == "" && err == nil {
		file = filepath.Join(config, "go", "env")
	}
	if file == "off" {
		return ""
	}
	written, _ := os.ReadFile(file) // most people have none
	for line := range strings.Lines(string(written)) {
		if value, found := strings.CutPrefix(line, name+"="); found {
			return strings.TrimRight(value, "\r\n")
		}
	}
	return ""
}
