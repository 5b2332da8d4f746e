// Package wasm provides the browser engine as one script. A release has it beside the
// binary. Any other binary builds it on first use, from the source that it embeds.
package wasm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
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
// wasm_exec.js, and the gzipped module in base64. If it has to build the engine, it says so on standard error.
func Script(ctx context.Context, home string) ([]byte, error) {
	return ScriptTo(ctx, home, os.Stderr)
}

// ScriptTo is [Script] for a caller that has another use for the terminal. It announces a build to notices.
func ScriptTo(ctx context.Context, home string, notices io.Writer) ([]byte, error) {
	m, err := readModule(Source)
	if err != nil {
		return nil, err
	}
	if _, script, err := m.find(home); script != nil || err != nil {
		return script, err
	}
	cached := m.cachePath(home)
	unlock, err := lock(cached)
	if err != nil {
		return m.build(ctx, notices) // with nowhere to keep it, it is only slower
	}
	defer unlock()
	if script := m.read(cached); script != nil {
		return script, nil // another process built it while this one waited
	}
	script, err := m.build(ctx, notices)
	if err == nil {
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

func lock(path string) (unlock func(), _ error) {
	if path == "" {
		return nil, fs.ErrNotExist
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	return lockedfile.MutexAt(path + ".lock").Lock()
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
