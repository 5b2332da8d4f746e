package play

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	tea "charm.land/bubbletea/v2"

	"reentry/tui/internal/flow/playground"
	"reentry/tui/internal/flow/runner"
	"reentry/tui/internal/flow/walk"
	"reentry/tui/internal/screen"
)

// jobs runs the session's jobs in the background.
type jobs struct {
	runs      *walk.Runs
	executing screen.Task[playground.Execution]
	settling  bool         // the job tries an answer's other cases, while its first trace is shown
	built     *atomic.Bool // the executing job has finished building

	tick  screen.Task[struct{}]
	ticks int
	began time.Time
}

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
	return tea.Batch(p.nextTick(), p.executing.Start(p.env.Work, func(ctx context.Context) (playground.Execution, error) {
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
func (p *model) nextTick() tea.Cmd { return p.tick.After(p.env.Work, time.Second/4) }

// start begins a task that returns only an error.
func (p *model) start(task *screen.Task[struct{}], do func(context.Context) error) tea.Cmd {
	return task.Start(p.env.Work, func(ctx context.Context) (struct{}, error) { return struct{}{}, do(ctx) })
}

// background handles the result of a background task, and passes any other message to the stepper.
func (p *model) background(c screen.Canvas, at layout, msg tea.Msg) screen.Next {
	if result, ok := p.saves.Finished(msg); ok && result.Err != nil {
		p.watchErr = result.Err
		return screen.Do(p.reload())
	} else if ok {
		return screen.Do(p.listen(), p.reload())
	}
	if result, ok := p.imports.Finished(msg); ok && result.Err != nil {
		p.watchErr = result.Err
	} else if ok {
		return screen.Do(p.run(p.session.Latest.Program.Source))
	}
	if result, ok := p.listing.Finished(msg); ok {
		p.complain(result.Err)
		return p.offer(result.Value)
	}
	// The session's own error is usually the same one.
	if result, ok := p.preparing.Finished(msg); ok && p.session.Err == nil {
		p.complain(result.Err)
	}
	if result, ok := p.recording.Finished(msg); ok && result.Err != nil {
		p.inform(p.env.Progress.Notice())
	}
	if ticked, ok := p.tick.Finished(msg); ok && ticked.Err == nil {
		p.ticks++
		return screen.Do(p.nextTick())
	}
	if result, ok := p.executing.Finished(msg); ok {
		return p.record(result.Value, result.Err)
	}
	return p.step(c, at, msg)
}

// record shows the result of a job, and starts the one that settles its verdict.
func (p *model) record(e playground.Execution, err error) (next screen.Next) {
	settled := p.settling
	if runner.Choices(p.session.Err) == nil { // otherwise they were offered already
		next = p.offer(runner.Choices(err))
	}
	p.tick.Cancel()
	// Settling a pass or an error brings no new trace, and the learner may be stepping through this one.
	if p.session.Record(e, err); !settled || err == nil && !p.session.Passes() {
		p.show()
	}
	job := p.session.Settle()
	if p.settling = job != nil; p.settling {
		return next.And(p.executing.Start(p.env.Work, job))
	} else if p.session.Passes() {
		return next.And(p.saveProgress())
	}
	return next
}

// running reports whether the trace to show is still being recorded.
func (p *model) running() bool { return p.executing.Running() && !p.settling }

func (p *model) saveProgress() tea.Cmd {
	store := p.env.Progress
	return p.start(&p.recording, func(context.Context) error { return store.Save() })
}

func (j *jobs) status() string {
	elapsed := time.Since(j.began).Truncate(time.Second)
	switch {
	case j.built.Load():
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
	return p.listing.Start(p.env.Work, func(ctx context.Context) ([]string, error) { return r.Functions(ctx, s) })
}

// offer asks which function to run, unless the keys are going to the editor.
func (p *model) offer(ids []string) screen.Next {
	if len(ids) == 0 || p.editing {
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
