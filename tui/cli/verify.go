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
	"reentry/sim/mock"
	"reentry/sim/verify"
	"reentry/tracer"
	"reentry/tui/internal/view/timeline"
)

// A verification is one call of the verify command.
type verification struct {
	*app
	json, allowIncomplete bool
	isProject             bool
	saveTo                string // the file for the mocks
}

// A target is one workflow to verify, or a file that could not be loaded.
type target struct {
	file string // as the user would name it
	verify.Options
	verify.Report
}

func (a *app) verifyCommand() *cobra.Command {
	v := &verification{app: a}
	a.search.Events = map[string][]json.RawMessage{}
	cmd := &cobra.Command{
		Use:   "verify FILE|DIR",
		Short: "Look for what can go wrong in a workflow",
		Long: `Look for what can go wrong in a workflow: kill it at every point, fail each step,
withhold each event, move the clock, and compare each replay with an
uninterrupted execution. Each finding comes with a command that shows it.
Given a folder, it verifies every Inngest function in it.

This executes your steps hundreds of times. Unless you allow it, they can't send
requests, start programs or change your files. The exit status is 1 if there is
a finding, and 3 if there is none but part of the workflow was not tested.`,
		Example: `  reentry verify order.go
  reentry verify .
  reentry verify order.ts --input '{"id": 7}' --send 'approval={"ok": true}'
  reentry verify order.go --from HEAD --json`,
		RunE: withArgument(v.run),
	}
	flags := cmd.Flags()
	flags.BoolVar(&v.json, "json", false, "print the findings and a summary as JSON Lines")
	flags.BoolVar(&v.allowIncomplete, "allow-incomplete", false, "exit with status 0, and not 3, if some of the workflow was not tested")
	a.addTrialFlags(cmd)
	flags.Var(durationFlag(&a.search.Budget), "budget", "start no new schedule after `DURATION` (default 30s for each function)")
	flags.Lookup("budget").DefValue = ""
	flags.Func("send", "set an event's value, which is true by default: `NAME=JSON`; repeat it to send several in order", func(written string) error {
		name, value, err := parseEvent(written)
		a.search.Events[name] = append(a.search.Events[name], value)
		return err
	})
	a.addValueFlags(cmd)
	a.addMockFlags(cmd, false)
	flags.Func("save-mocks", "write the input and the mock values to `FILE`, for you to edit", nonEmpty(&v.saveTo, "want a file name"))
	a.addLimitFlags(cmd)
	return cmd
}

func (v *verification) run(ctx context.Context, path string) error {
	saved, err := v.savedMocks()
	if err != nil {
		return usagef("--save-mocks: %w", err)
	}
	pool := lab.NewPool()
	defer pool.Close()
	targets, unloaded, err := v.targetsIn(ctx, pool, path)
	if err != nil {
		return usageError{err}
	}
	all := each(targets, func(t *target) verify.Options { return t.Options })
	done := countSchedules(all)
	for i, report := range verify.RunAll(ctx, pool, all) {
		targets[i].Report = report
	}
	if done(); !v.isProject && targets[0].Err != nil {
		return usageError{targets[0].failure()} // status 1 is for a finding
	}
	r := v.results(append(targets, unloaded...))
	v.print(r)
	if v.saveTo != "" && ctx.Err() == nil {
		if err := saveMocks(v.saveTo, saved, targets); err != nil {
			return usagef("--save-mocks: %w", err)
		}
	}
	if err = errors.Join(ctx.Err(), verdict(r.Findings == 0)); err == nil && !r.Complete && !v.allowIncomplete {
		return errIncomplete
	}
	return err
}

// savedMocks returns what the file for --save-mocks holds, so that other functions keep their values.
func (v *verification) savedMocks() (mock.Worlds, error) {
	switch info, err := os.Stat(v.saveTo); {
	case v.saveTo != "" && (v.search.Local || v.search.Online):
		return nil, errNoMocks
	case err == nil && info.Size() > 0:
		return mock.ReadFile(v.saveTo)
	}
	_, err := os.Stat(filepath.Dir(v.saveTo))
	return mock.Worlds{}, err
}

var errNoMocks = errors.New("there are no mocks with --allow-local or --allow-network")

func saveMocks(path string, saved mock.Worlds, targets []*target) error {
	files := map[string]string{}
	for _, t := range targets {
		for id, worlds := range t.Report.Mocks {
			if files[id] != "" {
				return fmt.Errorf("%s and %s both have a function with the ID %q: give each a file of mocks of its own", files[id], t.file, id)
			}
			saved[id], files[id] = worlds, t.file
		}
	}
	return os.WriteFile(path, saved.Encode(), 0o666)
}

func (v *verification) targetsIn(ctx context.Context, pool *lab.Pool, path string) (targets, unloaded []*target, err error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		v.isProject = true
		if targets, unloaded, err = v.functionsIn(ctx, pool, path); err == nil && len(targets) > 0 {
			complain(fmt.Sprintf("Verifying %s. This executes each step hundreds of times.", timeline.Plural(len(targets), "function")))
		}
		return targets, unloaded, err
	}
	program, err := lab.ReadProgram(path)
	if err != nil {
		return nil, nil, err
	}
	t := &target{file: path}
	if t.Options, err = v.verifyOptions(ctx, program); err == nil {
		complain(fmt.Sprintf("Verifying %s. This executes its steps hundreds of times.", path))
	}
	return []*target{t}, nil, err
}

// failure is the target's error, after the path of its file.
func (t *target) failure() error {
	if failed, ok := errors.AsType[*lab.CompileError](t.Err); ok {
		return &lab.CompileError{File: t.file, Problems: failed.Problems}
	}
	return fmt.Errorf("%s: %w", t.file, t.Err)
}

// countSchedules shows the searches' progress on standard error, until done is called.
func countSchedules(all []verify.Options) (done func()) {
	var tried, planned, logged atomic.Int64
	status := func() string { return fmt.Sprintf("%d of %d schedules", tried.Load(), planned.Load()) }
	began := time.Now()
	for i := range all {
		counted := 0
		all[i].Tried = func(cell verify.Cell) {
			tried.Add(1)
			planned.Add(int64(cell.Planned - counted))
			counted = cell.Planned
			if period := int64(time.Since(began) / (5 * time.Second)); logged.Swap(period) < period && !isScreen(os.Stderr) {
				complain(status())
			}
		}
	}
	return showProgress(status)
}

// JSON lets some control characters through to a terminal.
var controlCharacter = regexp.MustCompile(`\p{Cc}`)

func (a *app) printJSONLine(value any) {
	line, _ := json.Marshal(value) // strings and integers always encode
	a.println(controlCharacter.ReplaceAllStringFunc(string(line), func(c string) string { return fmt.Sprintf(`\u%04x`, []rune(c)[0]) }))
}

// reproduce returns the arguments that show a finding.
func (v *verification) reproduce(in *target, f verify.Finding) []string {
	t, file := f.Trial, in.file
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
	flag("--function", in.Function, in.Function != "")
	flag("--dir", in.Dir, in.Dir != ".")
	flag("--mocks", v.mocksFile, v.mocksFile != "")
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
	flags.Func("dir", "use `DIR` as the workflow's working folder", nonEmpty(&a.search.Dir, "want a folder"))
	flags.Uint64Var(&a.search.Seed, "seed", 0, "use the seed `N` for combinations of faults and for JavaScript's random numbers")
	flags.BoolVar(&a.search.Local, "allow-local", false, "really send requests to this machine, write files and start programs")
	flags.BoolVar(&a.search.Online, "allow-network", false, "like --allow-local, and also send requests to other machines")
}

func (a *app) verifyOptions(ctx context.Context, program lab.Program) (verify.Options, error) {
	opts, r := a.search, a.runner
	opts.Lab, opts.Program, opts.Dir = r.Lab, program, cmp.Or(opts.Dir, ".")
	opts.Limits, opts.Results, opts.Runtime, opts.Function = r.Limits, r.Results, r.Runtime, r.Function
	if opts.Mocks = r.Mocks; r.Mocked && (opts.Local || opts.Online) {
		return opts, usageError{errNoMocks}
	}
	if info, err := os.Stat(opts.Dir); err != nil || !info.IsDir() {
		return opts, usagef("--dir: %s is not a folder", opts.Dir)
	}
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
