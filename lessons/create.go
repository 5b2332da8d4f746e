package lessons

import (
	"cmp"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"reentry/tracer/textfile"
)

// The underscore keeps the go tool from treating the template's programs as packages.
//
//go:embed _template
var template embed.FS

// Create makes a working pack in dir, named after it. It overwrites nothing.
func Create(dir string) error {
	if err := create(dir); err != nil {
		return fmt.Errorf("cannot make a pack in %s: %w", dir, textfile.Cause(err))
	}
	return nil
}

func create(dir string) error {
	files, _ := fs.Sub(template, "_template") // these fail only for an invalid name
	top, _ := fs.Glob(files, "*")
	for _, name := range top {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return fmt.Errorf("it already has %s", name)
		}
	}
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	if err := os.CopyFS(absolute, files); err != nil {
		return err
	}
	manifest, _ := fs.ReadFile(files, manifestFile) // it is embedded
	named := strings.Replace(string(manifest), "PACK-NAME", nameFrom(filepath.Base(absolute)), 1)
	return os.WriteFile(filepath.Join(dir, manifestFile), []byte(named), 0o666)
}

var wordsOfName = regexp.MustCompile(`[\p{L}\p{N}][\p{L}\p{M}\p{N}]*`)

// nameFrom turns "My Talk (2)" into "my-talk-2".
func nameFrom(folder string) string {
	words := wordsOfName.FindAllString(strings.ToLower(folder), -1)
	return fmt.Sprintf("%.64s", cmp.Or(strings.Join(words, "-"), "pack"))
}
