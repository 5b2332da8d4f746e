// Package runner runs a lesson's scenarios in the lab.
package runner

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"reentry/lessons"
	"reentry/lessons/workspace"
	"reentry/sim/lab"
	"reentry/sim/mock"
	"reentry/sim/verify"
	"reentry/tracer"
)

// A Runner runs scenarios.
type Runner struct {
	Lab    lab.Lab
	Limits lab.Limits // zero for the defaults

	Input   json.RawMessage            // replaces the scenario's input, unless it is nil
	Results map[string]json.RawMessage // as [lab.Spec] takes them

	Runtime, Function string     // as [lab.Spec] takes them
	Spare             *lab.Spare // likewise; may be nil

	Mocked bool        // the program is sealed, and mocks answer its calls
	Mocks  mock.Worlds // nil to search for them

	// InPlace is for a user's own file, which runs in the caller's folder with
	// real time. Otherwise each execution has a temporary folder and a simulated clock.
	InPlace bool
}

// Spec returns what the lab is to open for a scenario.
func (r Runner) Spec(s lessons.Scenario) lab.Spec {
	if dir := r.projectOf(s); dir != "" { // the program is treated as if it were saved beside its package
		s.Program.Path = filepath.Join(dir, s.Program.File)
	}
	spec := lab.Spec{Program: s.Program, Interrupt: s.Interrupt, Durable: s.Durable, Limits: r.Limits}
	spec.Stacks, spec.Lines, spec.Holders = true, s.Lines, !s.Lines // watching variables would itself keep them alive
	if spec.Input, spec.Results = r.Input, r.Results; r.Input == nil && s.Input != "" {
		spec.Input = json.RawMessage(s.Input)
	}
	if len(s.Results) > 0 {
		spec.Results = s.Results
	}
	spec.Runtime, spec.Function = cmp.Or(r.Runtime, s.Runtime), cmp.Or(s.Function, r.Function)
	if r.InPlace {
		spec.Dir, spec.RealTime, spec.Spare = ".", true, r.Spare
	}
	if r.Mocked {
		spec.Simulation = &lab.Simulation{FindsMocks: true, Saved: r.Mocks}
	}
	return spec
}

// Actions returns a scenario's or a beat's actions as the lab takes them.
func Actions(written []lessons.Action) ([]lab.Action, error) {
	actions := make([]lab.Action, len(written))
	for i, action := range written {
		var err error
		if action.Deploy != nil {
			actions[i] = lab.Deploy(*action.Deploy)
		} else if actions[i], err = lab.ParseAction(action.Text); err != nil {
			return nil, err
		}
	}
	return actions, nil
}

// Run does a scenario's actions, and returns the trace. It is a [lessons.Runner].
func (r Runner) Run(ctx context.Context, s lessons.Scenario) (*tracer.Trace, error) {
	actions, err := Actions(s.Actions)
	if err != nil {
		return nil, err
	}
	if err := r.Ready(s); err != nil {
		return nil, err
	}
	return r.Lab.Run(ctx, r.Spec(s), actions...)
}

// Open opens a session for a scenario, and does none of its actions.
func (r Runner) Open(ctx context.Context, s lessons.Scenario) (*lab.Session, error) {
	if err := r.Ready(s); err != nil {
		return nil, err
	}
	return r.Lab.Open(ctx, r.Spec(s))
}

// VerifyOptions returns the search for a scenario's code. If the scenario
// deploys, the last code is verified, and some executions begin on the first.
func (r Runner) VerifyOptions(s lessons.Scenario) verify.Options {
	spec := r.Spec(s)
	opts := verify.Options{
		Lab: r.Lab, Program: spec.Program, Limits: spec.Limits, Inputs: []json.RawMessage{spec.Input}, Results: spec.Results, Dir: spec.Dir,
		Runtime: spec.Runtime, Function: spec.Function, Mocks: r.Mocks, Events: map[string][]json.RawMessage{},
	}
	if s.Newest() != s.Program {
		opts.Program, opts.Old = s.Newest(), &spec.Program
	}
	return opts
}

// Verify is a [lessons.Verifier].
func (r Runner) Verify(ctx context.Context, s lessons.Scenario, counts func(verify.Finding) bool) (verify.Finding, *tracer.Trace, error) {
	opts := r.VerifyOptions(s)
	opts.SinglesOnly, opts.Strict = true, true // combinations would make a verdict slow
	report, err := verify.Run(ctx, opts)
	i := slices.IndexFunc(report.Findings, counts)
	if err == nil && report.Coverage.Tried == 0 {
		err = errors.New(report.Summary())
	}
	if err != nil || i < 0 {
		return verify.Finding{}, nil, err
	}
	found := report.Findings[i]
	shown, err := verify.Show(ctx, opts, found.Trial, found.Code)
	return found, shown.Trace, err
}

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
	ids, err := r.Lab.Functions(ctx, r.Spec(s))
	if errors.As(err, new(*lab.Refusal)) {
		return nil, fmt.Errorf("%s has no Inngest functions to choose from", s.Program.File)
	}
	return ids, err
}

// Choices returns the functions to choose from, if that is why a run was refused.
func Choices(err error) []string {
	if refusal, ok := errors.AsType[*lab.Refusal](err); ok && len(refusal.Choices) > 0 {
		return refusal.Choices
	}
	return nil
}

// MockAdvice goes with [Runner.NeedsMocks].
const MockAdvice = "To run it without keys, a database or a network, add --mock."

var (
	// Packages give these errors no common code, and a step's saved error has only its message.
	lacksService = regexp.MustCompile(`ECONNREFUSED|ENOTFOUND|EAI_AGAIN|ENETUNREACH|fetch failed|\b[A-Z_]+_(KEY|TOKEN|SECRET|URL|URI|PASSWORD|DSN)\b|prisma generate|\.prisma/client|` +
		`(?i:(api|secret|supabase)[ _-]?(key|url)|environment variable|connection (string|error)|credentials|reach database|authentication failed|^Failed query|URL from undefined)`)
	ownMistake = regexp.MustCompile(`Cannot (read|destructure|access) | is not a function|(^|ReferenceError: )\w+ is not defined$`)
)

// NeedsMocks reports whether a user's file failed for lack of a key, a service or a client package. The trace may be nil.
func (r Runner) NeedsMocks(program lab.Program, t *tracer.Trace, err error) bool {
	switch {
	case r.Mocked || !r.InPlace || lab.Language(program.File) != "js":
		return false
	case errors.As(err, new(*lab.CompileError)):
		interrupts, _ := lab.Spec{Program: program, Runtime: r.Runtime}.Interrupts() // which replaces the client packages
		return interrupts != nil
	}
	return err == nil && t != nil && t.Header.Runtime == lab.Node && (t.Summary.Outcome == tracer.Failed || t.Summary.Outcome == tracer.Crashed) &&
		lacksService.MatchString(t.Summary.Cause) && !ownMistake.MatchString(t.Summary.Cause)
}
