package goja

import (
	"sync"

	"github.com/dop251/goja"

	"reentry/sim/js"
)

// A process that serves one job after another compiles each file once.
var nodePrograms, programs sync.Map

func nodeProgram(name string) *goja.Program {
	if known, ok := nodePrograms.Load(name); ok {
		return known.(*goja.Program)
	}
	compiled := goja.MustCompile(js.LibraryPrefix+name, "host => {'use strict';"+js.Library(name)+"}", false)
	nodePrograms.Store(name, compiled)
	return compiled
}

// compileOnce caches a program only with Options.Brief. In any other process, a file
// that it imports may have changed.
func compileOnce(opts js.Options) (*program, error) {
	key := [...]string{opts.File, opts.Path, opts.Source}
	if !opts.Brief || opts.Lines || opts.Stacks {
		return compile(opts)
	}
	if known, ok := programs.Load(key); ok {
		return known.(*program), nil
	}
	compiled, err := compile(opts)
	if err == nil {
		programs.Store(key, compiled)
	}
	return compiled, err
}
