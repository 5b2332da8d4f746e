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
)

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
	return m.pack(filepath.Join(root, "lib", "wasm", "wasm_exec.js"), filepath.Join(dir, "engine.wasm"))
}

func (m module) pack(loaderPath, binaryPath string) ([]byte, error) {
	loader, err := os.ReadFile(loaderPath)
	if err != nil {
		return nil, err
	}
	binary, err := os.ReadFile(binaryPath)
	if err != nil {
		return nil, err
	}
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	_, _ = zipper.Write(binary) // a buffer never fails
	_ = zipper.Close()
	engine, err := json.Marshal(map[string]any{"exec": string(loader), "wasm": zipped.Bytes()})
	return fmt.Appendf(nil, "globalThis.reentryEngine = %s;\n%s", engine, m.lastLine()), err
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
