//go:build unix

package node_test

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"reentry/sim"
	"reentry/sim/host/node"
	"reentry/sim/js"
	"reentry/sim/lab"
	"reentry/sim/testkit/sweep"
	"reentry/tracer"
)

func TestWhatCannotRunIsNamed(t *testing.T) {
	for name, test := range map[string]struct{ source, helper, node, says string }{
		"syntax":         {source: "\nlet = ;", says: `w.ts:2:`},
		"helper syntax":  {source: `import "./h"`, helper: "\nlet a = ;", says: `w.ts: h.ts:2:9: Unexpected ";"`},
		"no file":        {source: `import "./gone"`, says: `w.ts:1:8: cannot import "./gone": there is no such file`},
		"no package":     {source: `import "inngest"`, says: `w.ts:1:8: cannot import "inngest": no node_modules`},
		"no Node":        {source: "1", node: "none", says: "there is no node on the PATH"},
		"an old Node":    {source: "1", node: `[ "$1" = --version ] && echo v18.1.0`, says: `Node 20 or later, and the node on the PATH is "v18.1.0"`},
		"a broken setup": {source: "1", node: `[ "$1" = --version ] && echo v22.1.0 || echo bad option >&2`, says: "Node does not start: bad option"},
	} {
		t.Run(name, func(t *testing.T) {
			spec := inNode(t, "w.ts", test.source, "h.ts", test.helper, "bin/node", "#!/bin/sh\n"+test.node)
			switch test.node {
			case "none":
				t.Setenv("PATH", spec.Dir)
			case "":
			default:
				t.Setenv("PATH", spec.Dir+"/bin")
			}
			if _, err := testLab.Run(t.Context(), spec); err == nil || !strings.Contains(err.Error(), test.says) {
				t.Errorf("got %v, want %q", err, test.says)
			}
		})
	}
}

func TestEachEndIsNamedAndLeavesNoNode(t *testing.T) {
	for name, test := range map[string]struct {
		body, helper string
		limits       lab.Limits
		says         string
	}{
		"an import throws": {helper: "\nthrow new Error('no key')", says: "exception h.js:2 Error: no key"},
		"exception":        {body: "await new Promise(() => setTimeout(() => { throw new RangeError('late') }))", says: "exception :3 RangeError: late"},
		"rejection":        {body: "Promise.reject(new Error('lost')); await step.run('a', () => 1)", says: "unhandled-rejection :3 unhandled rejection: Error: lost"},
		"exit":             {body: "process.exit(0)", says: "exit :3 the program exited with status 0"},
		"deadlock":         {body: "await step.run('a', () => new Promise(() => {}))", says: `deadlock :3 step "a" can never continue`},
		"time":             {body: "for (let i = 0; ; i++);", limits: lab.Limits{Time: 4 * time.Second}, says: "time :3 it passed the time limit of 4s; it was running line 3"},
		"memory":           {body: "for (const kept = []; ; ) kept.push(Buffer.alloc(1e6, 1))", limits: lab.Limits{Memory: 300 << 20}, says: "it passed the memory limit"},
		"output":           {body: "for (;;) process.stdout.write('x'.repeat(1000))", limits: lab.Limits{Output: 1000}, says: "output :3"},
		"events":           {body: "for (;;) effect('e')", limits: lab.Limits{Events: 50}, says: "events :3"},
	} {
		t.Run(name, func(t *testing.T) {
			if t.Parallel(); test.limits.Time != 0 {
				sweep.Only(t) // it spins until then
			}
			spec := inNode(t, "w.js", "import './h.js';\nexport async function workflow(step) {\n"+test.body+"\n}", "h.js", "console.log(process.pid);"+test.helper)
			spec.Limits = test.limits
			trace := traceOf(t, spec)
			if got := told(trace, func(e tracer.Event) string { return string(e.Code) + " " + textAt(e) }, tracer.Crash, tracer.Stop); !strings.Contains(got, test.says) {
				t.Errorf("got %q, want %q", got, test.says)
			}
			printed, _, _ := strings.Cut(told(trace, func(e tracer.Event) string { return e.Text }, tracer.Print), "\n")
			pid, err := strconv.Atoi(printed)
			if err != nil {
				t.Fatal(err)
			}
			for deadline := time.Now().Add(10 * time.Second); isRunning(pid); time.Sleep(time.Millisecond) {
				if time.Now().After(deadline) {
					t.Fatal("Node is still running")
				}
			}
		})
	}
}

func TestAStoppedProgramNamesItsLine(t *testing.T) {
	t.Parallel()
	// The signal may arrive during the print. Node shows ten frames, and a print through a stream takes that many.
	stop, program := make(chan struct{}), inNode(t, "w.js", "import {writeSync} from 'node:fs'; export function workflow() {\nfor (writeSync(1, 'spins\\n'); ; );\n}").Program
	recorder := tracer.NewRecorder(func(e tracer.Event) {
		if e.Kind == tracer.Print {
			close(stop)
		}
	})
	defer recorder.Close()
	outcome, err := node.Run(node.Options{Options: js.Options{File: program.File, Source: program.Source, Stop: stop, Options: sim.Options{Recorder: recorder}}})
	same(t, fmt.Sprint(outcome, ": ", err), "stopped: it was running line 2")
}

// isRunning does not count an orphan that has ended, and that nobody has waited for.
func isRunning(pid int) bool {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return syscall.Kill(pid, 0) == nil && !strings.Contains(string(stat), ") Z ")
}
