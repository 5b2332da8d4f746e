//go:build unix

package lab_test

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"reentry/sim/lab"
	"reentry/sim/testkit/sweep"
	"reentry/tracer"
)

const firstStep = `sim.Step(ctx, "first", func() (int, error) { return 1, nil })` + "\n"

func TestRunawayCodeIsNamed(t *testing.T) {
	t.Parallel()
	brief, small := lab.Limits{Time: time.Second / 2}, lab.Limits{Memory: 100 << 20}
	tests := map[string]struct {
		body       string
		limits     lab.Limits
		kind       tracer.Kind
		code, says string
	}{
		"endless loop":       {"for {}", brief, tracer.Stop, "time", "time limit of 500ms"},
		"long sleep":         {"time.Sleep(time.Hour) // here", brief, tracer.Stop, "time", "blocked at line"},
		"flood":              {`for { fmt.Println(strings.Repeat("x", 999)) } // here`, lab.Limits{Output: 1 << 20}, tracer.Stop, "output", "limit of 1 MB"},
		"flood on one line":  {`for { fmt.Print(strings.Repeat("步", 999)) }`, lab.Limits{Output: 1 << 20}, tracer.Stop, "output", "limit of 1 MB"},
		"endless steps":      {"for {" + firstStep + "}", lab.Limits{Events: 500}, tracer.Stop, "events", "500 events"},
		"endless goroutines": {"for { go func() { select {} }() }", small, tracer.Stop, "memory", "goroutines at line"},
		"endless allocation": {`var kept []string; for { kept = append(kept, strings.Repeat("x", 1<<20)) }`, small, tracer.Stop, "memory", "limit of 100 MB"},
		"huge result": {`sim.Step(ctx, "big", func() (string, error) { return strings.Repeat("x", 5<<20), nil }) // here`,
			lab.Limits{}, tracer.Stop, "result", `"big" has 5 MB, past the limit of 4 MB`},
		"stack overflow": {"var f func(); f = func() { f() }; f() // here", sweep.Of(lab.Limits{Memory: 256 << 20}, lab.Limits{}), tracer.Crash, "stack-overflow", "stack overflow at line"},
		"exit":           {"os.Exit(0)", lab.Limits{}, tracer.Crash, "exit", "status 0 before it returned, as os.Exit"},
		"own kill":       {"self, _ := os.FindProcess(os.Getpid()); self.Kill(); time.Sleep(time.Hour)", lab.Limits{}, tracer.Crash, "killed", "killed"},
		"deadlock":       {"<-make(chan int) // here", lab.Limits{}, tracer.Crash, "deadlock", "deadlock! Blocked at line"},
		"standard input": {"bufio.NewScanner(os.Stdin).Scan() // here", lab.Limits{}, tracer.Crash, "stdin", "standard input at line"},
		"panic":          {`panic("oh") // here`, lab.Limits{}, tracer.Crash, "panic", "panic: oh"},
		"branch panics":  {"fmt.Print(\"so far\"); go func() { panic(\"oh\") }() // here\nselect {}", lab.Limits{}, tracer.Crash, "panic", "panic: oh"},
		"fatal error":    {"new(sync.Mutex).Unlock() // here", lab.Limits{}, tracer.Crash, "fatal", "unlock of unlocked mutex"},
	}
	bodies := map[string]string{}
	for name, test := range tests {
		bodies[name] = firstStep + test.body
	}
	program := oneOf(bodies)
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			trace := runValid(t, choosing(name, lab.Spec{Program: program, Limits: test.limits}))
			outcome := map[tracer.Kind]tracer.Outcome{tracer.Stop: tracer.Stopped, tracer.Crash: tracer.Crashed}[test.kind]
			ends := eventsOf(trace, tracer.Stop, tracer.Crash)
			if trace.Summary.Outcome != outcome || !strings.Contains(trace.Summary.Cause, test.says) || len(ends) != 1 || string(ends[0].Code) != test.code {
				t.Fatalf("got %+v and %+v", trace.Summary, ends)
			}
			if line := lineOf(program, "// "+name+"."); line != 0 && ends[0].Line != line {
				t.Errorf("it names line %d, want %d", ends[0].Line, line)
			}
			if trace.Summary.MemoHits == 0 {
				t.Error("the trace so far was lost")
			}
			if printed := story(trace, tracer.Print); test.kind == tracer.Crash && printed != "" && printed != `"so far"` {
				t.Errorf("the runtime's report passed for output: %s", printed)
			}
		})
	}
}

func TestAProgramThatIsCompiledInCanDeadlock(t *testing.T) {
	t.Parallel()
	stuck := fileOf("func Main() { select {} }")
	stuck.Builtin = "stuck"
	if trace := runValid(t, lab.Spec{Program: stuck}); !strings.Contains(trace.Summary.Cause, "deadlock!") {
		t.Errorf("got %+v", trace.Summary)
	}
}

func TestParkedLockHolderBlocksTheNextRun(t *testing.T) {
	t.Parallel()
	program := fileOf("var mu sync.Mutex\nfunc Workflow(ctx *sim.Context) error {\nmu.Lock() // here\ndefer mu.Unlock()\n" + firstStep + "return nil }")
	trace := runValid(t, lab.Spec{Program: program})
	parked := eventsOf(trace, tracer.Parked)
	if len(parked) != 2 || parked[1].Run != 1 || parked[1].State != "sync.Mutex.Lock" || parked[1].Line != markedLine(program) {
		t.Errorf("got %+v, and %+v", trace.Summary, parked)
	}
}

// holder starts a process of its own, and both keep a named pipe open for as long as they live.
var holder = workflowOf(`
	pipe, _ := os.OpenFile("alive", os.O_WRONLY, 0)
	sleeper := exec.Command("sleep", "600")
	sleeper.Stdout = pipe
	fmt.Fprintln(pipe, sleeper.Start())
	time.Sleep(time.Hour)`)

// outlives calls end once holder runs in dir, and returns when all of holder is dead.
func outlives(t *testing.T, dir string, start, end func()) {
	t.Helper()
	if err := syscall.Mkfifo(filepath.Join(dir, "alive"), 0o600); err != nil {
		t.Fatal(err)
	}
	start()
	pipe, err := os.Open(filepath.Join(dir, "alive"))
	if err != nil {
		t.Fatal(err)
	}
	defer pipe.Close() //nolint:errcheck // only read
	if line, _ := bufio.NewReader(pipe).ReadString('\n'); line != "<nil>\n" {
		t.Fatalf("starting a grandchild: %q", line)
	}
	end()
	_ = pipe.SetReadDeadline(time.Now().Add(time.Minute))
	if _, err := io.ReadAll(pipe); err != nil {
		t.Fatalf("a process is still alive: %v", err)
	}
}

func TestCancellingLeavesNoProcess(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	dir, result := t.TempDir(), make(chan error)
	outlives(t, dir, func() {
		go func() {
			_, err := sharedLab().Run(ctx, lab.Spec{Program: holder, Dir: dir, Limits: lab.Limits{Time: time.Hour}})
			result <- err
		}()
	}, cancel)
	if err := <-result; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestKillingTheParentLeavesNoProcess(t *testing.T) {
	t.Parallel()
	host := exec.Command(hostBinary(t), "w.go", moduleDir, sharedHome)
	host.Dir, host.Stderr = t.TempDir(), os.Stderr
	outlives(t, host.Dir, func() {
		if err := errors.Join(os.WriteFile(filepath.Join(host.Dir, "w.go"), []byte(holder.Source), 0o600), host.Start()); err != nil {
			t.Fatal(err)
		}
	}, func() { _, _ = host.Process.Kill(), host.Wait() })
}

var endless = shared(`for { sim.Step(ctx, "nap", func() (int, error) { time.Sleep(50 * time.Millisecond); return 1, nil }) }`)

func TestTheTimeLimitSpansTheProcessesOfADurableWorkflow(t *testing.T) {
	sweep.Only(t)
	t.Parallel()
	trace := runValid(t, endless(lab.Spec{Durable: true, Limits: lab.Limits{Time: time.Second}}))
	if stops := eventsOf(trace, tracer.Stop); len(stops) != 1 || stops[0].Code != "time" || trace.Summary.StepsRun > 21 {
		t.Errorf("it stopped with %+v after %d steps", stops, trace.Summary.StepsRun)
	}
}
