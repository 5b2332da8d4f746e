//go:build js

// Command worker is the engine of the exercise and playground pages, built for WebAssembly.
//
// The page starts one Web Worker, which holds the session, the judge and the panes. That starts
// another for each child of the session, so that it can terminate one. export/web/worker.js starts both kinds.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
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

func main() {
	if os.Args[0] == "child" {
		serveChild()
	} else {
		servePage()
	}
	select {} // until the Worker is terminated
}

// A message is an object that is posted between Workers.
type message = map[string]any

func post(to js.Value, m any) { to.Call("postMessage", m) }

// listen passes each message of a Worker to receive, which must not block.
func listen(from js.Value, receive func(data js.Value)) js.Func {
	handler := js.FuncOf(func(_ js.Value, args []js.Value) any {
		receive(args[0].Get("data"))
		return nil
	})
	from.Set("onmessage", handler)
	return handler
}

// An inbox is the reading end of a stream between Workers. Unlike a pipe, it never blocks the sender.
type inbox struct {
	bytes.Buffer
	arrived chan struct{}
	closed  chan struct{}
}

func newInbox() *inbox { return &inbox{arrived: make(chan struct{}, 1), closed: make(chan struct{})} }

func (in *inbox) add(array js.Value) {
	data := make([]byte, array.Length())
	js.CopyBytesToGo(data, array)
	in.Write(data)
	select {
	case in.arrived <- struct{}{}:
	default:
	}
}

// A stream reads from an inbox, and writes to a Worker.
type stream struct {
	in *inbox
	to js.Value
}

func (s stream) Read(p []byte) (int, error) {
	for s.in.Len() == 0 {
		select {
		case <-s.in.arrived:
		case <-s.in.closed:
			if s.in.Len() == 0 {
				return 0, io.EOF
			}
		}
	}
	return s.in.Read(p)
}

var byteArray = js.Global().Get("Uint8Array")

func (s stream) Write(p []byte) (int, error) {
	array := byteArray.New(len(p))
	js.CopyBytesToJS(array, p)
	post(s.to, array)
	return len(p), nil
}

// serveChild runs workflows for the Worker that started this one.
func serveChild() {
	parent, quit := stream{newInbox(), js.Global()}, make(chan struct{})
	askToQuit := sync.OnceFunc(func() { close(quit) })
	listen(parent.to, func(data js.Value) {
		if data.InstanceOf(byteArray) {
			parent.in.add(data)
		} else {
			askToQuit()
		}
	})
	post(parent.to, message{"ready": true})
	select {
	case <-parent.in.arrived:
	case <-time.After(100 * time.Millisecond):
		warmUp()
	}
	post(parent.to, message{"status": lab.ServeOn(parent, parent, quit)})
}

// warmUp compiles the host's own JavaScript, which is a third of a short run. With a pool, the run leaves no ballast or finalizer.
func warmUp() {
	program := lab.Program{File: "warm.js", Source: `async function workflow(step) { await step.run("a", () => 1); }`}
	spec := lab.Spec{Program: program, Simulation: &lab.Simulation{Pool: lab.NewPool()}}
	_, _ = lab.Lab{Executor: lab.InProcess{}}.Run(context.Background(), spec) // a failure costs only time
}

// spares is how many Workers wait for a job, because starting one takes longer than most runs.
const spares = 2

// An executor runs each of a session's children in a Worker of its own.
type executor struct {
	waiting []*child
	started int
}

// Start implements [lab.Executor].
func (e *executor) Start() (lab.Child, error) {
	e.refill()
	c := e.waiting[0]
	e.waiting = e.waiting[1:]
	select {
	case <-c.ready:
		return c, nil
	case <-c.Exited():
		return nil, errors.New("the browser could not start a Web Worker")
	}
}

func (e *executor) refill() {
	for len(e.waiting) < spares {
		e.started++
		c := &child{stream: stream{newInbox(), js.Global().Call("startChild")}, id: e.started, ready: make(chan struct{})}
		c.handler = listen(c.to, c.receive)
		e.waiting = append(e.waiting, c)
	}
}

// A child is the parent's side of a Worker that runs workflows.
type child struct {
	stream
	id, status int
	memory     int64
	handler    js.Func
	ready      chan struct{}
	ended      sync.Once
}

func (c *child) receive(data js.Value) {
	switch {
	case data.InstanceOf(byteArray):
		c.in.add(data)
	case data.Get("ready").Truthy():
		close(c.ready)
	case data.Get("memory").Truthy():
		c.memory = int64(data.Get("memory").Float())
	default:
		c.end(data.Get("status").Int())
	}
}

func (c *child) end(status int) {
	c.ended.Do(func() {
		c.to.Call("terminate")
		c.to.Set("onmessage", nil)
		c.handler.Release()
		c.status = status
		close(c.in.closed)
	})
}

func (c *child) ID() int                 { return c.id }
func (c *child) Quit()                   { post(c.to, "quit") } // a busy Worker never reads it, and is then killed
func (c *child) Kill()                   { c.end(-1) }
func (c *child) Close()                  { c.Kill() }
func (c *child) Exited() <-chan struct{} { return c.in.closed }
func (c *child) Status() int             { return c.status }
func (c *child) Memory(int) int64        { return c.memory }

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
