package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"reentry/sim/lab"
	"reentry/sim/verify"
	"reentry/tracer"
	"reentry/tui/internal/view/timeline"
)

// trialOptions are the flags that verify shares with run --verify, which shows one of its findings.
type trialOptions struct {
	from   string
	seed   uint64
	local  bool
	online bool
}

// anyFinding is the value of a bare --verify.
const anyFinding = "once"

func (o *trialOptions) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.Func("from", "start with the code in `OLD`, a file or a git revision, and then deploy this file", func(old string) error {
		if o.from = old; old == "" { // probably an unset shell variable: deploys would silently not be tested
			return errors.New("want a file or a git revision")
		}
		return nil
	})
	flags.Uint64Var(&o.seed, "seed", 0, "use the seed `N` for combinations of faults and for JavaScript's random numbers")
	flags.BoolVar(&o.local, "allow-local", false, "really send requests to this machine, write files and start programs")
	flags.BoolVar(&o.online, "allow-network", false, "like --allow-local, and also send requests to other machines")
}

// verifyOptions also returns a function to call when they are no longer needed, even after an error.
func (a *app) verifyOptions(ctx context.Context, program lab.Program, o trialOptions) (_ verify.Options, release func(), _ error) {
	opts := verify.Options{
		Lab: a.runner().Lab, Program: program, Limits: a.limits, Inputs: a.inputs, Results: a.results, Seed: o.seed, Online: o.online,
		Runtime: a.runtime, Function: a.function, Dir: ".", Local: o.local,
	}
	if o.from == "" {
		return opts, func() {}, nil
	}
	old, release, err := oldProgram(ctx, program, o.from)
	if err == nil && lab.Language(old.File) != lab.Language(program.File) {
		err = errors.New("a deploy cannot change the workflow's language")
	}
	if opts.Old = &old; err != nil {
		return opts, release, usagef("--from: %w", err)
	}
	return opts, release, nil
}

// oldProgram reads a file, or else the program's own file at a revision.
func oldProgram(ctx context.Context, program lab.Program, from string) (old lab.Program, release func(), err error) {
	if exists(from) || isProgramFile(from) {
		old, err = lab.ReadProgram(from)
		return old, func() {}, err
	}
	if old, release, err = programAt(ctx, program, from); err != nil {
		err = fmt.Errorf("%q is not a file, and git can't find %s at that revision: %w", from, program.File, err)
	}
	return old, release, err
}

// showTrial is run --verify.
func (a *app) showTrial(ctx context.Context, spec lab.Spec, o runOptions, actions []lab.Action) (*tracer.Trace, error) {
	opts, release, err := a.verifyOptions(ctx, spec.Program, o.trial)
	defer release()
	if err != nil {
		return nil, err
	}
	code := tracer.Code(strings.ToLower(o.verify))
	if code == anyFinding {
		code = ""
	}
	trial := verify.Trial{Interrupt: spec.Interrupt, FromOld: opts.Old != nil, Seed: o.trial.seed, Input: spec.Input, Actions: actions}
	shown, err := verify.Show(ctx, opts, trial, code)
	if err == nil && code != "" && !slices.ContainsFunc(shown.Findings, func(f verify.Finding) bool { return f.Code == code }) {
		complain(fmt.Sprintf("%s did not appear in %s.", code, timeline.Plural(shown.Repeats, "execution")))
	}
	return shown.Trace, err
}

// escapeControls escapes the control characters that JSON lets through to a terminal.
func escapeControls(encoded string) string {
	var safe strings.Builder
	for _, r := range encoded {
		if unicode.IsControl(r) {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}
