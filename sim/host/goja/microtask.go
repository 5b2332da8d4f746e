package goja

import (
	"cmp"

	"github.com/dop251/goja"

	"reentry/tracer"
)

// maxTracedTasks keeps a long replay within a trace's limits. Later tasks run
// as usual, but have no events. It is a variable so that a test can lower it.
var maxTracedTasks = 100_000

// A task is a callback in one of the event loop's queues.
type task struct {
	number int
	queue  tracer.State // "microtask" or "timer"
	text   string
	line   int
	scope  scope
	run    func()
}

// newTask returns a task that calls fn, on behalf of the code that is running.
func (h *host) newTask(queue tracer.State, text string, fn goja.Value, args ...goja.Value) *task {
	return &task{queue: queue, text: text, line: h.line(), scope: h.scope, run: func() { h.call(fn, args...) }}
}

func (h *host) announce(t *task) {
	h.tasks++
	t.number = h.tasks
	h.recordTask(tracer.TaskQueued, t)
}

func (h *host) recordTask(kind tracer.Kind, t *task) {
	if t.number <= maxTracedTasks {
		h.recorder.Emit(tracer.Event{
			Kind: kind, Run: t.scope.run.number, Line: t.line, Count: t.number, State: t.queue, Text: t.text,
		})
	}
}

// microtasks are the queues that drain between two timers.
type microtasks struct {
	jobs     *[]func() // goja's queue; nil if it cannot be reached
	queue    []*task
	ticks    []*task // of process.nextTick
	expected *task   // describes the next of goja's jobs, when its cause is known
	starting *task   // the job that was called, until its task_run is recorded

	awaiting *awaitSite // the one that is about to add its reaction
}

// A reaction is an await or a then, from when it is added to a promise.
type reaction struct {
	scope scope
	line  int
	await *awaitSite  // nil for a then
	of    *activation // the function that awaits, if it is followed
}

func (h *host) installMicrotasks() {
	h.vm.SetAsyncContextTracker(reactionTracker{h})
	h.vm.SetPromiseRejectionTracker(h.trackRejection)
	global := h.vm.GlobalObject()
	h.define(global, awaitProbe, h.awaiting)
	h.define(global, lineProbe, func(call goja.FunctionCall) goja.Value {
		h.lastLine = cmp.Or(int(call.Argument(1).ToInteger()), h.lastLine)
		return call.Argument(0)
	})
	h.define(global, "queueMicrotask", func(call goja.FunctionCall) goja.Value {
		h.micro.queue = append(h.micro.queue, h.newMicrotask("queueMicrotask", call.Argument(0), nil))
		return nil
	})
	h.define(h.node, "nextTick", func(call goja.FunctionCall) goja.Value {
		h.micro.ticks = append(h.micro.ticks, h.newMicrotask("process.nextTick", call.Argument(0), argumentsFrom(call, 1)))
		return nil
	})
}

func (h *host) newMicrotask(text string, fn goja.Value, args []goja.Value) *task {
	h.callable(fn)
	h.adoptJobs()
	t := h.newTask(tracer.StateMicrotask, text, fn, args...)
	h.announce(t)
	return t
}

// argumentsFrom copies, because a call's arguments are part of goja's stack.
func argumentsFrom(call goja.FunctionCall, first int) []goja.Value {
	return append([]goja.Value(nil), call.Arguments[min(first, len(call.Arguments)):]...)
}

func (h *host) awaiting(call goja.FunctionCall) goja.Value {
	h.adoptJobs()
	operand := call.Argument(0)
	site := h.prog.awaits[call.Argument(1).ToInteger()]
	h.lastLine, h.micro.awaiting = cmp.Or(site.Line, h.lastLine), site
	h.inspector.suspend()
	h.listened(operand, site)
	_, isObject := operand.(*goja.Object)
	if promise := asPromise(operand); !isObject || promise != nil && promise.State() != goja.PromiseStatePending {
		h.micro.expected = &task{text: site.text, line: site.Line}
	}
	return operand
}

// adoptJobs moves the jobs that goja has queued to the host's queue.
func (h *host) adoptJobs() {
	m := &h.micro
	if t := m.starting; t != nil {
		m.starting = nil
		h.recordTask(tracer.TaskRun, t)
	}
	if m.jobs == nil || len(*m.jobs) == 0 {
		return
	}
	for _, job := range *m.jobs {
		t := cmp.Or(m.expected, &task{text: "promise reaction"})
		t.queue, t.scope, t.run, m.expected = tracer.StateMicrotask, h.scope, job, nil
		h.announce(t)
		m.queue = append(m.queue, t)
	}
	clear(*m.jobs)
	*m.jobs = (*m.jobs)[:0]
}

// perform runs one task.
func (h *host) perform(t *task) {
	h.within(t.scope, func() {
		h.micro.starting = t
		if t.line != 0 {
			h.adoptJobs() // otherwise wait: a reaction's line is known only when it resumes
		}
		h.guard(t.run)
		h.inspector.resume(nil)
		h.adoptJobs()
	})
}

// Drain runs microtasks until there are none, in Node's order: all ticks, then
// all others, and again.
func (h *host) Drain() {
	m := &h.micro
	h.adoptJobs()
	for h.crash == nil && len(m.ticks)+len(m.queue)+len(h.rejections) > 0 {
		h.drainQueue(&m.ticks)
		h.drainQueue(&m.queue)
		if len(m.ticks) == 0 {
			h.raiseRejections()
			h.adoptJobs()
		}
	}
	h.weak.kept = nil
}

func (h *host) drainQueue(queue *[]*task) {
	for h.crash == nil && len(*queue) > 0 {
		h.perform(shift(queue))
	}
}

// shift takes the first item off a queue, and leaves no reference to it behind.
func shift[T task | timer](queue *[]*T) *T {
	first := (*queue)[0]
	(*queue)[0] = nil
	*queue = (*queue)[1:]
	return first
}

// A reactionTracker carries the scope from an await or a then to its callback.
// goja's interface makes its values untyped.
type reactionTracker struct{ *host }

func (h reactionTracker) Grab() any {
	m := &h.micro
	r := &reaction{scope: h.scope, await: m.awaiting}
	m.awaiting = nil
	if r.await != nil {
		r.line = r.await.Line
		r.of = h.inspector.awaiting
		r.scope.awaits().suspend(r.await)
	} else {
		h.adoptJobs()
		r.line = h.line()
	}
	return r
}

func (h reactionTracker) Resumed(grabbed any) {
	r, _ := grabbed.(*reaction)
	if r.await != nil {
		r.scope.awaits().resume(r.await)
	}
	h.scope = r.scope
	h.inspector.resume(r.of)
	if t := h.micro.starting; t != nil {
		t.line, t.scope = r.line, r.scope
		h.adoptJobs()
	}
}

func (reactionTracker) Exited() {}
