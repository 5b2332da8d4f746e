package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"reentry/lessons"
	"reentry/sim/lab"
	"reentry/tracer"
	"reentry/tui"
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
}

func (a *app) runCommand() *cobra.Command {
	var o runOptions
	cmd := &cobra.Command{
		Use:   "run SCENARIO|FILE",
		Short: "Run a scenario, or a Go or JavaScript file, and print its trace",
		Long: `Run a scenario, or a Go or JavaScript file, and print its trace. A file runs in
this folder, with your permissions and no sandbox, unless you add --mock. The
exit status is 0 only if it completes.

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
		ValidArgsFunction: a.completeOrFile(scenarioNames),
		RunE:              withArgument(func(ctx context.Context, name string) error { return a.run(ctx, name, o) }),
	}
	flags := cmd.Flags()
	flags.StringVarP(&o.interrupt, "interrupt", "i", "", "stop each run with the interrupt `NAME`: "+lessons.OneOf(interrupts))
	flags.BoolVar(&o.json, "json", false, "print the trace as JSON Lines")
	flags.BoolVar(&o.lines, "lines", false, "add each statement, with the variables in scope")
	flags.BoolVar(&o.stacks, "stacks", false, "add each event's stack frames, and each defer and recover")
	flags.BoolVar(&o.holders, "holders", false, "add what holds each promise that is not finalized")
	flags.Func("db", "keep the memo in `FILE`, and resume from it", nonEmpty(&o.db, "want a file name"))
	a.addLanguageFlag(cmd, "run a scenario as a learner of `go|js` sees it")
	a.addValueFlags(cmd)
	a.addMockFlags(cmd, true)
	o.plan.addFlags(cmd)
	flags.StringVar(&o.verify, "verify", "", "run it the way verify does, and add its findings; with =`CODE`, repeat until that finding appears")
	flags.Lookup("verify").NoOptDefVal = anyFinding
	a.addTrialFlags(cmd)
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
	if a.runner.Runtime != "" && lab.Language(spec.Program.File) != "js" {
		return usagef("%s is not JavaScript, so it takes no runtime", spec.Program.File)
	}
	if !o.plan.replaces {
		o.plan.actions = append(own, o.plan.actions...)
	}
	var t *tracer.Trace
	switch {
	case o.verify == "" && (a.from != "" || a.search.Dir != "" || a.search.Seed != 0 || a.search.Local || a.search.Online):
		return usagef("--from, --dir, --seed, --allow-local and --allow-network need --verify")
	case a.runner.Mocked && o.db != "":
		return usagef("--db can't be used with mocks, because a later run would take their values for real ones")
	case o.verify == "":
		if t, err = a.trace(ctx, spec, o.plan.actions); a.runner.NeedsMocks(spec.Program, t, err) {
			a.advice = runner.MockAdvice
		}
	case o.db != "" || o.lines || o.stacks || o.holders:
		return usagef("--verify can't be used with --db, --lines, --stacks or --holders")
	default:
		t, err = a.showTrial(ctx, spec, o.verify, o.plan.actions)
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
			return a.runner.Spec(s), actions, cmp.Or(err, a.runner.Ready(s))
		}
		if !exists(name) {
			return lab.Spec{}, nil, err
		}
	}
	program, err := lab.ReadProgram(name)
	a.runner.InPlace = true
	return a.runner.Spec(lessons.Scenario{Program: program}), []lab.Action{{}}, err
}

// trace performs the actions. With an error it returns the trace so far, if there is one.
func (a *app) trace(ctx context.Context, spec lab.Spec, actions []lab.Action) (*tracer.Trace, error) {
	built := showWait("Building " + spec.Program.File)
	session, err := a.runner.Lab.Open(ctx, spec)
	built()
	if err != nil {
		return nil, err
	}
	err = session.Finish(ctx, actions...)
	return session.Trace(), errors.Join(err, session.Close())
}

func isProgramFile(name string) bool { return lab.Language(name) != "" }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// A plan is the actions given on the command line, in their order.
type plan struct {
	actions  []lab.Action
	replaces bool // whether they replace the scenario's own actions, instead of following them
}

func (p *plan) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.Func("send", "send the event `NAME[=JSON]`; its value is true by default", func(value string) error {
		name, payload, err := parseEvent(value)
		if err != nil {
			return err
		}
		return p.add("send " + lab.Word(name) + " " + string(payload))
	})
	flags.Func("advance", "move the clock forward by `DURATION`, such as 72h or 3d", p.adder("advance"))
	flags.Func("pass", "let `DURATION` pass, and wake the workflow each time that it is due", p.adder("pass"))
	flags.BoolFunc("cancel", "ask the workflow to stop", valueless(func() error { return p.add("cancel") }))
	flags.Func("do", "do `ACTION`, such as \"crash after charge\"", func(value string) error {
		p.replaces = p.replaces || len(p.actions) == 0
		return p.add(value)
	})
	flags.Func("and", "do `ACTION` together with the one before, with no run between them", func(value string) error {
		if len(p.actions) == 0 {
			return errors.New("it must come after another action")
		}
		action, err := parseAction(value)
		p.actions[len(p.actions)-1] = p.actions[len(p.actions)-1].And(action)
		return err
	})
}

// parseEvent reads NAME[=JSON].
func parseEvent(written string) (name string, value json.RawMessage, err error) {
	name, payload, hasValue := strings.Cut(written, "=")
	switch {
	case !hasValue:
		payload = "true"
	case strings.TrimSpace(payload) == "": // probably an unset shell variable, which must not be read as true
		return "", nil, errors.New("want a value after =, such as true")
	}
	_, err = lab.ParseAction("send " + lab.Word(name) + " " + payload)
	return name, json.RawMessage(payload), err
}

func (p *plan) add(written string) error {
	action, err := parseAction(written)
	p.actions = append(p.actions, action)
	return err
}

func parseAction(written string) (lab.Action, error) {
	verb, file, _ := strings.Cut(strings.TrimSpace(written), " ")
	if !strings.EqualFold(verb, "deploy") || file == "" {
		return lab.ParseAction(written)
	}
	program, err := lab.ReadProgram(strings.TrimSpace(file))
	return lab.Deploy(program), err
}

func (p *plan) adder(verb string) func(string) error {
	return func(value string) error { return p.add(verb + " " + value) }
}

func (a *app) viewCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "view TRACE",
		Short: "Step through a saved trace",
		Long: `Step through a trace that reentry run --json saved. Nothing is run. Without a
terminal, the trace is printed as reentry run prints it.`,
		Example: `  reentry run gc --json > gc.jsonl
  reentry view gc.jsonl`,
		RunE: func(cmd *cobra.Command, args []string) error {
			t, err := readTrace(args[0])
			if err != nil {
				return err
			}
			if !hasScreen() {
				return printTrace(t, false, false)
			}
			return a.onScreen(cmd.Context(), nil, func(ui tui.App) error { return ui.View(cmd.Context(), filepath.Base(args[0]), t) })
		},
	}
}

func readTrace(path string) (*tracer.Trace, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil, fmt.Errorf("%s is a folder, not a trace", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // it was only read
	defer showWait("Reading " + filepath.Base(path))()
	t, err := tracer.Read(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return t, nil
}
