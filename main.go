// Reentry is a terminal course and playground on how a workflow runtime stops
// a function, remembers its steps and enters it again.
package main

import (
	"embed"
	"os"

	"reentry/lessons/compiled"
	"reentry/sim/lab"
	"reentry/tui/cli"
)

// engine is the source that a learner's file is built against.
//
//go:embed sim/*.go sim/internal sim/memo sim/mock/*.go sim/lab/hook tracer/*.go tracer/textfile
var engine embed.FS

// module is the source that the browser engine is built from, so that it matches this binary.
//
//go:embed go.mod go.sum assets/palettes.go lessons lessons/_template sim tracer tui/internal
var module embed.FS

// version is set for a release, with -ldflags "-X main.version=…".
var version string

func main() {
	lab.Serve(compiled.Registry)
	os.Exit(cli.Main(engine, module, version))
}
