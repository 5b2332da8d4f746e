package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"reentry/lessons"
	"reentry/lessons/workspace"
	"reentry/tui/internal/export"
)

func (a *app) exportCommand() *cobra.Command {
	var format, output string
	cmd := &cobra.Command{
		Use:   "export LESSON|TRACE",
		Short: "Turn a lesson or a saved trace into a file to hand out",
		Long: `Turn a lesson, or a trace that reentry run --json saved, into a page that steps
with the keyboard (html), an asciicast (cast), a handout (md) or Chrome trace
JSON (perfetto). A failed export leaves an existing file as it was.`,
		Example: `  reentry export replay --format html -o replay.html
  reentry export order.jsonl --format perfetto -o order.json`,
		Args:              takes(1, 1),
		ValidArgsFunction: a.completeOrFile(lessonIDs),
		RunE: func(cmd *cobra.Command, args []string) error {
			chosen, err := formatFor(format, output)
			if err != nil {
				return err
			}
			if sameFile(args[0], output) {
				return usagef("%s is the trace itself: give -o another name", output)
			}
			material, err := a.material(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			data, err := chosen.Render(material)
			if err != nil {
				return err
			}
			return deliver(output, data)
		},
	}
	cmd.Flags().StringVar(&format, "format", "", "`NAME` of the format: "+oneOf(formatNames())+"; by default the one that FILE's name ends in")
	cmd.Flags().StringVarP(&output, "output", "o", "", "write to `FILE`, or with - to standard output")
	completeFlag(cmd, "format", formatNames()...)
	return cmd
}

func formatNames() []string {
	var names []string
	for _, format := range export.Formats {
		names = append(names, format.Name)
	}
	return names
}

func formatFor(name, output string) (export.Format, error) {
	if output == "" {
		return export.Format{}, usagef("export needs -o FILE")
	}
	for _, format := range export.Formats {
		if strings.EqualFold(name, format.Name) || name == "" && strings.EqualFold(filepath.Ext(output), format.Extension) {
			return format, nil
		}
	}
	if name == "" {
		return export.Format{}, usagef("export needs --format: %s", oneOf(formatNames()))
	}
	return export.Format{}, &lessons.UnknownError{What: "format", Name: name, Known: formatNames()}
}

// material takes a name for a lesson's ID first, and else for a trace's file.
func (a *app) material(ctx context.Context, name string) (*export.Material, error) {
	c, err := a.course()
	if err != nil {
		return nil, err
	}
	lesson, unknown := c.Lesson(name)
	switch {
	case unknown == nil:
		a.warn(c)
		defer showWait("Running " + lesson.ID)()
		return export.OfLesson(ctx, lesson, a.runner().Run)
	case !exists(name) && filepath.Ext(name) == "":
		return nil, unknown
	}
	t, err := readTrace(name)
	if err != nil {
		return nil, err
	}
	return export.OfTrace(t), nil
}

func deliver(output string, data []byte) error {
	if output == "-" {
		_, err := os.Stdout.Write(data)
		return err
	}
	if info, err := os.Stat(output); err == nil && !info.Mode().IsRegular() {
		return os.WriteFile(output, data, 0o666) // a device or a pipe must not be replaced
	}
	err := workspace.Write(output, data)
	if onPath, ok := errors.AsType[*fs.PathError](err); ok { // its path is a scratch file's
		return fmt.Errorf("cannot write %s: %w", output, onPath.Err)
	}
	return err
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}
