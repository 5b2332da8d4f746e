package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"reentry/lessons"
	"reentry/lessons/disk"
	"reentry/tracer"
	"reentry/tracer/textfile"
	"reentry/tui/internal/output/browser/wasm"
	"reentry/tui/internal/output/export"
)

func (a *app) exportCommand() *cobra.Command {
	var format, output, site string
	cmd := &cobra.Command{
		Use:   "export [LESSON|TRACE]",
		Short: "Turn a lesson or a saved trace into a file to hand out",
		Long: `Turn a lesson, or a trace that reentry run --json saved, into an interactive page
(html), an asciicast (cast), a handout (md) or Chrome trace JSON (perfetto).
A failed export leaves an existing file unchanged.

Use --agenda instead of LESSON to export a whole talk. Use --site to write the
course, or that agenda, as a website.`,
		Example: `  reentry export replay --format html -o replay.html
  reentry export order.jsonl --format perfetto -o order.json
  reentry export --agenda talk -o talk.md
  reentry export --site public`,
		ValidArgsFunction: a.completeOrFile(lessonIDs),
		RunE: withArgument(func(ctx context.Context, name string) error {
			switch whole := site != "" || a.agenda != ""; {
			case whole && name != "":
				return usagef("unexpected argument %q", name)
			case !whole && name == "":
				return usagef("export needs LESSON|TRACE")
			case site == "":
				return a.exportFile(ctx, name, format, output)
			case format != "" || output != "":
				return usagef("--site writes pages into %s, so it takes neither -o nor --format", site)
			}
			return a.exportSite(ctx, site)
		}),
	}
	cmd.Flags().StringVar(&format, "format", "", "`NAME` of the format: "+lessons.OneOf(formatNames())+"; by default the one that FILE's name ends in")
	cmd.Flags().StringVarP(&output, "output", "o", "", "write to `FILE`, or with - to standard output")
	cmd.Flags().StringVar(&site, "site", "", "write an index and a page for each lesson and exercise into `DIR`")
	a.addTalkFlags(cmd, "export the beats of the agenda `NAME`")
	completeFlag(cmd, "format", formatNames()...)
	_ = cmd.MarkFlagDirname("site") // it fails only for a flag that does not exist
	return cmd
}

// exportSite writes nothing until every page is made, and none would replace a file of the user's.
func (a *app) exportSite(ctx context.Context, dir string) error {
	talk, err := a.talk()
	if err != nil {
		return err
	}
	a.warn(talk.Course)
	site, err := export.NewSite(talk.Course, talk.Agenda)
	if err != nil {
		return err
	}
	if err := site.CheckFolder(dir); err != nil {
		return err
	}
	if engine, err := wasm.Script(ctx, a.home, os.Stderr); ctx.Err() != nil {
		return ctx.Err()
	} else if err != nil { // the lessons are still of use
		complain(fmt.Sprintf("The site is exported without editors for the exercises and the playground: %v.", err))
	} else if err := site.AddEditors(engine); err != nil {
		return err
	}
	run, done := a.exportRunner("the lessons")
	pages, err := site.Pages(ctx, run)
	done()
	if err != nil {
		return err
	}
	if err := site.CheckFolder(dir); err != nil { // again, since the runs took a while
		return err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	for _, page := range pages {
		if err := writeOutput(filepath.Join(dir, page.Name), page.Data); err != nil {
			return err
		}
	}
	return nil
}

// exportRunner shows progress until done is called. That lists the scenarios that need a missing program.
func (a *app) exportRunner(what string) (run lessons.Runner, done func()) {
	var lacks sync.Map // from each message to the name of a scenario
	r, endWait := a.runner, showWait("Running "+what)
	r.Limits.Time = time.Minute // on a busy machine, a run of many processes can take longer than the default allows
	run = func(ctx context.Context, s lessons.Scenario) (*tracer.Trace, error) {
		trace, err := r.Run(ctx, s)
		if lack, is := errors.AsType[*lessons.LackError](err); is {
			lacks.LoadOrStore(lack.Text, s.Name)
		}
		return trace, err
	}
	return run, func() {
		endWait()
		for advice, name := range lacks.Range {
			complain(fmt.Sprintf("%s is exported with only its text and code. %s", name, advice))
		}
	}
}

func formatNames() []string {
	return each(export.Formats, func(f export.Format) string { return f.Name })
}

func (a *app) exportFile(ctx context.Context, name, formatName, output string) error {
	i := slices.IndexFunc(export.Formats, func(f export.Format) bool {
		return strings.EqualFold(formatName, f.Name) || formatName == "" && strings.EqualFold(filepath.Ext(output), f.Extension)
	})
	switch {
	case output == "":
		return usagef("export needs -o FILE")
	case i < 0 && formatName == "":
		return usagef("export needs --format: %s", lessons.OneOf(formatNames()))
	case i < 0:
		return &lessons.UnknownError{What: "format", Name: formatName, Known: formatNames()}
	case sameFile(name, output):
		return usagef("%s is the trace itself: give -o another name", output)
	}
	material, err := a.material(ctx, export.Formats[i], name)
	if err != nil {
		return err
	}
	data, err := export.Formats[i].Render(material)
	if err != nil {
		return err
	}
	return writeOutput(output, data)
}

// material returns what to export: the agenda, or the lesson with that name, or else a trace file.
func (a *app) material(ctx context.Context, format export.Format, name string) (*export.Material, error) {
	talk, err := a.talk()
	if err != nil {
		return nil, err
	}
	if lesson, unknown := talk.Course.Lesson(name); lesson != nil || a.agenda != "" {
		a.warn(talk.Course)
		run, done := a.exportRunner(cmp.Or(a.agenda, name))
		defer done()
		maker := export.Maker{Course: talk.Course, Run: run, Others: format.Compares}
		if lesson != nil {
			return maker.Lesson(ctx, lesson)
		}
		return maker.Agenda(ctx, talk.Agenda)
	} else if !exists(name) && filepath.Ext(name) == "" {
		return nil, unknown
	}
	t, err := readTrace(name)
	if err != nil {
		return nil, err
	}
	if files := embeddedFiles(t); len(files) > 0 {
		complain(fmt.Sprintf("The export can show the source of %s. Check it before you share it.", strings.Join(files, ", ")))
	}
	return export.OfTrace(t), nil
}

// embeddedFiles lists the user's files whose text a trace holds.
func embeddedFiles(t *tracer.Trace) (files []string) {
	if t.Header.Source != "" {
		files = append(files, t.Header.File)
	}
	for _, e := range t.All() {
		isOwn := e.Kind == tracer.Deploy || e.Kind == tracer.Source && t.Header.Language == "js" // in Go, a source is the engine's
		if isOwn && !slices.Contains(files, e.Text) {
			files = append(files, e.Text)
		}
	}
	return files
}

func writeOutput(output string, data []byte) error {
	if output == "-" {
		_, err := os.Stdout.Write(data)
		return err
	}
	if info, err := os.Stat(output); err == nil && !info.Mode().IsRegular() {
		return os.WriteFile(output, data, 0o666) // a device or a pipe must not be replaced
	}
	if err := disk.Replace(output, data); err != nil {
		return fmt.Errorf("cannot write %s: %w", output, textfile.Cause(err))
	}
	return nil
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

func (a *app) browserEngineCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "browser-engine",
		Short:  "Print the browser engine, for a release archive",
		Hidden: true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			script, err := wasm.Script(cmd.Context(), a.home, os.Stderr)
			if err == nil {
				_, err = os.Stdout.Write(script)
			}
			return err
		},
	}
}
