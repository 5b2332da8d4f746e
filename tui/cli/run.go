package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"reentry/lessons"
	"reentry/sim/lab"
	"reentry/tracer"
	"reentry/tui/internal/flow/runner"
	"reentry/tui/internal/view/timeline"
)

type runOptions struct {
	interrupt string
	db        string
	json      bool
	plan      plan

	lines, stacks, holders bool
	verify                 string // repeat the run until a finding with this code appears; may be anyFinding
	trial                  trialOptions
}

func (a *app) runCommand() *cobra.Command {
	var o runOptions
	cmd := &cobra.Command{
		Use:   "run SCENARIO|FILE",
		Short: "Run a scenario, or a Go or JavaScript file, and print its trace",
		Long: `Run a scenario, or a Go or JavaScript file, and print its trace. A file runs in
this folder, with your permissions and no sandbox. The exit status is 0 only if
it completes.

You can repeat --send, --advance, --pass, --cancel and --do. They happen in the
order given. An ACTION is one of:

  run                  crash before|between|after STEP
  cancel               fail STEP [TIMES]
  advance DURATION     order STEP…
  pass DURATION        send NAME [JSON]
  deadline DURATION    deploy FILE

A STEP is an ID, or ID#N for the Nth step with that ID. If --do comes first, it
replaces the first run, or the scenario's own actions.`,
		Example: `  reentry run replay --interrupt goexit
  reentry run gc/js --json > gc.jsonl
  reentry run order.go --db order.db --send approval=true
  reentry run order.go --do "crash between charge" --do run`,
		Args:              takes(1, 1),
		ValidArgsFunction: a.completeOrFile(scenarioNames),
		RunE:              func(cmd *cobra.Command, args []string) error { return a.run(cmd.Context(), args[0], o) },
	}
	flags := cmd.Flags()
	flags.StringVarP(&o.interrupt, "interrupt", "i", "", "stop each run with the interrupt `NAME`: "+oneOf(interrupts))
	flags.BoolVar(&o.json, "json", false, "print the trace as JSON Lines")
	flags.BoolVar(&o.lines, "lines", false, "add each statement, with the variables in scope")
	flags.BoolVar(&o.stacks, "stacks", false, "add each event's stack frames, and each defer and recover")
	flags.BoolVar(&o.holders, "holders", false, "add what holds each promise that is not finalized")
	flags.Func("db", "keep the memo in `FILE`, and resume from it", func(path string) error {
		if o.db = path; path == "" { // probably an unset shell variable: the memo would silently be lost
			return errors.New("want a file name")
		}
		return nil
	})
	a.addLanguageFlag(cmd, "run a scenario as a learner of `go|js` sees it")
	a.addValueFlags(cmd)
	o.plan.addFlags(cmd)
	flags.StringVar(&o.verify, "verify", "", "run it the way verify does, and add its findings; with =`CODE`, repeat until that finding appears")
	flags.Lookup("verify").NoOptDefVal = anyFinding
	o.trial.addFlags(cmd)
	a.addLimitFlags(cmd)
	completeFlag(cmd, "interrupt", interrupts...)
	return cmd
}

var (
	interrupts       = []string{"panic", "channel", "park", "goexit", "guarded"}
	lessonVariations = []string{"select", "resume"} // accepted, but not listed
)

func (a *app) run(ctx context.Context, name string, o runOptions) error {
	spec, own, err := a.runnable(name)
	if err != nil {
		return err
	}
	spec.Interrupt, spec.DB = cmp.Or(strings.ToLower(o.interrupt), spec.Interrupt), o.db
	spec.Lines, spec.Stacks, spec.Holders = spec.Lines || o.lines, o.stacks, o.holders
	if o.interrupt != "" {
		if err := checkInterrupt(spec); err != nil {
			return err
		}
	}
	if a.runtime != "" && lab.Language(spec.Program.File) != "js" {
		return usagef("%s is not JavaScript, so it takes no runtime", spec.Program.File)
	}
	var t *tracer.Trace
	switch {
	case o.verify == "" && o.trial != trialOptions{}:
		return usagef("--from, --seed, --allow-local and --allow-network need --verify")
	case o.verify == "":
		t, err = a.trace(ctx, spec, o.plan.after(own))
	case o.db != "" || o.lines || o.stacks || o.holders:
		return usagef("--verify can't be used with --db, --lines, --stacks or --holders")
	default:
		t, err = a.showTrial(ctx, spec, o, o.plan.after(own))
	}
	if t == nil || t.Len() == 0 && err != nil || errors.As(err, new(*lab.Refusal)) {
		return err
	}
	if err := errors.Join(err, printTrace(t, o.json, spec.Dir != "")); err != nil {
		return err
	}
	if t.Summary.Outcome != tracer.Completed {
		return errReported
	}
	if t.Header.Language == "js" && t.Header.Interrupt == "" && t.Len() <= 2 { // the trace has only a start and an end
		complain("This ran as a script, and did nothing. A workflow is: async function workflow(step) { … }")
	}
	return nil
}

func checkInterrupt(spec lab.Spec) error {
	known, err := spec.Interrupts()
	switch {
	case slices.Contains(known, spec.Interrupt), known != nil && spec.Interrupt == lab.NoInterrupt, slices.Contains(lessonVariations, spec.Interrupt):
		return nil
	case err != nil:
		return nil // the lab will report the syntax error
	case len(known) == 0:
		return usagef("%s defines no workflow, so it takes no interrupt", spec.Program.File)
	case slices.Contains(interrupts, spec.Interrupt):
		return usagef("%s can use the interrupt %s, but not %s", spec.Program.File, strings.Join(known, " or "), spec.Interrupt)
	}
	return &lessons.UnknownError{What: "interrupt", Name: spec.Interrupt, Known: known}
}

func printTrace(t *tracer.Trace, asJSON, ownFile bool) error {
	switch {
	case asJSON:
		return t.Write(os.Stdout)
	case ownFile:
		return timeline.New(t).ForAuthor().Narrate(os.Stdout)
	}
	return timeline.New(t).Narrate(os.Stdout)
}

// runnable returns what a name stands for: a file, or a scenario.
func (a *app) runnable(name string) (lab.Spec, []lab.Action, error) {
	if !isProgramFile(name) {
		c, err := lessons.Load(a.pack, a.language) // a script gets the same run, whatever the learner chose
		if err != nil {
			return lab.Spec{}, nil, err
		}
		a.warn(c)
		s, err := c.Scenario(name)
		if err == nil {
			actions, err := runner.Actions(s.Actions)
			return a.runner().Spec(s), actions, cmp.Or(err, a.runner().Ready(s))
		}
		if !exists(name) {
			return lab.Spec{}, nil, err
		}
	}
	program, err := lab.ReadProgram(name)
	r := a.runner()
	r.InPlace = true
	return r.Spec(lessons.Scenario{Program: runner.Answer(program)}), []lab.Action{{}}, err
}

// trace performs the actions. With an error it returns the trace so far, if there is one.
func (a *app) trace(ctx context.Context, spec lab.Spec, actions []lab.Action) (t *tracer.Trace, err error) {
	built := showWait("Building " + spec.Program.File)
	session, err := a.runner().Lab.Open(ctx, spec)
	built()
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, session.Close()) }()
	err = session.Finish(ctx, actions...)
	return session.Trace(), err
}

func isProgramFile(name string) bool { return lab.Language(name) != "" }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
