// Package js reads JavaScript and TypeScript source for the hosts that run it. It
// has their options, the syntax tree, and the library that they load first.
//
// A file that defines or exports workflow, and does not call it itself, is run as
// a workflow. Any other file is a script, and runs once as it would in Node.
package js

import (
	"cmp"
	"embed"
	"fmt"
	"slices"
	"strings"
	"time"

	"reentry/sim"
	"reentry/sim/internal/async"
	"reentry/sim/mock"
	"reentry/tracer"
	"reentry/tracer/textfile"
)

// Options say what a host runs, and how. A script ignores the interrupt. With no
// Recorder nothing is recorded, not even printed lines.
type Options struct {
	sim.Options
	File    string  // the name in messages and stacks
	Source  string  // TypeScript if File ends in .ts, .mts or .cts
	Path    string  // where the file is, for its imports; empty if it is not on disk
	Bundler Bundler // goja needs one for TypeScript and modules

	Seed     uint64            // chooses the workflow that tests a file which defines engine
	Lines    bool              // record each statement with its variables, which keeps them alive
	Stacks   bool              // give events their frames, and record each catch and finally
	Holders  bool              // after the forced collection, record what holds each remaining promise
	Brief    bool              // track no promises, and force no collection
	Stop     <-chan struct{}   // once closed, the program ends as [tracer.Stopped], with its current line
	Now      func() time.Time  // what Date reads; nil for real time
	Random   func() float64    // the source for Math.random and crypto; nil for the system's
	Offline  bool              // fetch sends nothing
	Service  *mock.Service     // what answers fetch on goja; nil unless it is offline
	Mocked   bool              // in Node, client packages are replaced by mocks
	Returned func(tracer.JSON) // if set, it receives the workflow's whole result, unless that is undefined
}

// Text returns the source as a parser needs it.
func (opts Options) Text() string {
	source := textfile.Clean(opts.Source)
	if rest, ok := strings.CutPrefix(source, "#!"); ok {
		return "//" + rest
	}
	return source
}

// Collects reports whether promises are tracked, and a collection is forced at the end.
func (opts Options) Collects() bool { return opts.Recorder != nil && !opts.Once && !opts.Brief }

// Resolved fills in the defaults. The interrupt must be one of those offered, which
// are nil for a script.
func (opts Options) Resolved(offered []string) (Options, error) {
	if opts.Now == nil {
		opts.Now = time.Now
	}
	opts.Clock = cmp.Or[sim.Clock](opts.Clock, realClock{})
	if offered == nil {
		return opts, nil
	}
	opts.Interrupt = cmp.Or(opts.Interrupt, sim.Interrupt(offered[0]))
	if opts.Interrupt != async.None && !slices.Contains(offered, string(opts.Interrupt)) {
		return opts, fmt.Errorf("%s runs under %s, not %q", cmp.Or(opts.File, defaultFile), strings.Join(offered, " or "), opts.Interrupt)
	}
	return opts, nil
}

const defaultFile = "script.js"

type realClock struct{}

func (realClock) Now() time.Time        { return time.Now() }
func (realClock) Sleep(d time.Duration) { time.Sleep(d) }

//go:embed node/*.js
var library embed.FS

// LibraryPrefix marks the library's frames in a stack.
const LibraryPrefix = "reentry:"

// Library returns a file of node/, which has the step API and the parts of Node
// that goja lacks. Each file is the body of a function that takes host.
func Library(name string) string {
	text, err := library.ReadFile("node/" + name + ".js")
	if err != nil {
		panic(err) // the names are constants
	}
	return string(text)
}
