package inngest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// oldestMinor is the first release of version 3 that reports a step's failure as the step's own.
const oldestMinor = 12

// CheckVersion returns the SDK's major version, given a file of its package, or an error if it is unsupported.
func CheckVersion(file string) (major string, _ error) {
	for dir := filepath.Dir(file); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		var manifest struct{ Version string }
		text, _ := os.ReadFile(filepath.Join(dir, "package.json")) // it may be further up
		if json.Unmarshal(text, &manifest) != nil || manifest.Version == "" {
			continue
		}
		var minor int
		major, rest, _ := strings.Cut(manifest.Version, ".")
		_, _ = fmt.Sscanf(rest, "%d", &minor) // one that can't be read counts as 0
		if major != "4" && (major != "3" || minor < oldestMinor) {
			return "", fmt.Errorf("the Inngest SDK in %s is version %s, and reentry works only with 3.%d to 4.x", dir, manifest.Version, oldestMinor)
		}
		return major, nil
	}
	return "", fmt.Errorf("cannot tell which version of the Inngest SDK %s belongs to: install it again", file)
}

// Choose returns the function with the given ID or, if id is empty, the file's only
// exported function. If that is ambiguous or missing, it returns the IDs to choose from.
func Choose(functions []Function, file, id string) (_ Function, choices []string, _ error) {
	var only Function
	for _, fn := range functions {
		if !fn.Exported {
			continue
		}
		if id != "" && (id == fn.ID || id == fn.Slug) {
			return fn, nil, nil
		}
		only, choices = fn, append(choices, cmp.Or(fn.ID, fn.Slug)) // a function with no ID uses its app's
	}
	list := strings.Join(choices, ", ")
	switch {
	case len(choices) == 0:
		return Function{}, nil, fmt.Errorf("%s exports no Inngest function: export what createFunction returns, by name, by default or in an array", file)
	case id != "":
		return Function{}, choices, fmt.Errorf("%s exports no function with the ID %q: choose from %s", file, id, list)
	case len(choices) > 1:
		return Function{}, choices, fmt.Errorf("%s exports %d functions: choose one with --function, from %s", file, len(choices), list)
	}
	return only, nil, nil
}
