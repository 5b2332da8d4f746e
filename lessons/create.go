package lessons

import (
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// The underscore keeps the go tool from treating the template's programs as packages.
//
//go:embed _template
var template embed.FS

// Create makes a working pack in dir, named after it. It overwrites nothing.
func Create(dir string) error {
	if err := create(dir); err != nil {
		return fmt.Errorf("cannot make a pack in %s: %w", dir, cause(err))
	}
	return nil
}

func create(dir string) error {
	files, err := fs.Sub(template, "_template")
	if err != nil {
		return err
	}
	top, err := fs.ReadDir(files, ".")
	if err != nil {
		return err
	}
	for _, entry := range top {
		if _, err := os.Lstat(filepath.Join(dir, entry.Name())); err == nil {
			return fmt.Errorf("it already has %s", entry.Name())
		}
	}
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	manifest, err := fs.ReadFile(files, manifestFile)
	if err != nil {
		return err
	}
	if err := os.CopyFS(absolute, files); err != nil {
		return err
	}
	named := strings.Replace(string(manifest), "PACK-NAME", nameFrom(filepath.Base(absolute)), 1)
	return os.WriteFile(filepath.Join(dir, manifestFile), []byte(named), 0o666)
}

var wordsOfName = regexp.MustCompile(`[\p{L}\p{N}][\p{L}\p{M}\p{N}]*`)

// nameFrom turns "My Talk (2)" into "my-talk-2".
func nameFrom(folder string) string {
	name := fmt.Sprintf("%.64s", strings.Join(wordsOfName.FindAllString(strings.ToLower(folder), -1), "-"))
	if name == "" {
		return "pack"
	}
	return name
}
