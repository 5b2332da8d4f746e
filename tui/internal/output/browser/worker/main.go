//go:build js

// Command worker is the engine of the exercise and playground pages, built for WebAssembly.
//
// The page starts one Web Worker, which holds the session, the judge and the panes. That starts
// another for each child of the session, so that it can terminate one. export/web/worker.js starts both kinds.
package main

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"sync"
	"syscall/js"
	"time"

	"reentry/sim/lab"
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
