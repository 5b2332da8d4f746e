package wasm

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/sync/errgroup"
)

// useWorker replaces the source with a module that has only a worker with this body.
func useWorker(t *testing.T, body string) {
	source := fstest.MapFS{
		"go.mod": {Data: []byte("module reentry\ngo 1.26\n")}, "go.sum": {}, "assets/palettes.go": {},
		"lessons/a.md": {}, "sim/a.md": {}, "tracer/a.md": {},
		path.Join(mainPackage, "main.go"): {Data: []byte("package main\nfunc main() { " + body + " }\n")},
	}
	Source = source
	t.Cleanup(func() { Source = nil })
}

func TestTheEngineIsBuiltOnceAndMatchesItsSource(t *testing.T) {
	useWorker(t, `println("the first worker")`)
	t.Setenv("GOFLAGS", "-race") // the user's settings are for other work
	home := t.TempDir()
	var scripts [2][]byte
	var both errgroup.Group
	for i := range scripts {
		both.Go(func() (err error) {
			scripts[i], err = Script(t.Context(), home, io.Discard)
			return err
		})
	}
	if err := both.Wait(); err != nil || !bytes.Equal(scripts[0], scripts[1]) {
		t.Fatalf("two calls at once differ, or failed: %v", err)
	}
	var engine struct {
		Exec string
		Wasm []byte
	}
	if err := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(scripts[0], []byte("globalThis.reentryEngine = ")))).Decode(&engine); err != nil {
		t.Fatal(err)
	}
	unzipped, err := gzip.NewReader(bytes.NewReader(engine.Wasm))
	if err != nil {
		t.Fatal(err)
	}
	binary, _ := io.ReadAll(unzipped)
	if !bytes.HasPrefix(binary, []byte("\x00asm")) || !bytes.Contains(binary, []byte("the first worker")) || !strings.Contains(engine.Exec, "globalThis.Go") {
		t.Error("the script lacks the worker or its loader")
	}

	t.Setenv("PATH", t.TempDir())
	if cached, err := Script(t.Context(), home, io.Discard); !bytes.Equal(cached, scripts[0]) {
		t.Errorf("the cached engine was not used: %v", err)
	}
	useWorker(t, `println("another worker")`)
	if _, err := Script(t.Context(), home, io.Discard); !errors.Is(err, ErrUnavailable) {
		t.Errorf("for other source, got %v", err)
	}
	useWorker(t, `println("the first worker")`)
	cached, err := Path(home)
	if err := errors.Join(err, os.Truncate(cached, 1000)); err != nil {
		t.Fatal(err)
	}
	if _, err := Script(t.Context(), home, io.Discard); !errors.Is(err, ErrUnavailable) {
		t.Errorf("for a partial file, got %v", err)
	}

	self, _ := os.Executable()
	shipped := filepath.Join(filepath.Dir(self), shippedName)
	if err := os.WriteFile(shipped, scripts[0], 0o600); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.Remove(shipped) })
	if found, err := Script(t.Context(), "", io.Discard); !bytes.Equal(found, scripts[0]) {
		t.Errorf("the engine beside the program was not used: %v", err)
	}
}

func TestAFailedBuildSaysWhy(t *testing.T) {
	useWorker(t, "missing()")
	if _, err := Script(t.Context(), "", io.Discard); err == nil || !strings.Contains(err.Error(), "undefined: missing") {
		t.Errorf("got %v", err)
	}
}
