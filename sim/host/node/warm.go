package node

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"reentry/sim/js"
)

// warmed is the process that [Warm] has left for the next run.
var warmed atomic.Pointer[process]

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
	if warmed.Store(p); p.greet() != nil || err != nil || b.SDKs == nil {
		return
	}
	p.preloaded = b.installation()
	p.do("inngest.prepare", b.sdkCopies())
	p.do("inngest.warm", sdkCopy{b.SDKs[0].Edge, b.SDKs[0].Required})
}

// do sends the runner an order that leads to no events, and returns the reply.
func (p *process) do(op string, args any) json.RawMessage {
	p.send(order{Op: op, Args: args})
	for {
		if m, _, ok := p.receive(); !ok || m.Op == "" {
			return m.Args
		} else if m.Asks || m.Op == "crash" {
			p.end()
		}
	}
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

// canRun reports whether the process has loaded nothing that a new one would not.
func (p *process) canRun(b *program) bool {
	return p.preloaded == nil || slices.Equal(p.preloaded, b.installation())
}
