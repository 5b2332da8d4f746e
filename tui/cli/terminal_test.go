//go:build unix

package cli

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"reentry/lessons"
	"reentry/sim/testkit/sweep"
	"reentry/tracer"
	"reentry/tui/internal/testkit/harness"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAPackAsksOnlyUntilItIsOpened(t *testing.T) {
	const question = "Open it? [Y/n]"
	pack, home := t.TempDir(), t.TempDir()
	must(t, lessons.Create(pack))
	open := func() *harness.Terminal {
		cmd := harness.Command(t, "--pack", pack)
		cmd.Env = append(cmd.Env, "REENTRY_HOME="+home)
		return harness.Start(t, cmd, 100, 24)
	}
	for _, refusal := range []string{"n" + harness.Enter, harness.CtrlC} {
		term := open()
		term.WaitFor(question)
		term.Press(refusal)
		if status := term.Wait(); status != failure {
			t.Errorf("after %q the status is %d", refusal, status)
		}
	}
	term := open()
	term.WaitFor(question)
	term.Press(harness.Enter)
	term.WaitFor("Hello, again")
	term.Close()

	term = open()
	term.WaitFor("Hello, again")
	if strings.Contains(term.Output(), question) {
		t.Error("it asked again")
	}
}

func TestASlowBuildShowsProgressAndStopsOnCtrlC(t *testing.T) {
	sweep.Only(t)
	tools := t.TempDir()
	must(t, os.WriteFile(filepath.Join(tools, "go"), []byte("#!/bin/sh\nexec /bin/sleep 600\n"), 0o777))
	file, err := filepath.Abs("testdata/programs/double.go")
	must(t, err)
	cmd := harness.Command(t, "run", file)
	cmd.Env = append(cmd.Env, "PATH="+tools)
	term := harness.Start(t, cmd, 80, 24)
	term.WaitFor("Building double.go... ")
	term.Press(harness.CtrlC)
	if screen := term.WaitFor("interrupted"); term.Wait() != failure || strings.Contains(screen, "Building") {
		t.Errorf("it left\n%s", screen)
	}
}

const endless = `package endless

import (
	"os"
	"strconv"

	"reentry/sim"
)

func Workflow(ctx *sim.Context) error {
	sim.Step(ctx, "first", func() (int, error) { return 1, nil })
	os.WriteFile("pid", []byte(strconv.Itoa(os.Getpid())), 0)
	for {
	}
}
`

func TestAnInterruptKeepsTheTraceAndLeavesNoProcess(t *testing.T) {
	var out bytes.Buffer
	cmd := harness.WithGo(t, "run", "endless.go", "--json", "--timeout", "10m")
	cmd.Stdout = &out
	pipe := filepath.Join(cmd.Dir, "pid")
	must(t, syscall.Mkfifo(pipe, 0o600))
	must(t, os.WriteFile(filepath.Join(cmd.Dir, "endless.go"), []byte(endless), 0o666))
	must(t, cmd.Start())
	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait() // its status is read below
		close(ended)
		if w, err := os.OpenFile(pipe, os.O_WRONLY|syscall.O_NONBLOCK, 0); err == nil {
			_ = w.Close() // frees the read below, if the workflow never began
		}
	}()
	written, err := os.ReadFile(pipe)
	must(t, err)
	pid, err := strconv.Atoi(string(written))
	must(t, err)

	must(t, cmd.Process.Signal(os.Interrupt))
	<-ended
	trace, err := tracer.Read(&out)
	must(t, err)
	if status := cmd.ProcessState.ExitCode(); status != failure || trace.Summary.StepsRun != 1 {
		t.Errorf("the status is %d, and the trace has %+v", status, trace.Summary)
	}
	if syscall.Kill(pid, 0) == nil {
		t.Errorf("the workflow's process, %d, is still there", pid)
	}
}
