package goja

import (
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/dop251/goja"

	"reentry/sim/internal/async"
	"reentry/sim/js"
	"reentry/tracer"
)

// maxFrames is about as deep as Node lets a plain recursion go.
const maxFrames = 10_000

// A host is what Node is to V8: the event loop and the globals around one
// JavaScript runtime.
type host struct {
	vm        *goja.Runtime
	opts      js.Options
	prog      *program
	recorder  *tracer.Recorder
	node      *goja.Object // what the files in node/ share with each other and with Go
	helpers   helpers
	inspector *inspector

	scope      scope // whose code is running
	lastLine   int   // of the latest await, yield or throw
	tasks      int   // how many have been queued
	micro      microtasks
	timers     timers
	weak       weakRefs
	rejections []rejection
	partLine   string // output that has no newline yet
	printed    bool
	entered    bool         // a script called its own workflow
	crashedIn  int          // the run
	crash      *async.Crash // set once, and then no more code runs

	frames    []goja.StackFrame                // scratch for line
	known     map[goja.StackFrame]tracer.Frame // a replay asks for the same few again and again
	tried     func()
	callTried goja.Callable // made once, because every task uses it
}

// A scope is the run and the step that code belongs to. Callbacks inherit it.
type scope struct {
	run  *run
	step *step // nil outside a step's function
}

func (s scope) awaits() *awaits {
	if s.step != nil {
		return &s.step.awaits
	}
	return &s.run.awaits
}

func newHost(prog *program, opts js.Options) *host {
	h := &host{vm: goja.New(), prog: prog, recorder: opts.Recorder, opts: opts, known: map[goja.StackFrame]tracer.Frame{}}
	h.vm.SetMaxCallStackSize(maxFrames)
	h.vm.SetFieldNameMapper(goja.UncapFieldNameMapper())
	h.scope.run = newRun(tracer.NoRun) // the top level of a workflow's file
	h.timers.began = time.Now()
	h.node = h.vm.NewObject()
	h.callTried = h.callable(h.function(action(func() { h.tried() })))
	h.installInspector()
	return h
}

const trampolineName = js.LibraryPrefix + "main"

// enter calls main from inside the runtime. goja drains its microtasks when
// its call stack empties, so this leaves them to the host, if it can reach them.
func (h *host) enter(main func() (tracer.Outcome, error)) (outcome tracer.Outcome, cause error) {
	run := func() {
		h.installGlobals()
		defer h.watchStop()()
		outcome, cause = main()
		h.flushOutput()
	}
	if h.micro.jobs = jobQueue(h.vm); h.micro.jobs == nil {
		run()
	} else {
		h.guard(func() {
			trampoline, err := h.vm.RunScript(trampolineName, "main => { main() }")
			check(err)
			h.call(trampoline, h.function(action(run)))
		})
	}
	if h.crash == nil {
		return outcome, cause
	}
	if e, needed := h.prog.NearMiss.Warning(h.entered, h.printed || h.tasks > 0); needed && h.crash.Clean {
		h.emit(e)
	}
	return h.crash.Report(h.crashedIn, h.EmitAt)
}

// emit records e, after any microtasks that were queued before it.
func (h *host) emit(e tracer.Event) {
	h.adoptJobs()
	if in := h.inspector; in.stacksLeft > 0 && e.Inside == nil {
		in.give(&e, in.framesHere())
	}
	h.recorder.Emit(e)
}

func (h *host) EmitAt(at async.Place, e tracer.Event) {
	e.Line = at.Line
	h.emit(e)
}

// line returns the line of the program that is executing, or 0.
func (h *host) line() int {
	const nearest = 12 // enough to get past the frames of node/ and of built-ins
	h.frames = h.vm.CaptureCallStack(nearest, h.frames[:0])
	return h.lineOf(h.frames)
}

// within runs fn on behalf of s.
func (h *host) within(s scope, fn func()) {
	defer func(outer scope) { h.scope = outer }(h.scope)
	h.scope = s
	fn()
}

// call calls a JavaScript function, and throws what it throws.
func (h *host) call(fn goja.Value, args ...goja.Value) goja.Value {
	return h.callOn(goja.Undefined(), fn, args...)
}

func (h *host) callOn(this, fn goja.Value, args ...goja.Value) goja.Value {
	result, err := h.callable(fn)(this, args...)
	check(err)
	return result
}

func (h *host) callable(fn goja.Value) goja.Callable {
	callable, ok := goja.AssertFunction(fn)
	if !ok {
		panic(h.vm.NewTypeError("%s is not a function", h.helpers.Inspect(fn)))
	}
	return callable
}

// A native is a Go function that JavaScript can call. Nil is undefined.
type native = func(goja.FunctionCall) goja.Value

func (h *host) function(fn native) goja.Value {
	return h.vm.ToValue(func(call goja.FunctionCall) goja.Value {
		if h.crash != nil {
			return goja.Undefined() // a built-in such as forEach keeps calling until JavaScript next runs
		}
		if result := fn(call); result != nil {
			return result
		}
		return goja.Undefined()
	})
}

// action returns a native that takes and returns nothing.
func action(fn func()) native {
	return func(goja.FunctionCall) goja.Value {
		fn()
		return nil
	}
}

// define gives an object a method that, like a built-in, is not enumerable.
func (h *host) define(object *goja.Object, name string, fn native) {
	method := h.function(fn).ToObject(h.vm)
	check(method.DefineDataProperty("name", h.vm.ToValue(name), goja.FLAG_FALSE, goja.FLAG_TRUE, goja.FLAG_FALSE))
	check(object.DefineDataProperty(name, method, goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_FALSE))
}

// check throws err into JavaScript, where a panic is how Go throws.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

// asPromise returns nil if v is no promise.
func asPromise(v goja.Value) *goja.Promise {
	if v == nil || v.ExportType() != reflect.TypeFor[*goja.Promise]() {
		return nil
	}
	promise, _ := v.Export().(*goja.Promise)
	return promise
}

// elements returns those of an array, and nil for anything else.
func elements(array *goja.Object) []goja.Value {
	if array.ClassName() != "Array" {
		return nil
	}
	items := make([]goja.Value, array.Get("length").ToInteger())
	for i := range items {
		items[i] = array.Get(strconv.Itoa(i))
	}
	return items
}

// lineOf returns the line of the innermost frame that is in the entry file, or 0.
func (h *host) lineOf(stack []goja.StackFrame) int {
	for _, f := range stack {
		if frame := h.frameOf(f); frame.File == "" && frame.Line != 0 {
			return frame.Line
		}
	}
	return 0
}

// frameOf returns zero for a frame that is not the program's.
func (h *host) frameOf(f goja.StackFrame) tracer.Frame {
	frame, known := h.known[f]
	if !known {
		switch at := f.Position(); {
		case at.Filename == "" || strings.HasPrefix(at.Filename, js.LibraryPrefix):
		case at.Filename == h.prog.entry:
			frame = tracer.Frame{Func: h.prog.functionName(f), Line: at.Line}
		default:
			frame = tracer.Frame{Func: h.prog.functionName(f), File: at.Filename, Line: at.Line}
		}
		h.known[f] = frame
	}
	return frame
}
