package node

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"reentry/sim/js"
)

// next is the process that [Warm] or [Options.Stays] has left for the next run.
var next atomic.Pointer[process]

// Dismiss ends the Node that [Options.Stays] has kept, if there is one.
func Dismiss() {
	if p := next.Swap(nil); p != nil {
		p.end()
	}
}

func takeProcess(stays bool, s seal) (p *process, err error) {
	if p = next.Load(); p == nil || p.seal != s || !p.reset() {
		Dismiss()
		p, err = start(s)
	}
	if next.Store(nil); stays {
		next.Store(p) // at once, since a job that is abandoned never returns
	}
	return p, err
}

// reset has the runner undo what the last job did to the process, and reports whether it can take another.
func (p *process) reset() bool {
	const toFinish = 100 * time.Millisecond // an abandoned job's last order; about what a new process costs
	const toReset = 2 * time.Second         // what that job left running may never yield
	select {
	case <-p.exited:
		return false
	default:
	}
	deadline := time.AfterFunc(toFinish, p.kill)
	if p.awaitReply(); !deadline.Stop() {
		return false
	}
	defer time.AfterFunc(toReset, p.kill).Stop()
	return !p.used.Load() || p.do("reset", nil) == "true"
}

// Warm starts Node for the next [Run], and loads Inngest's SDK if this program
// leads to it. None of the user's files is evaluated. What fails is left for Run to find.
func Warm(opts js.Options) {
	const timeout = 10 * time.Second // a run waits for this, with no limit of its own
	p, err := start(seal{})
	if err != nil {
		return
	}
	defer time.AfterFunc(timeout, p.kill).Stop()
	b, err := newProgram(opts)
	if next.Store(p); p.greet() != nil || err != nil || b.SDKs == nil {
		return
	}
	p.preloaded = b.installation()
	p.do("inngest.prepare", b.sdkCopies())
	p.do("inngest.warm", module{b.SDKs[0].Edge, b.SDKs[0].Required})
}

// do sends the runner an order that belongs to no job, and returns the reply's JSON.
func (p *process) do(op string, args any) string {
	p.send(order{Op: op, Args: args})
	return p.awaitReply()
}

// awaitReply drops the runner's messages until it has finished its last order.
func (p *process) awaitReply() (reply string) {
	for p.busy.Load() {
		m, _, ok := p.receive()
		if !ok || m.Op == "crash" {
			p.end()
			return ""
		}
		if reply = string(m.Args); m.Asks {
			p.send(order{Abandoned: true})
		}
	}
	return reply
}

// installation changes when the SDK that a program leads to is another, or is installed again.
func (b *program) installation() (marks []string) {
	for _, sdk := range b.SDKs {
		if info, err := os.Stat(filepath.Dir(sdk.Path)); err == nil {
			marks = append(marks, fmt.Sprint(sdk.Path, info.ModTime().UnixNano()))
		}
	}
	slices.Sort(marks)
	return slices.Compact(marks)
}
