package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"reentry/sim/lab"
	"reentry/sim/verify"
	"reentry/tracer"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/timeline"
)

// A verification is one call of the verify command.
type verification struct {
	*app
	json, allowIncomplete bool
	file                  string
}

func (a *app) verifyCommand() *cobra.Command {
	v := &verification{app: a}
	a.search.Budget, a.search.Events = verify.DefaultBudget, map[string][]json.RawMessage{}
	cmd := &cobra.Command{
		Use:   "verify FILE",
		Short: "Look for what can go wrong in a workflow",
		Long: `Look for what can go wrong in a workflow: kill it at every point, fail each step,
withhold each event, move the clock, and compare each replay with an
uninterrupted execution. Each finding comes with a command that shows it.

This executes your steps hundreds of times. Unless you allow it, they can't send
requests, start programs or change your files. The exit status is 1 if there is
a finding, and 3 if there is none but part of the workflow was not tested.`,
		Example: `  reentry verify order.go
  reentry verify order.ts --input '{"id": 7}' --send 'approval={"ok": true}'
  reentry verify order.go --from HEAD --json`,
		RunE: withArgument(v.run),
	}
	flags := cmd.Flags()
	flags.BoolVar(&v.json, "json", false, "print the findings and a summary as JSON Lines")
	flags.BoolVar(&v.allowIncomplete, "allow-incomplete", false, "exit with status 0, and not 3, if some of the workflow was not tested")
	a.addTrialFlags(cmd)
	flags.Var(durationFlag(&a.search.Budget), "budget", "start no new schedule after `DURATION`")
	flags.Func("send", "set an event's value, which is true by default: `NAME=JSON`; repeat it to send several in order", func(written string) error {
		name, value, err := parseEvent(written)
		a.search.Events[name] = append(a.search.Events[name], value)
		return err
	})
	a.addValueFlags(cmd)
	a.addLimitFlags(cmd)
	return cmd
}

func (v *verification) run(ctx context.Context, file string) error {
	program, err := lab.ReadProgram(file)
	if err != nil {
		return usageError{err}
	}
	opts, err := v.verifyOptions(ctx, program)
	if err != nil {
		return err
	}
	complain(fmt.Sprintf("Verifying %s. This executes its steps hundreds of times.", file))
	done := countSchedules(&opts)
	report, err := verify.Run(ctx, opts)
	if done(); err != nil && ctx.Err() == nil {
		if !errors.As(err, new(*lab.CompileError)) { // which names the file itself
			err = fmt.Errorf("%s: %w", file, err)
		}
		return usageError{err} // status 1 is for a finding
	}
	if v.file = file; v.json {
		v.printJSON(report)
	} else {
		v.print(report)
	}
	if err = errors.Join(err, verdict(len(report.Findings) == 0)); err == nil && !report.Coverage.Complete() && !v.allowIncomplete {
		return errIncomplete
	}
	return err
}

// countSchedules shows a search's progress on standard error, until done is called.
func countSchedules(opts *verify.Options) (done func()) {
	var tried, planned atomic.Int64
	status := func() string { return fmt.Sprintf("%d of %d schedules", tried.Load(), planned.Load()) }
	logged := time.Now()
	opts.Tried = func(cell verify.Cell) {
		tried.Add(1)
		planned.Store(int64(cell.Planned))
		if time.Since(logged) > 5*time.Second && !isScreen(os.Stderr) {
			logged = time.Now()
			complain(status())
		}
	}
	return showProgress(status)
}

func (v *verification) print(r verify.Report) {
	for _, f := range r.Findings {
		path := v.file
		if f.File != "" {
			path = filepath.Join(filepath.Dir(v.file), f.File)
		}
		v.linef("%s:%d: %s: %s", text.Safe(path), f.Line, f.Code, text.Safe(f.Text))
		v.linef("    Show it: reentry %s", strings.Join(each(v.reproduce(f), shellWord), " "))
		v.linef("    Lesson:  reentry %s\n", f.Lesson())
	}
	for _, line := range append(r.Coverage.Notes(v.search.Events), r.Summary()) {
		v.linef("%s", text.Safe(line))
	}
}

func (v *verification) printJSON(r verify.Report) {
	type finding struct {
		Kind      string      `json:"kind"`
		Code      tracer.Code `json:"code"`
		File      string      `json:"file,omitempty"`
		Line      int         `json:"line"`
		Text      string      `json:"text"`
		Lesson    string      `json:"lesson"`
		Reproduce []string    `json:"reproduce"`
	}
	type place struct {
		File string `json:"file"`
		Line int    `json:"line"`
	}
	type summary struct {
		Kind      string   `json:"kind"`
		Schedules int      `json:"schedules"`
		Findings  int      `json:"findings"`
		Planned   int      `json:"planned"`
		Complete  bool     `json:"complete"`
		Stopped   int      `json:"stopped"`
		Unreached []place  `json:"unreached"`
		Notes     []string `json:"notes,omitempty"`
		Text      string   `json:"text"`
	}
	for _, f := range r.Findings {
		v.printJSONLine(finding{"finding", f.Code, f.File, f.Line, f.Text, f.Lesson(), v.reproduce(f)})
	}
	c, unreached := r.Coverage, []place{}
	for _, step := range c.Unreached {
		unreached = append(unreached, place{cmp.Or(step.File, filepath.Base(v.file)), step.Line})
	}
	v.printJSONLine(summary{"summary", c.Tried, len(r.Findings), c.Planned, c.Complete(), c.Stopped, unreached, c.Notes(v.search.Events), r.Summary()})
}

// JSON lets some control characters through to a terminal.
var controlCharacter = regexp.MustCompile(`\p{Cc}`)

func (a *app) printJSONLine(value any) {
	line, _ := json.Marshal(value) // strings and integers always encode
	a.println(controlCharacter.ReplaceAllStringFunc(string(line), func(c string) string { return fmt.Sprintf(`\u%04x`, []rune(c)[0]) }))
}

// reproduce returns the arguments that show a finding.
func (v *verification) reproduce(f verify.Finding) []string {
	t, file := f.Trial, v.file
	if strings.HasPrefix(file, "-") {
		file = "./" + file
	}
	args := []string{"run", file, string("--verify=" + f.Code)}
	flag := func(name, value string, given bool) {
		if given {
			args = append(args, name, value)
		}
	}
	flag("--from", v.from, t.FromOld)
	flag("--runtime", v.runner.Runtime, v.runner.Runtime != "")
	flag("--function", v.runner.Function, v.runner.Function != "")
	flag("--interrupt", t.Interrupt, t.Interrupt != "")
	flag("--seed", fmt.Sprint(t.Seed), t.Seed != 0)
	flag("--input", string(t.Input), t.Input != nil)
	for _, results := range []map[string]json.RawMessage{t.Results, v.runner.Results} {
		for _, step := range slices.Sorted(maps.Keys(results)) {
			flag("--result", step+"="+string(results[step]), true)
		}
	}
	usual := limitFlags(new(lab.DefaultLimits))
	limitFlags(&v.runner.Limits).VisitAll(func(given *pflag.Flag) {
		flag("--"+given.Name, given.DefValue, given.DefValue != usual.Lookup(given.Name).DefValue)
	})
	if v.search.Online {
		args = append(args, "--allow-network")
	} else if v.search.Local {
		args = append(args, "--allow-local")
	}
	for _, action := range t.Actions {
		name := "--do"
		for _, part := range action.Parts() {
			written := part.String()
			if part.Deploys() {
				written = "deploy " + file
			}
			args, name = append(args, name, written), "--and"
		}
	}
	return args
}

// anyFinding is the value of a bare --verify.
const anyFinding = "once"

// addTrialFlags adds the flags that verify shares with run --verify, which shows one of its findings.
func (a *app) addTrialFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.Func("from", "start with the code in `OLD`, a file or a git revision, and then deploy this file",
		nonEmpty(&a.from, "want a file or a git revision"))
	flags.Uint64Var(&a.search.Seed, "seed", 0, "use the seed `N` for combinations of faults and for JavaScript's random numbers")
	flags.BoolVar(&a.search.Local, "allow-local", false, "really send requests to this machine, write files and start programs")
	flags.BoolVar(&a.search.Online, "allow-network", false, "like --allow-local, and also send requests to other machines")
}

func (a *app) verifyOptions(ctx context.Context, program lab.Program) (verify.Options, error) {
	opts, r := a.search, a.runner
	opts.Lab, opts.Program, opts.Dir = r.Lab, program, "."
	opts.Limits, opts.Results, opts.Runtime, opts.Function = r.Limits, r.Results, r.Runtime, r.Function
	if a.from == "" {
		return opts, nil
	}
	old, err := a.oldProgram(ctx, program)
	switch opts.Old = &old; {
	case err != nil:
		return opts, usagef("--from: %w", err)
	case lab.Language(old.File) != lab.Language(program.File):
		return opts, usagef("--from: a deploy cannot change the workflow's language")
	}
	return opts, nil
}

// showTrial is run --verify.
func (a *app) showTrial(ctx context.Context, spec lab.Spec, finding string, actions []lab.Action) (*tracer.Trace, error) {
	opts, err := a.verifyOptions(ctx, spec.Program)
	if err != nil {
		return nil, err
	}
	code := tracer.Code(strings.ToLower(finding))
	if code == anyFinding {
		code = ""
	}
	trial := verify.Trial{Interrupt: spec.Interrupt, FromOld: opts.Old != nil, Seed: opts.Seed, Input: spec.Input, Actions: actions}
	shown, err := verify.Show(ctx, opts, trial, code)
	if err == nil && code != "" && !slices.ContainsFunc(shown.Findings, func(f verify.Finding) bool { return f.Code == code }) {
		complain(fmt.Sprintf("%s did not appear in %s.", code, timeline.Plural(shown.Repeats, "execution")))
	}
	return shown.Trace, err
}
