//go:build unix

package tui

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"reentry/sim/testkit/sweep"
	"reentry/tui/internal/testkit/harness"
)

// start runs the real binary on a terminal, as a user without Go would.
func start(t testing.TB, env []string, args ...string) *harness.Terminal {
	t.Helper()
	cmd := harness.Command(t, args...)
	cmd.Env = append(cmd.Env, env...)
	return harness.Start(t, cmd, 80, 24)
}

func ran(text string) func(string) bool {
	return func(screen string) bool {
		return strings.Contains(screen, text) && !strings.Contains(screen, "running…")
	}
}

func TestOnATerminalSpaceGoesThroughTheWholeCourse(t *testing.T) {
	sweep.Only(t)
	t.Parallel()
	term, c := start(t, nil), builtin()
	term.WaitFor("Which language")
	for _, l := range c.Lessons {
		term.Press(harness.Enter)
		term.WaitFor(l.Title)
		for i := range l.Beats {
			beat := fmt.Sprintf("beat %d/%d ", i+1, len(l.Beats))
			screen := term.Until(beat, ran(beat))
			if strings.Contains(screen, "Another run") || strings.Contains(screen, "could not be run") {
				t.Errorf("a beat is not true:\n%s", screen)
			}
			if strings.Contains(screen, "─ Not run") && strings.Contains(screen, "↓ more") { // what to install takes a second page
				term.Press(" ")
				term.WaitFor("↑ more")
			}
			term.Press(" ")
		}
		term.WaitFor("Course map")
	}
	term.Press(harness.Esc, harness.Esc)
	term.WaitFor("100% read")
}

func TestOnATerminalOneEventForwardAndBackIsTheSameFrame(t *testing.T) {
	sweep.Only(t)
	t.Parallel()
	// A frame reaches the terminal in pieces, so the whole one comes from the model.
	want := learn(t, builtin(), "replay").Do("space", "space")
	same := func(screen string) bool { return slices.Equal(strings.Fields(screen), strings.Fields(want)) }
	term := start(t, nil, "replay")
	term.Until("the first beat", ran("beat 1/"))
	term.Press("  ")
	term.Until(want, same)
	term.Press(harness.Right)
	term.WaitFor("Run 0 is interrupted")
	term.Press(harness.Left)
	term.Until(want, same)
}

func TestOnATerminalEveryWayOutRestoresIt(t *testing.T) {
	t.Parallel()
	for name, leave := range map[string]func(*harness.Terminal){
		"q":      func(term *harness.Terminal) { term.Press("q") },
		"ctrl+c": func(term *harness.Terminal) { term.Press(harness.CtrlC) },
		"term":   func(term *harness.Terminal) { term.Signal(syscall.SIGTERM) },
		"hangup": func(term *harness.Terminal) { term.Signal(syscall.SIGHUP) },
	} {
		term := start(t, nil, "references")
		term.WaitFor("A list of steps")
		term.Resize(1, 1)
		term.Resize(200, 60)
		leave(term)
		status, out := term.Wait(), term.Output()
		for set, reset := range map[string]string{
			ansi.SetModeAltScreenSaveCursor: ansi.ResetModeAltScreenSaveCursor, ansi.HideCursor: ansi.ShowCursor,
			ansi.SetModeMouseButtonEvent: ansi.ResetModeMouseButtonEvent,
		} {
			if at := strings.LastIndex(out, set); at < 0 || strings.LastIndex(out, reset) < at || status != 0 {
				t.Errorf("after %s the status is %d, and %q is not undone", name, status, set)
			}
		}
	}
}

func TestOnATerminalNoColorAndASCIIAreKept(t *testing.T) {
	t.Parallel()
	term := start(t, []string{"NO_COLOR=1"}, "--ascii", "gc")
	term.WaitFor("What happens to the parked")
	term.Press("3")
	term.WaitFor("5/5 finalized")
	if found := regexp.MustCompile(`[^\x00-\x7f]|\x1b\[(\d+;)*[349]\d[;m]`).FindString(term.Output()); found != "" {
		t.Errorf("it wrote %q", found)
	}
}

func TestOnATerminalASavedPackIsLoadedAgain(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/pack")); err != nil {
		t.Fatal(err)
	}
	file := filepath.Join(dir, "catch", "lesson.md")
	original := string(must(os.ReadFile(file)))
	save := func(old, edited string) {
		if err := os.WriteFile(file, []byte(strings.Replace(original, old, edited, 1)), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	term := start(t, nil, "--pack", dir, "catch")
	term.WaitFor("Open it?")
	term.Press(harness.Enter)
	term.WaitFor("entered 2 times")
	save("panes: code", "panes: coed")
	term.WaitFor("Not reloaded: catch/lesson.md:12")
	term.Press("!")
	term.WaitFor("did you mean")
	term.Press(harness.Esc)
	save("is entered", "被进入了")
	term.WaitFor("被进入了")
}

var slideCount = regexp.MustCompile(`\d+/\d+`)

func TestOnATerminalPageDownAloneGivesTheThirtyMinuteTalk(t *testing.T) {
	sweep.Only(t)
	t.Parallel()
	home := t.TempDir()
	term := start(t, []string{"REENTRY_HOME=" + home}, "present", "--agenda", "talk")
	term.WaitFor("pgdn next")
	slide, agenda := 1, must(builtin().Agenda("talk"))
	for i, item := range agenda.Items {
		term.Press(harness.PageDown)
		term.WaitFor(fmt.Sprintf("%d of %d", i+1, len(agenda.Items)))
		slide++
		for _, beat := range item.Beats {
			slide++
			term.Press(harness.PageDown)
			term.Until(fmt.Sprint("slide ", slide), func(screen string) bool {
				header, _, _ := strings.Cut(screen, "\n")
				return ran(item.Lesson.Title)(header) && strings.HasPrefix(slideCount.FindString(header), fmt.Sprint(slide, "/"))
			})
			if item.Lesson.Beats[beat].Reveal != nil {
				term.WaitFor("The run says")
			}
		}
	}
	term.Press(harness.PageDown)
	term.WaitFor("Recap")
	term.Press(harness.PageDown)
	term.WaitFor("The end")
	if _, err := os.Stat(filepath.Join(home, "progress")); err == nil {
		t.Error("the talk saved progress")
	}
}

func TestOnTwoTerminalsTheNotesFollow(t *testing.T) {
	t.Parallel()
	home := []string{"REENTRY_HOME=" + t.TempDir()}
	notes := start(t, home, "present", "--notes")
	notes.WaitFor("Waiting for a presenter")
	talk := start(t, home, "present", "gc")
	notes.WaitFor("gc: Garbage collection")
	talk.WaitFor("pgdn next") // the notes may follow before the talk knows its size
	talk.Press(harness.PageDown)
	notes.WaitFor("Count them: one in run 0")
	notes.WaitFor("Answer: option c")

	talk.Until("the question", ran("What happens to the parked"))
	notes.Close()
	notes = start(t, home, "present", "--notes")
	notes.WaitFor("gc: beat 1/")
	notes.Press(harness.PageDown)
	talk.WaitFor("The run says")

	talk.Close()
	notes.WaitFor("Waiting for the presenter")
	start(t, home, "present", "goexit")
	notes.WaitFor("goexit: Stopping a run")
}

func TestOnATerminalATalkLoadsItsPackAgain(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "pack")
	if err := os.CopyFS(dir, os.DirFS("testdata/pack")); err != nil {
		t.Fatal(err)
	}
	file := filepath.Join(dir, "catch", "lesson.md")
	source := string(must(os.ReadFile(file)))
	save := func(old, with string) {
		if err := os.WriteFile(file, []byte(strings.Replace(source, old, with, 1)), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	term := start(t, nil, "present", "catch", "--pack", dir)
	term.WaitFor("Open it?")
	term.Press(harness.Enter)
	term.WaitFor("pgdn next")
	term.Press(harness.PageDown, harness.PageDown)
	term.WaitFor("What does process save?")
	save("```predict", "```nonsense")
	term.WaitFor("Not reloaded")
	source = strings.Replace(source, "```predict", "```beat\npanes: code\n```\n\nOne more beat.\n\n```predict", 1)
	save("What does process save?", "And what is saved?")
	term.WaitFor("And what is saved?")
	term.WaitFor("enter the room's vote")
}
