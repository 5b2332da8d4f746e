package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"runtime"
	"strings"

	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"reentry/lessons"
	"reentry/lessons/progress"
	"reentry/sim/lab"
	"reentry/tracer"
	"reentry/tui/internal/screen/play"
	"reentry/tui/internal/view/text"
)

func (a *app) doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "doctor",
		Short:             "Say what works on this machine, and how to mend the rest",
		Args:              takes(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return a.doctor(cmd.Context()) },
	}
}

// A finding is what one examination found.
type finding struct {
	health health
	text   string
}

type health string

const (
	sound   health = "ok"
	lacking health = "note" // a convenience is missing
	broken  health = "FAIL"
)

func found(h health, format string, args ...any) finding {
	return finding{h, fmt.Sprintf(format, args...)}
}

func (a *app) doctor(ctx context.Context) error {
	course, err := lessons.Builtin()
	if err != nil {
		return err
	}
	var out printer
	out.linef("reentry %s, built with %s for %s/%s\n", a.version, runtime.Version(), runtime.GOOS, runtime.GOARCH)
	healthy := true
	for _, exam := range []struct {
		name string
		do   func() finding
	}{
		{"terminal", examineTerminal},
		{"progress", func() finding { return a.examineHome(course) }},
		{"lessons", func() finding { return a.examineLessons(ctx, course) }},
		{"JavaScript", func() finding { return a.examineJavaScript(ctx) }},
		{"Node", func() finding { return a.examineNode(ctx) }},
		{"Go", func() finding { return a.examineGo(ctx, course) }},
		{"editor", examineEditor},
	} {
		f := exam.do()
		if ctx.Err() != nil {
			return ctx.Err()
		}
		healthy = healthy && f.health != broken
		for _, line := range text.Indent(fmt.Sprintf("%-6s%-12s", f.health, exam.name), text.SafeLines(f.text)) {
			out.linef("%s", line)
		}
	}
	return out.verdict(healthy)
}

func examineTerminal() finding {
	const leastWidth, leastHeight = 80, 24
	width, height, err := term.GetSize(os.Stdout.Fd())
	if err != nil || !isScreen(os.Stdout) {
		return found(lacking, "None that can draw. list, run and check need none.")
	}
	if width < leastWidth || height < leastHeight {
		return found(lacking, "%dx%d. Enlarge it to %dx%d to see a whole lesson.", width, height, leastWidth, leastHeight)
	}
	colours := map[colorprofile.Profile]string{
		colorprofile.TrueColor: "true colour", colorprofile.ANSI256: "256 colours", colorprofile.ANSI: "16 colours",
	}[colorprofile.Detect(os.Stdout, os.Environ())]
	return found(sound, "%dx%d, %s. If it draws badly, try --theme or --ascii.", width, height, cmp.Or(colours, "no colour"))
}

func (a *app) examineHome(course *lessons.Course) finding {
	if a.home == "" {
		return found(broken, "%v", errNoHome)
	}
	store := progress.Open(a.home, course)
	if store.Save() != nil {
		return found(broken, "%s\nMend that, or set REENTRY_HOME to another folder.", store.Notice())
	}
	return found(sound, "%s", strings.TrimSpace("Kept in "+a.home+"\n"+store.Notice()))
}

func (a *app) examineLessons(ctx context.Context, course *lessons.Course) finding {
	s, err := course.Scenario("replay")
	if err == nil {
		err = completes(a.runner().Run(ctx, s))
	}
	if err != nil {
		return found(broken, "%v\nreentry must be allowed to start itself as a child process.", err)
	}
	return found(sound, "Ran one of %d. They need nothing installed.", len(course.Lessons))
}

var (
	javaScriptProbe = lab.Program{File: "probe.js", Source: `async function workflow(step) { await step.run("probe", () => 1) }`}
	goProbe         = lab.Program{File: "probe.go", Source: `package probe

import "reentry/sim"

func Workflow(ctx *sim.Context) error {
	_, err := sim.Step(ctx, "probe", func() (int, error) { return 1, nil })
	return err
}
`}
)

func (a *app) examineJavaScript(ctx context.Context) finding {
	if err := a.probe(ctx, javaScriptProbe); err != nil {
		return found(broken, "%v", err)
	}
	return found(sound, "Ran a workflow. Your .js files need nothing installed.")
}

func (a *app) examineNode(ctx context.Context) finding {
	version, err := lab.FindNode()
	if err != nil {
		return found(lacking, "For Inngest functions and --runtime node, %v", err)
	}
	if err := completes(a.trace(ctx, lab.Spec{Program: javaScriptProbe, Runtime: lab.Node}, []lab.Action{{}})); err != nil {
		return found(broken, "%v", err)
	}
	return found(sound, "Ran a workflow in Node %s.", version)
}

func (a *app) examineGo(ctx context.Context, course *lessons.Course) finding {
	version, err := a.runner().Lab.Toolchain(ctx)
	if err == nil {
		err = a.probe(ctx, goProbe)
	}
	if err != nil {
		all := len(course.Exercises())
		return found(broken, "%v\nWithout it, %d of %d exercises can be done in JavaScript.", err, all-len(needingGo(course)), all)
	}
	return found(sound, "Built and ran a workflow with %s.", version)
}

func (a *app) probe(ctx context.Context, p lab.Program) error {
	return completes(a.trace(ctx, lab.Spec{Program: p}, []lab.Action{{}}))
}

func completes(t *tracer.Trace, err error) error {
	if err == nil && t.Summary.Outcome != tracer.Completed {
		return fmt.Errorf("a sound workflow ended as %s: %s", t.Summary.Outcome, t.Summary.Cause)
	}
	return err
}

func examineEditor() finding {
	editor, err := play.EditorCommand()
	if err != nil {
		return found(lacking, "The playground has its own. Yours can't be opened: %v.", err)
	}
	return found(sound, "%s", strings.Join(editor.Args, " "))
}
