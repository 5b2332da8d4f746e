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
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"reentry/sim/lab"
	"reentry/sim/verify"
	"reentry/tracer"
	"reentry/tui/internal/view/text"
)

type verifyOptions struct {
	trialOptions
	json, allowIncomplete bool
	budget                time.Duration
	events                map[string][]json.RawMessage
}

func (a *app) verifyCommand() *cobra.Command {
	o := verifyOptions{budget: verify.DefaultBudget, events: map[string][]json.RawMessage{}}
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
		Args: takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error { return a.verify(cmd.Context(), args[0], o) },
	}
	flags := cmd.Flags()
	flags.BoolVar(&o.json, "json", false, "print the findings and a summary as JSON Lines")
	flags.BoolVar(&o.allowIncomplete, "allow-incomplete", false, "exit with status 0, and not 3, if some of the workflow was not tested")
	o.addFlags(cmd)
	flags.Var(durationFlag(&o.budget), "budget", "start no new schedule after `DURATION`")
	flags.Func("send", "set an event's value, which is true by default: `NAME=JSON`; repeat it to send several in order", func(written string) error {
		name, value, err := parseEvent(written)
		o.events[name] = append(o.events[name], value)
		return err
	})
	a.addValueFlags(cmd)
	a.addLimitFlags(cmd)
	return cmd
}

func (a *app) verify(ctx context.Context, file string, o verifyOptions) error {
	program, err := lab.ReadProgram(file)
	if err != nil {
		return usageError{err}
	}
	opts, release, err := a.verifyOptions(ctx, program, o.trialOptions)
	defer release()
	if err != nil {
		return err
	}
	complain(fmt.Sprintf("Verifying %s. This executes its steps hundreds of times.", file))
	progress := scheduleCounter{shown: time.Now()}
	opts.Events, opts.Budget, opts.Tried = o.events, o.budget, progress.tried
	report, err := verify.Run(ctx, opts)
	if progress.end(); err != nil && ctx.Err() == nil {
		if !errors.As(err, new(*lab.CompileError)) { // which names the file itself
			err = fmt.Errorf("%s: %w", file, err)
		}
		return usageError{err} // status 1 is for a finding
	}

	r := verifyReport{Report: report, app: a, file: file, options: o}
	out := &printer{}
	if o.json {
		r.printJSON(out)
	} else {
		r.print(out)
	}
	if err = errors.Join(err, out.verdict(len(report.Findings) == 0)); err == nil && !report.Coverage.Complete() && !o.allowIncomplete {
		return errIncomplete
	}
	return err
}

// A scheduleCounter shows the search's progress on standard error.
type scheduleCounter struct {
	cells int
	shown time.Time
	wipe  string
}

func (p *scheduleCounter) tried(cell verify.Cell) {
	p.cells++
	every, end := 5*time.Second, "\n" // for a log file
	if isScreen(os.Stderr) {
		every, end, p.wipe = 100*time.Millisecond, "", "\r\x1b[K"
	}
	if time.Since(p.shown) > every {
		p.shown = time.Now()
		_, _ = fmt.Fprintf(os.Stderr, "%s%d of %d schedules%s", p.wipe, p.cells, cell.Planned, end)
	}
}

func (p *scheduleCounter) end() { _, _ = fmt.Fprint(os.Stderr, p.wipe) }

type verifyReport struct {
	verify.Report
	app     *app
	file    string
	options verifyOptions
}

func (r verifyReport) print(out *printer) {
	for _, f := range r.Findings {
		out.linef("%s:%d: %s: %s", text.Safe(r.pathOf(f)), f.Line, f.Code, text.Safe(f.Text))
		out.linef("    Show it: reentry %s", shellWords(r.reproduce(f)))
		out.linef("    Lesson:  reentry %s\n", f.Lesson())
	}
	for _, note := range r.Coverage.Notes(r.options.events) {
		out.linef("%s", text.Safe(note))
	}
	out.linef("%s", text.Safe(r.Summary()))
}

// pathOf returns the file that a finding is in.
func (r verifyReport) pathOf(f verify.Finding) string {
	if f.File == "" {
		return r.file
	}
	return filepath.Join(filepath.Dir(r.file), f.File)
}

func (r verifyReport) printJSON(out *printer) {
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
		printJSONLine(out, finding{"finding", f.Code, f.File, f.Line, f.Text, f.Lesson(), r.reproduce(f)})
	}
	c, unreached := r.Coverage, []place{}
	for _, step := range c.Unreached {
		unreached = append(unreached, place{cmp.Or(step.File, filepath.Base(r.file)), step.Line})
	}
	printJSONLine(out, summary{"summary", c.Tried, len(r.Findings), c.Planned, c.Complete(), c.Stopped, unreached, c.Notes(r.options.events), r.Summary()})
}

func printJSONLine[T any](out *printer, value T) {
	line, _ := json.Marshal(value) // strings and integers always encode
	if out.err == nil {
		_, out.err = fmt.Println(escapeControls(string(line)))
	}
}

// reproduce returns the arguments that show a finding.
func (r verifyReport) reproduce(f verify.Finding) []string {
	t, file := f.Trial, r.file
	if strings.HasPrefix(file, "-") {
		file = "./" + file
	}
	args := []string{"run", file, string("--verify=" + f.Code)}
	flag := func(name, value string, given bool) {
		if given {
			args = append(args, name, value)
		}
	}
	flag("--from", r.options.from, t.FromOld)
	flag("--runtime", r.app.runtime, r.app.runtime != "")
	flag("--function", r.app.function, r.app.function != "")
	flag("--interrupt", t.Interrupt, t.Interrupt != "")
	flag("--seed", fmt.Sprint(t.Seed), t.Seed != 0)
	flag("--input", string(t.Input), t.Input != nil)
	for _, results := range []map[string]json.RawMessage{t.Results, r.app.results} {
		for _, step := range slices.Sorted(maps.Keys(results)) {
			flag("--result", step+"="+string(results[step]), true)
		}
	}
	given, usual := r.app.limits, lab.DefaultLimits
	flag("--timeout", given.Time.String(), given.Time != usual.Time)
	flag("--max-events", fmt.Sprint(given.Events), given.Events != usual.Events)
	flag("--max-output", fmt.Sprint(given.Output), given.Output != usual.Output)
	flag("--max-result", fmt.Sprint(given.Result), given.Result != usual.Result)
	flag("--max-memory", fmt.Sprint(given.Memory), given.Memory != usual.Memory)
	if r.options.online {
		args = append(args, "--allow-network")
	} else if r.options.local {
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

func shellWords(args []string) string { return strings.Join(each(args, shellWord), " ") }
