package runner

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"reentry/lessons"
	"reentry/lessons/workspace"
	"reentry/sim/lab"
)

// Ready returns a [*lessons.LackError] if a lesson's scenario needs something that
// is not installed. For a user's own file, the lab reports that when it runs.
func (r Runner) Ready(s lessons.Scenario) error {
	if s.Runtime != lab.Node || r.InPlace {
		return nil
	}
	lack := &lessons.LackError{}
	if _, err := lab.FindNode(); err != nil {
		lack.Text = "Not run: " + strings.TrimSuffix(err.Error(), ".") + "."
	}
	if s.Package != "" && r.projectOf(s) == "" {
		lack.Text = fmt.Sprintf("%s It needs a package: run \"npm install %s\" in the current folder, or in workspace under $REENTRY_HOME.",
			cmp.Or(lack.Text, "Not run."), s.Package)
	}
	if lack.Text == "" {
		return nil
	}
	return lack
}

// projectOf returns the folder from which a scenario's package can be imported, or "".
func (r Runner) projectOf(s lessons.Scenario) string {
	if s.Package == "" {
		return ""
	}
	current, _ := os.Getwd() // if this fails, only the workspace is searched
	starts := []string{current}
	if r.Lab.Home != "" {
		starts = append(starts, workspace.RootIn(r.Lab.Home))
	}
	for _, start := range starts {
		for dir, below := start, ""; dir != below; dir, below = filepath.Dir(dir), dir {
			if isInstalled(s.Package, dir) {
				return dir
			}
		}
	}
	return ""
}

// isInstalled reports whether a folder's node_modules has a package such as "inngest@4".
func isInstalled(wanted, dir string) bool {
	at := strings.LastIndex(wanted, "@")
	var manifest struct{ Version string }
	data, err := os.ReadFile(filepath.Join(dir, "node_modules", wanted[:max(at, 0)], "package.json"))
	return err == nil && json.Unmarshal(data, &manifest) == nil && strings.HasPrefix(manifest.Version, wanted[at+1:]+".")
}

// Functions returns the IDs of a scenario's Inngest functions. It loads the file, and runs none of them.
func (r Runner) Functions(ctx context.Context, s lessons.Scenario) ([]string, error) {
	s.Function, s.Actions = "\x00", []lessons.Action{{Text: "run"}} // no function has that ID, so the lab lists them
	t, err := r.Run(ctx, s)
	if choices := Choices(err); choices != nil {
		return choices, nil
	}
	if err == nil {
		return nil, errors.New(t.Summary.Cause)
	} else if errors.As(err, new(*lab.Refusal)) {
		return nil, fmt.Errorf("%s has no Inngest functions to choose from", s.Program.File)
	}
	return nil, err
}

// Choices returns the functions to choose from, if that is why a run was refused.
func Choices(err error) []string {
	if refusal, ok := errors.AsType[*lab.Refusal](err); ok && len(refusal.Choices) > 0 {
		return refusal.Choices
	}
	return nil
}
