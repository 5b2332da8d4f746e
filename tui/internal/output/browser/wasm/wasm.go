// Package wasm provides the browser engine as one script. A release has it beside the
// binary. Any other binary builds it on first use, from the source that it embeds.
package wasm

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/lockedfile"
)

// Source is the module that the running program was built from. It is set once, at the start.
// A test that calls [Script] in its own process sets it to os.DirFS of the module's folder.
var Source fs.FS

// shippedName is the engine's name in a release archive.
const shippedName = "reentry-engine.js"

// ErrUnavailable means that there is neither an engine nor a go tool to build one.
var ErrUnavailable = errors.New("the browser engine needs Go, from https://go.dev/dl, or this release's " + shippedName + " beside the program")

// Script returns the text of engine.js, which sets globalThis.reentryEngine to {exec, wasm}: the text of Go's
// wasm_exec.js, and the gzipped module in base64. If it has to build the engine, it says so to notices.
func Script(ctx context.Context, home string, notices io.Writer) ([]byte, error) {
	m, err := readModule(Source)
	if err != nil {
		return nil, err
	}
	if _, script, err := m.find(home); script != nil || err != nil {
		return script, err
	}
	cached := m.cachePath(home)
	if home != "" && os.MkdirAll(filepath.Dir(cached), 0o700) == nil { // with nowhere to keep it, it is only slower
		if unlock, err := lockedfile.MutexAt(cached + ".lock").Lock(); err == nil {
			defer unlock()
		}
	}
	if script := m.read(cached); script != nil {
		return script, nil // another process built it while this one waited
	}
	script, err := m.build(ctx, notices)
	if err == nil && home != "" {
		keep(cached, script)
	}
	return script, err
}

// Path returns the file that holds the engine, or "" if [Script] would build it.
func Path(home string) (string, error) {
	m, err := readModule(Source)
	if err != nil {
		return "", err
	}
	path, _, err := m.find(home)
	return path, err
}

// find returns the shipped or cached engine, or nothing if it can be built.
func (m module) find(home string) (path string, script []byte, _ error) {
	paths := []string{m.cachePath(home)}
	self, _ := os.Executable() // without it there is still the cache
	if self, err := filepath.EvalSymlinks(self); err == nil {
		paths = append(paths, filepath.Join(filepath.Dir(self), shippedName))
	}
	for _, path := range paths {
		if script := m.read(path); script != nil {
			return path, script, nil
		}
	}
	if _, err := exec.LookPath("go"); err != nil {
		return "", nil, ErrUnavailable
	}
	return "", nil, nil
}

// lastLine ends the script, so that neither a partial file nor another version's engine is used.
func (m module) lastLine() string { return fmt.Sprintf("// Built from source %s.\n", m.digest) }

func (m module) read(path string) []byte {
	script, err := os.ReadFile(path)
	if err != nil || !bytes.HasSuffix(script, []byte(m.lastLine())) {
		return nil
	}
	return script
}

func (m module) cachePath(home string) string {
	if home == "" {
		return ""
	}
	return filepath.Join(home, "build", "browser", m.digest+".js")
}

// keep caches a script, and removes the old ones of other versions. A failure costs only another build.
func keep(path string, script []byte) {
	others, _ := os.ReadDir(filepath.Dir(path))
	for _, other := range others {
		if info, err := other.Info(); err == nil && time.Since(info.ModTime()) > 24*time.Hour {
			_ = os.Remove(filepath.Join(filepath.Dir(path), other.Name()))
		}
	}
	_ = os.WriteFile(path, script, 0o600)
}

const mainPackage = "./tui/internal/output/browser/worker"

// roots are the parts of the module that main.go embeds.
var roots = []string{"go.mod", "go.sum", "assets/palettes.go", "lessons", "sim", "tracer", "tui/internal"}

// A module is the source of the engine.
type module struct {
	files  map[string][]byte
	digest string
}

func readModule(source fs.FS) (module, error) {
	if source == nil {
		return module{}, ErrUnavailable
	}
	m, hash := module{files: map[string][]byte{}}, sha256.New()
	add := func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{"testdata", "testkit", "bench"}, entry.Name()):
			return fs.SkipDir
		case entry.IsDir() || strings.HasSuffix(path, "_test.go"):
			return nil
		}
		m.files[path], err = fs.ReadFile(source, path)
		_, _ = fmt.Fprintf(hash, "%q %d %s", path, len(m.files[path]), m.files[path]) // a hash never fails
		return err
	}
	for _, root := range roots {
		if err := fs.WalkDir(source, root, add); err != nil {
			return m, err
		}
	}
	m.digest = fmt.Sprintf("%.16x", hash.Sum(nil))
	return m, nil
}

func (m module) build(ctx context.Context, notices io.Writer) ([]byte, error) {
	_, _ = fmt.Fprintln(notices, "Building the browser engine. This is needed only once, and can take a minute or two.")
	dir, err := os.MkdirTemp("", "reentry-engine-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	for name, text := range m.files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, text, 0o600)); err != nil {
			return nil, err
		}
	}
	// With -trimpath, Go's cache works from any folder, and a published site doesn't show the user's paths.
	if _, err := runGo(ctx, dir, "build", "-trimpath", "-ldflags=-s -w", "-o", "engine.wasm", mainPackage); err != nil {
		return nil, err
	}
	root, err := runGo(ctx, dir, "env", "GOROOT")
	if err != nil {
		return nil, err
	}
	loader, loaderErr := os.ReadFile(filepath.Join(root, "lib", "wasm", "wasm_exec.js"))
	binary, binaryErr := os.ReadFile(filepath.Join(dir, "engine.wasm"))
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	_, _ = zipper.Write(binary) // a buffer never fails
	_ = zipper.Close()
	engine, err := json.Marshal(map[string]any{"exec": string(loader), "wasm": zipped.Bytes()})
	return fmt.Appendf(nil, "globalThis.reentryEngine = %s;\n%s", engine, m.lastLine()), errors.Join(loaderErr, binaryErr, err)
}

// runGo ignores the workspace, flags and target that the user has chosen for other work.
func runGo(ctx context.Context, dir string, args ...string) (string, error) {
	var complaints strings.Builder
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir, cmd.Stderr = dir, &complaints
	cmd.Env = append(cmd.Environ(), "GOOS=js", "GOARCH=wasm", "CGO_ENABLED=0", "GO111MODULE=on", "GOWORK=off",
		"GOFLAGS=-buildvcs=false", "GOTMPDIR="+dir)
	output, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go could not build the browser engine (%w): %s", err, strings.TrimSpace(complaints.String()))
	}
	return strings.TrimSpace(string(output)), nil
}
