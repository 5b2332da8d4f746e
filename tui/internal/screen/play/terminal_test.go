//go:build unix

package play

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"reentry/sim/testkit/sweep"
	"reentry/tui/internal/testkit/harness"
)

const ctrlS = "\x13"

func TestOnATerminalAnEditChangesTheTrace(t *testing.T) {
	sweep.Only(t) // it builds four Go programs
	cmd := harness.WithGo(t, "play", "my flow.go")
	term := harness.Start(t, cmd, 120, 40)
	term.WaitFor("total 42")
	term.Press(harness.Enter, harness.End, harness.Enter, `fmt.Println( "mine",6*7 )`, ctrlS)
	term.WaitFor("mine 42")
	term.WaitFor(`fmt.Println("mine", 6*7)`)

	for _, n := range []int{7, 8} {
		writeByRenaming(t, filepath.Join(cmd.Dir, "my flow.go"), workflow(n))
		term.WaitFor("answer " + string(rune('0'+n)) + " 42")
	}
	if term.Press(harness.Esc, "q"); term.Wait() != 0 {
		t.Errorf("it failed:\n%s", term.Screen())
	}
}

func TestOnATerminalALessonLeadsToItsCopyAndBack(t *testing.T) {
	term := harness.Start(t, harness.Command(t, "replay"), 80, 24)
	term.WaitFor("beat 1/")
	term.Press("p")
	term.WaitFor("Playground: replay")
	term.WaitFor("go.dev")
	term.Press(harness.Esc)
	term.WaitFor("beat 1/")
}

func TestOnATerminalTheEditorGetsItsArgumentsAndTheNameAsText(t *testing.T) {
	const name = `-a $(touch ran) 'b'; c.js`
	editor := newFile(t, "my editor", `echo "in the editor"; read n; echo "console.log('answer', $1 + $n);" > "$2"`)
	cmd := harness.Command(t, "play", "--", name)
	cmd.Env = append(cmd.Env, "EDITOR=unused", `VISUAL=/bin/sh "`+editor+`" 70`)
	term := harness.Start(t, cmd, 120, 40)
	term.WaitFor("total 42")
	term.Press("e")
	term.WaitFor("in the editor")
	term.Press("7", harness.Enter)
	term.WaitFor("answer 77")
	if entries, _ := os.ReadDir(cmd.Dir); len(entries) != 1 || entries[0].Name() != name {
		t.Errorf("the folder holds %v, want only the file", entries)
	}
}

func TestOnATerminalUnsavedEditsOutliveASignal(t *testing.T) {
	for _, signal := range sweep.OneIn(2, []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT}) {
		path := newFile(t, "a.js", script(1))
		cmd := harness.Command(t, "play", path)
		term := harness.Start(t, cmd, 200, 40)
		term.WaitFor("answer 1")
		term.Press(harness.Enter, "// mine")
		term.WaitFor("// mine")
		must(t, cmd.Process.Signal(signal))
		term.WaitFor("Your unsaved edits are in " + path + ".1.bak")
		holds(t, path, script(1))
		holds(t, path+".1.bak", "// mine"+script(1))
	}
}
