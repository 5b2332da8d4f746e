package goja

import (
	"cmp"
	"crypto/rand"
	"os"
	"runtime"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/dop251/goja"
	"github.com/dop251/goja_nodejs/buffer"
	nodeurl "github.com/dop251/goja_nodejs/url"
	"github.com/nlnwa/whatwg-url/url"

	"reentry/sim/internal/async"
	"reentry/sim/js"
	"reentry/tracer"
)

// helpers are the functions that the files in node/ define for Go, each under its
// field's name in lower camel case. They throw by panicking.
type helpers struct {
	Inspect, Describe, Message, ImportedPlace, Preview, Glance func(goja.Value) string

	ErrorLine                func(goja.Value) int                           // where an Error was made; 0 for another value
	OwnValue                 func(object goja.Value, key string) goja.Value // undefined if reading it would run code
	Offer                    func(code string, thrown goja.Value) (handled bool)
	Exiting                  func(status int)
	BeforeExit, ExitNormally func()

	NewError, NewCancelledError func(message string) *goja.Object
	NewInterrupt                func() goja.Value
	NewStepObject               func(run, wait any, input string) goja.Value
	RunOptions                  func(id, fn goja.Value) *goja.Object
	WhenSettled                 func(value, returned, threw goja.Value)
	Encode                      func(goja.Value) map[string]string
	Decode                      func(json string) goja.Value
	ClassesOf                   func(goja.Value) []string
	TryEngine                   func(engine goja.Value, judge natives, stages any, starts int, catches bool) goja.Value
}

// natives are values and Go functions for the files in node/. goja converts their arguments and results.
type natives = map[string]any

func (h *host) provide(values natives) {
	for name, value := range values {
		check(h.node.Set(name, value))
	}
}

func (h *host) installGlobals() {
	environment := h.vm.NewObject()
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		check(environment.Set(name, value))
	}
	h.provide(natives{
		"file":         cmp.Or(h.opts.File, h.prog.entry),
		"entry":        h.prog.entry,
		"environment":  environment,
		"pid":          os.Getpid(),
		"platform":     strings.Replace(runtime.GOOS, "windows", "win32", 1),
		"write":        h.write,
		"unsupported":  h.unsupported,
		"builtInClass": builtInClass,
		"needsNode":    h.needsNode,
		"exit":         func(status int) { h.Halt(async.Exit(status, async.Place{Line: h.line()}, h.prog.Interrupts == nil)) },
		"lacks":        func(object *goja.Object, prefix, names string) { h.addFallback(object, prefix, names, nil) },
		"promiseState": func(v goja.Value) any {
			if promise := asPromise(v); promise != nil {
				return h.vm.NewArray(int(promise.State()), promise.Result())
			}
			return nil
		},
		"heap": func() (system, heap, used uint64) {
			var stats runtime.MemStats
			runtime.ReadMemStats(&stats)
			return stats.Sys, stats.HeapSys, stats.HeapAlloc
		},
	})
	h.installMicrotasks()
	h.installTimers()
	h.installWeakRefs()
	h.installWeb()
	h.addFallback(h.vm.GlobalObject(), "", missingGlobals, lazyGlobals)
	h.install("errors", "layout", "inspect", "console", "process", "timers", "weak", "abort", "lacking", "steps")
	if h.inspector.active() || h.opts.Holders {
		h.install("glance")
	}
}

// library has the compiled files of node/, by name.
var library sync.Map

// install runs files of node/.
func (h *host) install(names ...string) {
	for _, name := range names {
		code, known := library.Load(name)
		if !known {
			code = goja.MustCompile(js.LibraryPrefix+name, "host => {'use strict';"+js.Library(name)+"}", false)
			library.Store(name, code)
		}
		install, err := h.vm.RunProgram(code.(*goja.Program))
		check(err)
		h.call(install, h.node)
	}
	check(h.vm.ExportTo(h.node, &h.helpers))
}

// write records each line of output once it is complete.
func (h *host) write(text string) {
	lines, at := strings.Split(h.partLine+text, "\n"), h.line()
	h.printed, h.partLine = true, lines[len(lines)-1]
	for _, line := range lines[:len(lines)-1] {
		h.emit(tracer.Event{Kind: tracer.Print, Run: h.scope.run.number, Line: at, Text: line})
	}
}

func (h *host) flushOutput() {
	if h.partLine != "" {
		h.emit(tracer.Event{Kind: tracer.Print, Run: h.scope.run.number, Text: h.partLine})
		h.partLine = ""
	}
}

// lazyGlobals has the file of node/ that provides each. It runs when one of them is first used.
var lazyGlobals = map[string]string{
	"crypto": "crypto", "structuredClone": "clone", "URL": "url", "URLSearchParams": "url",
	"TextEncoder": "text", "TextDecoder": "text", "atob": "text", "btoa": "text",
}

// installWeb provides what the lazyGlobals are made from.
func (h *host) installWeb() {
	h.provide(natives{
		"provided": h.vm.NewObject(),
		"toText": func(bytes, encoding goja.Value) goja.Value {
			return buffer.EncodeBytes(h.vm, buffer.Bytes(h.vm, bytes), encoding)
		},
		"isUTF8":      func(bytes goja.Value) bool { return utf8.Valid(buffer.Bytes(h.vm, bytes)) },
		"randomBytes": h.randomBytes,
		"toBytes": func(text, encoding goja.Value) goja.ArrayBuffer {
			return h.vm.NewArrayBuffer(buffer.DecodeBytes(h.vm, text, encoding))
		},
		"urlModule": func() goja.Value {
			module := h.vm.NewObject()
			check(module.Set("exports", h.vm.NewObject()))
			nodeurl.Require(h.vm, module)
			return module.Get("exports")
		},
		// goja_nodejs has a URL too, but it drops a path's last slash, and so joins the wrong address to a base.
		"parseURL": func(text, base string) any {
			if parsed, err := url.ParseRef(base, text); err == nil {
				return parsed
			}
			return nil
		},
	})
}

func (h *host) randomBytes(count int) goja.ArrayBuffer {
	bytes := make([]byte, count)
	if h.opts.Random == nil {
		_, _ = rand.Read(bytes) // it never fails
	} else {
		for i := range bytes {
			bytes[i] = byte(h.opts.Random() * 256)
		}
	}
	return h.vm.NewArrayBuffer(bytes)
}
