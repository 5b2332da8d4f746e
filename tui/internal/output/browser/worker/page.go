//go:build js

package main

import (
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"syscall/js"
	"time"

	"reentry/lessons"
	"reentry/lessons/progress"
	"reentry/lessons/workspace"
	"reentry/sim/lab"
	"reentry/tui/internal/flow/faults"
	"reentry/tui/internal/flow/playground"
	"reentry/tui/internal/flow/practice"
	"reentry/tui/internal/flow/runner"
	"reentry/tui/internal/flow/walk"
	"reentry/tui/internal/output/export"
	"reentry/tui/internal/view/pane"
	"reentry/tui/internal/view/text"
)

// timeLimit is longer than the terminal's, so that a slow laptop does not fail a correct answer. The page has a Stop button.
const timeLimit = 20 * time.Second

// A request is a message from the page. export/web/editor.js describes the requests and the replies.
type request struct {
	Kind               string
	Job                int
	Exercise           *lessons.Portable
	File, Source       string
	Interrupt, Actions string
	Event              int
	Wide               bool
}

// A page is the state behind one editor. Only servePage's goroutine uses it, and jobs send it their results.
type page struct {
	runner  runner.Runner
	workers executor
	session *playground.Session
	set     *pane.Set
	tasks   chan func()
	cancel  context.CancelFunc // ends the current job
}

func servePage() {
	p := &page{tasks: make(chan func()), cancel: func() {}}
	p.runner = runner.Runner{Lab: lab.Lab{Executor: &p.workers}, Limits: lab.Limits{Time: timeLimit}}
	p.session = playground.New(p.runner)
	requests := make(chan string, 1024) // the page waits for each picture, so it can't fill this
	listen(js.Global(), func(data js.Value) { requests <- data.String() })
	p.workers.refill()
	reply(message{"kind": "ready"})
	for {
		select {
		case task := <-p.tasks:
			task()
		case text := <-requests:
			var r request
			err := json.Unmarshal([]byte(text), &r)
			if err == nil {
				err = p.handle(r)
			}
			if err != nil {
				reply(message{"kind": "failed", "text": err.Error()})
			}
		}
	}
}

func reply(m message) {
	data, _ := json.Marshal(m) // it holds only text, numbers and lists of them
	post(js.Global(), string(data))
}

func (p *page) handle(r request) error {
	switch r.Kind {
	case "open":
		e, err := r.Exercise.Exercise()
		if err != nil {
			return err
		}
		course := &lessons.Course{} // the page keeps the learner's code and progress
		p.session = playground.Exercise(practice.Desk{Runner: p.runner, Workspace: workspace.In("", course), Progress: progress.Open("", course)}, e)
	case "run":
		ctx, runs := p.load(r), walk.NewRuns(p.runner)
		context.AfterFunc(ctx, func() { _ = runs.Close() }) // it has no file that could fail to close
		p.run(ctx, r, p.session.Run(runs))
	case "verify":
		p.verify(p.load(r), r)
	case "show":
		p.show(r)
	case "stop":
		p.cancel()
	}
	return nil
}

// oneAction runs to the next semicolon that is outside quotes.
var oneAction = regexp.MustCompile(`(?:"(?:\\.|[^"\\])*"|[^;])+`)

// load ends the current job, gives the session the page's code, and returns the context of the next job.
func (p *page) load(r request) (ctx context.Context) {
	p.cancel()
	ctx, p.cancel = context.WithCancel(context.Background())
	s := p.session
	s.Load(r.File, r.Source)
	s.Interrupt, s.Actions = r.Interrupt, nil
	for _, written := range oneAction.FindAllString(r.Actions, -1) {
		if action := strings.TrimSpace(written); action != "" {
			s.Actions = append(s.Actions, walk.Action{Text: action, Restart: s.Actions == nil})
		}
	}
	return ctx
}

// finish has servePage's goroutine do the last part of a job, unless the job was cancelled.
func (p *page) finish(ctx context.Context, last func()) {
	p.tasks <- func() {
		if ctx.Err() == nil {
			last()
		}
		p.workers.refill()
	}
}

func (p *page) run(ctx context.Context, r request, job playground.Job) {
	go func() {
		e, err := job(ctx)
		p.finish(ctx, func() {
			p.session.Record(e, err)
			next := p.session.Settle()
			if p.report(r, next != nil); next != nil {
				p.run(ctx, r, next)
			}
		})
	}()
}

var levels = map[playground.Level]string{playground.Success: "green", playground.Warning: "yellow", playground.Error: "red"}

func (p *page) report(r request, pending bool) {
	s, findings, failure := p.session, []message{}, ""
	for _, f := range s.Report(r.Source) {
		findings = append(findings, message{"color": levels[f.Level], "line": f.Line, "lead": text.Safe(f.Lead()), "text": safeLines(f.Text)})
		if failure == "" && f.Level == playground.Error {
			failure = text.Safe(f.Text)
		}
	}
	m := message{
		"kind": "report", "job": r.Job, "findings": findings, "pending": pending, "passes": s.Passes(), "failure": failure,
		"interrupts": s.Interrupts, "interrupt": s.InForce, "stale": s.Stale(), "judged": s.Err != nil || s.Shown.Verdict.Trace != nil,
	}
	if t := s.Shown.Timeline; t != nil {
		p.set = pane.New(t)
		m["picture"] = p.picture(t.Len()-1, r.Wide)
	}
	reply(m)
}

func (p *page) verify(ctx context.Context, r request) {
	opts := p.session.VerifyOptions()
	go func() {
		paragraphs, err := faults.Describe(ctx, opts)
		if err != nil {
			paragraphs = []string{"It was not verified: " + err.Error()}
		}
		findings := []message{}
		for _, paragraph := range paragraphs {
			findings = append(findings, message{"text": safeLines(paragraph)})
		}
		p.finish(ctx, func() { reply(message{"kind": "verified", "job": r.Job, "findings": findings}) })
	}()
}

func safeLines(s string) string { return strings.Join(text.SafeLines(s), "\n") }

func (p *page) show(r request) {
	reply(message{"kind": "picture", "picture": p.picture(min(r.Event, p.session.Shown.Timeline.Len()-1), r.Wide)})
}

// picture draws the panes at an event. The code has a pane only if it is not the code in the editor.
func (p *page) picture(event int, wide bool) message {
	shown := p.session.Shown
	names, state, line := p.session.Panes(p.set), shown.Timeline.At(event), 0
	if event >= 0 && !shown.InProgram(event) {
		names = slices.Insert(names, 0, pane.Code)
	} else if state.Event.File == "" {
		line = state.Event.Line
	}
	return message{"event": event, "line": line, "sentence": state.Sentence(), "panes": export.Panes(p.set, names, event, wide)}
}
