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
)

// rehearsalOptions are what verify shares with the run that shows one of its findings.
type rehearsalOptions struct {
	from   string
	seed   uint64
	local  bool
	online bool
}

// anyFinding is the value of a bare --verify.
const anyFinding = "once"

func (o *rehearsalOptions) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.Func("from", "begin on the code in `OLD`, a file or a git revision, and deploy this", func(old string) error {
		if o.from = old; old == "" { // as an unset variable gives: deploys would silently go untried
			return errors.New("want a file or a git revision")
		}
		return nil
	})
	flags.Uint64Var(&o.seed, "seed", 0, "draw combinations and JavaScript's random numbers from `N`")
	flags.BoolVar(&o.local, "allow-local", false, "let requests to this machine, file writes and started programs really happen")
	flags.BoolVar(&o.online, "allow-network", false, "as --allow-local, and let requests reach other machines")
}

// verifyOptions also returns what to call once they have been used, even after an error.
func (a *app) verifyOptions(ctx context.Context, program lab.Program, o rehearsalOptions) (_ verify.Options, release func(), _ error) {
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
		err = fmt.Errorf("%q is no file, and git has no %s at such a revision: %w", from, program.File, err)
	}
	return old, release, err
}

// showTrial is run --verify.
func (a *app) showTrial(ctx context.Context, spec lab.Spec, o runOptions, actions []lab.Action) (*tracer.Trace, error) {
	opts, release, err := a.verifyOptions(ctx, spec.Program, o.rehearsal)
	defer release()
	if err != nil {
		return nil, err
	}
	code := tracer.Code(strings.ToLower(o.verify))
	if code == anyFinding {
		code = ""
	}
	trial := verify.Trial{Interrupt: spec.Interrupt, FromOld: opts.Old != nil, Seed: o.rehearsal.seed, Input: spec.Input, Actions: actions}
	shown, err := verify.Show(ctx, opts, trial, code)
	if err == nil && code != "" && !slices.ContainsFunc(shown.Findings, func(f verify.Finding) bool { return f.Code == code }) {
		complain(fmt.Sprintf("%s did not show in %s.", code, count(shown.Repeats, "run")))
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
