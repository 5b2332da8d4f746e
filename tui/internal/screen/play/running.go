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
	settling  screen.Task[playground.Execution] // an answer's other cases, while its first trace is shown
	built     *atomic.Bool                      // the executing job has finished building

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
	p.settling.Cancel()
	p.began, p.ticks = time.Now(), 0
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
func (p *model) nextTick() tea.Cmd {
	return p.start(&p.tick, func(ctx context.Context) error {
		select {
		case <-time.After(time.Second / 4):
		case <-ctx.Done():
		}
		return nil
	})
}

// start begins a task that returns only an error.
func (p *model) start(task *screen.Task[struct{}], do func(context.Context) error) tea.Cmd {
	return task.Start(p.env.Work, func(ctx context.Context) (struct{}, error) { return struct{}{}, do(ctx) })
}

// jobFinished handles msg if it is the result of a job or a tick.
func (p *model) jobFinished(msg tea.Msg) (next screen.Next, handled bool) {
	if _, ok := p.tick.Finished(msg); ok {
		p.ticks++
		return screen.Do(p.nextTick()), true
	}
	if result, ok := p.settling.Finished(msg); ok {
		// A pass or an error brings no new trace, and the learner may be stepping through this one.
		if p.session.Record(result.Value, result.Err); result.Err == nil && !p.session.Passes() {
			p.show()
		}
		return screen.Do(p.savePass()), true
	}
	result, ok := p.executing.Finished(msg)
	if !ok {
		return next, false
	}
	p.tick.Cancel()
	if runner.Choices(p.session.Err) == nil { // otherwise they were offered already
		next = p.offer(runner.Choices(result.Err))
	}
	p.session.Record(result.Value, result.Err)
	p.show()
	if job := p.session.Settle(); job != nil {
		return next.And(p.settling.Start(p.env.Work, job)), true
	}
	return next.And(p.savePass()), true
}

func (p *model) savePass() tea.Cmd {
	if !p.session.Passes() {
		return nil
	}
	return p.saveProgress()
}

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
	p.settling.Cancel()
	p.tick.Cancel()
	if runs := p.runs; runs != nil {
		p.env.Work.Go(func() { _ = runs.Close() }) // at worst a temporary folder stays
	}
}
