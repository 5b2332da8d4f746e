//go:build !js

package lab

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"reentry/sim/lab/internal/builddir"
)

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
