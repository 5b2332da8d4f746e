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
	"reentry/tui/internal/output/browser/wasm"
	"reentry/tui/internal/screen/play"
)

func (a *app) doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Check what works on this machine, and show how to fix the rest",
		RunE:  func(cmd *cobra.Command, _ []string) error { return a.doctor(cmd.Context()) },
	}
}

// A diagnosis is the result of one check.
type diagnosis struct {
	health health
	text   string
}

type health string

const (
	working health = "ok"
	limited health = "note" // something optional is missing
	broken  health = "FAIL"
)

func found(h health, format string, args ...any) diagnosis {
	return diagnosis{h, fmt.Sprintf(format, args...)}
}

func (a *app) doctor(ctx context.Context) error {
	course, err := lessons.Load("", "")
	if err != nil {
		return err
	}
	a.linef("reentry %s, built with %s for %s/%s\n", a.version, runtime.Version(), runtime.GOOS, runtime.GOARCH)
	healthy := true
	for _, check := range []struct {
		name string
		do   func() diagnosis
	}{
		{"terminal", checkTerminal},
		{"progress", func() diagnosis { return a.checkHome(course) }},
		{"lessons", func() diagnosis { return a.checkLessons(ctx, course) }},
		{"JavaScript", func() diagnosis {
			return a.probe(ctx, lab.Spec{Program: javaScriptProbe}, "Ran a workflow. Your .js files need nothing installed.")
		}},
		{"Node", func() diagnosis { return a.checkNode(ctx) }},
		{"Go", func() diagnosis { return a.checkGo(ctx, course) }},
		{"browser", a.checkBrowserEngine},
		{"editor", checkEditor},
	} {
		f := check.do()
		if ctx.Err() != nil {
			return ctx.Err()
		}
		healthy = healthy && f.health != broken
		a.hang(fmt.Sprintf("%-6s%-12s", f.health, check.name), f.text)
	}
	return verdict(healthy)
}

func checkTerminal() diagnosis {
	const leastWidth, leastHeight = 80, 24
	width, height, err := term.GetSize(os.Stdout.Fd())
	if err != nil || !isScreen(os.Stdout) {
		return found(limited, "No interactive terminal was found. list, run and check work without one.")
	}
	if width < leastWidth || height < leastHeight {
		return found(limited, "%dx%d. Enlarge it to %dx%d to see a whole lesson.", width, height, leastWidth, leastHeight)
	}
	colors := map[colorprofile.Profile]string{
		colorprofile.TrueColor: "true color", colorprofile.ANSI256: "256 colors", colorprofile.ANSI: "16 colors",
	}[colorprofile.Detect(os.Stdout, os.Environ())]
	return found(working, "%dx%d, %s. If it draws badly, try --theme or --ascii.", width, height, cmp.Or(colors, "no color"))
}

func (a *app) checkHome(course *lessons.Course) diagnosis {
	if a.home == "" {
		return found(broken, "%v", errNoHome)
	}
	store := progress.Open(a.home, course)
	if store.Save() != nil {
		return found(broken, "%s\nFix that, or set REENTRY_HOME to another folder.", store.Notice())
	}
	return found(working, "%s", strings.TrimSpace("Kept in "+a.home+"\n"+store.Notice()))
}

func (a *app) checkLessons(ctx context.Context, course *lessons.Course) diagnosis {
	s, err := course.Scenario("replay")
	if err == nil {
		err = completes(a.runner.Run(ctx, s))
	}
	if err != nil {
		return found(broken, "%v\nreentry must be allowed to start itself as a child process.", err)
	}
	return found(working, "Ran one of %d. They need nothing installed.", len(course.Lessons))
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

func (a *app) checkNode(ctx context.Context) diagnosis {
	version, err := lab.FindNode()
	if err != nil {
		return found(limited, "For Inngest functions and --runtime node, %v", err)
	}
	return a.probe(ctx, lab.Spec{Program: javaScriptProbe, Runtime: lab.Node}, "Ran a workflow in Node %s.", version)
}

func (a *app) checkGo(ctx context.Context, course *lessons.Course) diagnosis {
	version, err := a.runner.Lab.Toolchain(ctx)
	if err == nil {
		err = completes(a.trace(ctx, lab.Spec{Program: goProbe}, []lab.Action{{}}))
	}
	if err != nil {
		all := len(course.Exercises())
		return found(broken, "%v\nWithout it, %d of %d exercises can be done in JavaScript.", err, all-len(needingGo(course)), all)
	}
	return found(working, "Built and ran a workflow with %s.", version)
}

// probe runs a test workflow, and gives this text if it completes.
func (a *app) probe(ctx context.Context, spec lab.Spec, format string, args ...any) diagnosis {
	if err := completes(a.runner.Lab.Run(ctx, spec)); err != nil {
		return found(broken, "%v", err)
	}
	return found(working, format, args...)
}

func completes(t *tracer.Trace, err error) error {
	if err == nil && t.Summary.Outcome != tracer.Completed {
		return fmt.Errorf("a test workflow that should complete ended as %s: %s", t.Summary.Outcome, t.Summary.Cause)
	}
	return err
}

func checkEditor() diagnosis {
	editor, err := play.EditorCommand()
	if err != nil {
		return found(limited, "Your editor can't be opened: %v. The playground has a built-in one.", err)
	}
	return found(working, "%s", strings.Join(editor.Args, " "))
}

func (a *app) checkBrowserEngine() diagnosis {
	path, err := wasm.Path(a.home)
	if err != nil {
		return found(limited, "For exercises on the site and in the room, %v.", err)
	}
	if path == "" {
		return found(limited, "The browser engine is not built yet. The first export --site or present --room builds it.")
	}
	return found(working, "The engine for the site and the room is in %s", path)
}
