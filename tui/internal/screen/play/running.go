package play

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"time"

	tea "charm.land/bubbletea/v2"

	"reentry/sim/lab"
	"reentry/tui/internal/flow/playground"
	"reentry/tui/internal/flow/runner"
	"reentry/tui/internal/flow/walk"
	"reentry/tui/internal/flow/watch"
	"reentry/tui/internal/screen"
)

// run executes a new version of the file.
func (p *model) run(source string) tea.Cmd {
	if p.grid != nil {
		p.grid.Outdate()
	}
	p.session.Load(p.doc.path, source)
	return tea.Batch(p.watchImports(source), p.restart())
}

// restart executes the loaded version with an empty memo.
func (p *model) restart() tea.Cmd {
	p.stopJobs()
	p.runs, p.built = walk.NewRuns(p.env.Runner), new(atomic.Bool)
	return p.resume()
}

// resume performs the actions that were added since the last job, so that the trace grows.
func (p *model) resume() tea.Cmd {
	p.began, p.ticks, p.settling = time.Now(), 0, false
	job := p.session.Run(p.runs)
	runs, built, buildOnly := p.runs, p.built, p.session.Latest.Scenario
	buildOnly.Actions = nil
	return tea.Batch(p.nextTick(), p.execute(func(ctx context.Context) (playground.Execution, error) {
		if !built.Load() {
			if _, err := runs.Timeline(ctx, buildOnly); err != nil {
				return playground.Execution{}, err
			}
			built.Store(true)
		}
		return job(ctx)
	}))
}

// nextTick redraws the screen shortly, to show that the job is still running.
func (p *model) nextTick() tea.Cmd {
	return p.tick.After(p.env.Work, time.Second/4, func() tea.Cmd {
		p.ticks++
		return p.nextTick()
	})
}

func (p *model) execute(job playground.Job) tea.Cmd {
	return p.executing.Start(p.env.Work, func(ctx context.Context) tea.Msg {
		e, err := job(ctx)
		return func() screen.Next { return p.record(e, err) }
	})
}

// record shows the result of a job, and starts the one that settles its verdict.
func (p *model) record(e playground.Execution, err error) (next screen.Next) {
	if runner.Choices(p.session.Err) == nil { // otherwise they were offered already
		next = p.offer(runner.Choices(err))
	}
	p.tick.Cancel()
	// Settling a pass or an error brings no new trace, and the learner may be stepping through this one.
	if p.session.Record(e, err); !p.settling || err == nil && !p.session.Passes() {
		p.show()
	}
	job := p.session.Settle()
	if p.settling = job != nil; p.settling {
		return next.And(p.execute(job))
	} else if p.session.Passes() {
		return next.And(p.saveProgress())
	}
	return next
}

// running reports whether the trace to show is still being recorded.
func (p *model) running() bool { return p.executing.Running() && !p.settling }

func (p *model) saveProgress() tea.Cmd {
	return new(screen.Task).Start(p.env.Work, func(context.Context) tea.Msg {
		if p.env.Progress.Save() != nil {
			return func() { p.inform(p.env.Progress.Notice()) }
		}
		return nil
	})
}

func (p *model) status() string {
	elapsed := time.Since(p.began).Truncate(time.Second)
	switch {
	case p.built.Load():
		return fmt.Sprintf("Running… %v", elapsed)
	case elapsed < 2*time.Second:
		return "Building…"
	}
	return fmt.Sprintf("Building… %v. The first build takes longest; you can keep editing.", elapsed)
}

func (p *model) stopJobs() {
	p.executing.Cancel()
	p.tick.Cancel()
	if runs := p.runs; runs != nil {
		p.env.Work.Go(func() { _ = runs.Close() }) // at worst a temporary folder stays
	}
}

// listFunctions loads the file again, because a save may have added functions.
func (p *model) listFunctions() tea.Cmd {
	r, s := p.env.Runner, p.session.Latest.Scenario
	return p.listing.Start(p.env.Work, func(ctx context.Context) tea.Msg {
		ids, err := r.Functions(ctx, s)
		return func() screen.Next {
			p.complain(err)
			return p.offer(ids)
		}
	})
}

// offer asks which function to run, unless the keys are going to the editor or another screen.
func (p *model) offer(ids []string) screen.Next {
	if len(ids) == 0 || p.editing || p.covered {
		return stay()
	}
	var items []screen.Item
	for _, id := range ids {
		choose := func() tea.Cmd {
			p.session.Function, p.session.Actions, p.notice = id, nil, playground.Finding{}
			return p.run(p.session.Latest.Program.Source)
		}
		items = append(items, screen.Item{Label: id, Current: id == p.session.Function, Answer: choose})
	}
	return screen.Push(screen.NewMenu("Which function of "+p.doc.name()+"?", items))
}

// EditorCommand returns the command that opens absolute paths in the learner's own
// editor. It uses no shell, so each path is one argument, whatever it contains.
func EditorCommand(paths ...string) (*exec.Cmd, error) {
	setting := cmp.Or(strings.TrimSpace(os.Getenv("VISUAL")), strings.TrimSpace(os.Getenv("EDITOR")))
	if setting == "" {
		return nil, errors.New("neither $VISUAL nor $EDITOR is set")
	}
	call, err := words(setting)
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(call[0], append(call[1:], paths...)...)
	return cmd, cmd.Err
}

var (
	// Only a backslash before a space is an escape, since Windows paths are made of them.
	quoted = regexp.MustCompile(`"([^"]*)"|'([^']*)'|\\(\s)`)
	word   = regexp.MustCompile(`(?:` + quoted.String() + `|[^\s"'])+`)
)

// words splits a command at the spaces that are not quoted or escaped.
func words(command string) (all []string, _ error) {
	if strings.TrimSpace(word.ReplaceAllString(command, "")) != "" {
		return nil, fmt.Errorf("the editor's command has an open quote: %s", command)
	}
	for _, each := range word.FindAllString(command, -1) {
		all = append(all, quoted.ReplaceAllString(each, "$1$2$3"))
	}
	return all, nil
}

// editOutside hands the terminal to the learner's own editor.
func (p *model) editOutside() screen.Next {
	cmd, err := EditorCommand(p.doc.path)
	if err != nil {
		return p.complain(fmt.Errorf("%w. You can open %s in any editor, and save it", err, p.doc.path))
	}
	open := tea.ExecProcess(cmd, func(err error) tea.Msg { return editedMsg{cmd.Args[0], err} })
	return p.whenSaved(func() screen.Next { return screen.Do(open) })
}

// editedMsg says that the learner's own editor has ended.
type editedMsg struct {
	program string
	err     error
}

// listen waits for the next save from any editor. Call it before reading the file, so that no save is missed.
func (p *model) listen() tea.Cmd {
	if p.saves.Running() {
		return nil
	}
	path := p.doc.path
	p.watchErr = nil
	return p.watch(&p.saves, func() []string { return []string{path} }, func() tea.Cmd { return tea.Batch(p.listen(), p.reload()) })
}

// watchImports waits for a save of any file that source imports, directly or not.
func (p *model) watchImports(source string) tea.Cmd {
	if lab.Language(p.doc.path) != "js" {
		return nil
	}
	program := lab.Program{File: p.doc.name(), Source: source, Path: p.doc.path}
	return p.watch(&p.imports, func() []string { return lab.Imports(program) }, func() tea.Cmd { return p.run(p.session.Latest.Program.Source) })
}

func (p *model) watch(task *screen.Task, files func() []string, saved func() tea.Cmd) tea.Cmd {
	if task.Cancel(); p.env.NoWatch {
		return nil
	}
	watcher, err := watch.Files(filepath.Dir(p.doc.path), files)
	if err != nil {
		p.watchErr = err
		return nil
	}
	return task.Start(p.env.Work, func(ctx context.Context) tea.Msg {
		context.AfterFunc(ctx, func() { _ = watcher.Close() }) // closing is slow, and nothing can be done about a failure
		if err := watcher.Wait(ctx); err != nil {
			return func() tea.Cmd {
				p.watchErr = err
				return p.reload()
			}
		}
		return saved
	})
}
