package goja

import (
	"os"
	"runtime"
	"strings"

	"github.com/dop251/goja"

	"reentry/sim/internal/async"
	"reentry/tracer"
)

// helpers are the functions that those files define for Go, each under its
// field's name in lower camel case.
type helpers struct {
	Inspect, Describe, Message, ErrorLine, ImportedPlace         goja.Value
	Offer, BeforeExit, Exiting, ExitNormally                     goja.Value
	NewError, NewInterrupt, WhenSettled, Encode, Decode, Preview goja.Value
	NewStepObject, RunOptions, NewCancelledError, ClassesOf      goja.Value // nil in a script
}

func (h *host) installGlobals() {
	h.installMicrotasks()
	h.installTimers()
	h.installWeakRefs()
	check(h.node.Set("file", h.prog.file))
	check(h.node.Set("entry", h.prog.entry))
	environment := h.vm.NewObject()
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		check(environment.Set(name, value))
	}
	check(h.node.Set("environment", environment))
	check(h.node.Set("pid", os.Getpid()))
	check(h.node.Set("platform", strings.Replace(runtime.GOOS, "windows", "win32", 1)))
	h.define(h.node, "write", h.write)
	h.define(h.node, "exit", h.exit)
	h.define(h.node, "unsupported", func(call goja.FunctionCall) goja.Value {
		h.fail(tracer.CodeUnsupported, h.line(), call.Argument(0).String())
		return nil
	})
	h.define(h.node, "promiseState", func(call goja.FunctionCall) goja.Value {
		promise := asPromise(call.Argument(0))
		if promise == nil {
			return nil
		}
		return h.vm.NewArray(int(promise.State()), promise.Result())
	})
	h.define(h.node, "heap", func(goja.FunctionCall) goja.Value {
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return h.vm.NewArray(stats.Sys, stats.HeapSys, stats.HeapAlloc)
	})
	h.installFallbacks()
	h.install("errors", "layout", "inspect", "console", "process", "timers", "weak", "abort", "lacking", "steps")
}

// install runs files of node/.
func (h *host) install(names ...string) {
	for _, name := range names {
		install, err := h.vm.RunProgram(nodeProgram(name))
		check(err)
		h.call(install, h.node)
	}
	h.vm.SetFieldNameMapper(goja.UncapFieldNameMapper())
	check(h.vm.ExportTo(h.node, &h.helpers))
}

// write records each line of output once it is complete.
func (h *host) write(call goja.FunctionCall) goja.Value {
	text, line := h.partLine+call.Argument(0).String(), h.line()
	h.printed = true
	for {
		first, rest, complete := strings.Cut(text, "\n")
		if !complete {
			h.partLine = text
			return nil
		}
		h.emit(tracer.Event{Kind: tracer.Print, Run: h.scope.run.number, Line: line, Text: first})
		text = rest
	}
}

func (h *host) flushOutput() {
	if h.partLine != "" {
		h.emit(tracer.Event{Kind: tracer.Print, Run: h.scope.run.number, Text: h.partLine})
		h.partLine = ""
	}
}

func (h *host) exit(call goja.FunctionCall) goja.Value {
	h.Halt(async.Exit(int(call.Argument(0).ToInteger()), async.Place{Line: h.line()}, h.prog.interrupts == nil))
	return nil
}
