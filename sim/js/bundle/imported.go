package bundle

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"reentry/tracer/textfile"
)

var textExtensions = []string{".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx", ".json", ".txt"}

// readImport returns the text of a file that a program imports, and refuses one
// that is not UTF-8. If it returns no text, esbuild reads the file or reports the error.
//
// Large JSON is best parsed as the program runs, since its syntax tree takes a
// hundred times its size.
func readImport(path string) (text string, isLargeJSON bool, err error) {
	const large = 32 << 10
	extension := strings.ToLower(filepath.Ext(path))
	if !slices.Contains(textExtensions, extension) {
		return "", false, nil
	}
	data, _ := os.ReadFile(path)
	if text, err = textfile.Decode(data); err != nil {
		return "", false, fmt.Errorf("cannot import %s: %w", filepath.Base(path), err)
	}
	return text, extension == ".json" && len(text) > large && json.Valid(textfile.TrimMark(data)), nil
}
