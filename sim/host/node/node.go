// Package node runs JavaScript and TypeScript in the user's own Node, and records
// the same events as the goja host does.
//
// The rules stay here, in Go. A small runner inside Node carries out orders, and
// reports what it sees. Nothing here limits time or memory, or ends what the program
// starts: package lab does.
package node

import (
	"fmt"
	"path/filepath"

	"reentry/sim/internal/async"
	"reentry/sim/js"
	"reentry/tracer"
)

// Options say what [Run] runs, and how.
type Options struct {
	js.Options
	Function string                        // the ID of an Inngest function; empty if the file has one
	Scratch  string                        // if set, the program is sealed, and writes only here. Runs that share a Node have it in the same parent
	Stays    bool                          // Node is kept for the next Run, which must not overlap this one
	Started  func(version string, pid int) // if set, it is called with the Node that runs the program
}

// A Refusal says why a program was not run.
type Refusal struct {
	Text    string
	Choices []string // the functions to choose from, if that is what it takes
}

func (r *Refusal) Error() string { return r.Text }

// Inspect returns the interrupts that a program can run under in Node. It does not start Node.
func Inspect(opts js.Options) (interrupts []string, err error) {
	b, err := newProgram(opts)
	if err != nil {
		return nil, err
	}
	return b.interrupts(), nil
}

// Run runs a workflow, an Inngest function or a script, as the goja host does. With a
// [*Refusal] the outcome is [tracer.Stopped].
func Run(opts Options) (outcome tracer.Outcome, cause error) {
	if opts.Scratch != "" { // Node's permissions go by real paths
		if opts.Scratch, cause = filepath.EvalSymlinks(opts.Scratch); cause != nil {
			return tracer.Stopped, cause
		}
	}
	p, err := takeProcess(opts.Stays, sealFor(opts)) // first, so that it starts while the file is bundled
	if err != nil {
		return tracer.Stopped, err
	}
	if !opts.Stays {
		defer p.end()
	}
	b, err := p.bundleOf(opts.Options)
	if err != nil {
		return tracer.Crashed, err
	}
	if !p.canRun(b) {
		p.end()
		return Run(opts)
	}
	if opts.Options, err = opts.Resolved(b.interrupts()); err != nil {
		return tracer.Crashed, err
	}
	if opts.Function != "" && !b.isInngest() {
		return tracer.Stopped, &Refusal{Text: fmt.Sprintf("%s has no Inngest function, so none is %q", opts.File, opts.Function)}
	}
	if err := p.greet(); err != nil {
		return tracer.Stopped, err
	}
	if opts.Started != nil {
		opts.Started(p.version, p.cmd.Process.Pid)
	}
	defer p.stopOn(opts.Stop)()
	return newHost(p, b, opts).run()
}

func (h *host) run() (outcome tracer.Outcome, cause error) {
	defer func() {
		if halted := recover(); halted != nil {
			c, ok := halted.(*async.Crash)
			if !ok {
				panic(halted)
			}
			outcome, cause = h.report(c)
		}
	}()
	h.begin()
	switch {
	case h.program.isInngest():
		outcome, cause = h.driveInngest()
	case h.program.Interrupts != nil:
		outcome, cause = h.driveWorkflow()
	default:
		return h.runScript()
	}
	if outcome != tracer.Crashed && outcome != tracer.Stopped {
		h.collect()
	}
	h.call("end", nil, nil)
	h.flushOutput()
	return outcome, cause
}

// runScript lets Node end by itself, which halts the host.
func (h *host) runScript() (tracer.Outcome, error) {
	h.emit(tracer.Event{Kind: tracer.Enter})
	h.call("script", nil, nil)
	return tracer.Completed, nil
}
