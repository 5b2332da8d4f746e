//go:build unix

package tui

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"reentry/lessons"
	"reentry/lessons/progress"
	"reentry/sim/testkit/sweep"
	"reentry/sim/testkit/testbin"
	"reentry/tui/internal/output/browser/wasm"
	"reentry/tui/internal/testkit/browsertest"
	"reentry/tui/internal/testkit/harness"
	"reentry/tui/internal/view/text"
)

// presentPack presents a pack to a room on loopback, with no Go.
func presentPack(t testing.TB, home, pack string, args ...string) *harness.Terminal {
	pack = must(filepath.Abs(pack))
	if err := progress.MarkWarned(home, must(lessons.Load(pack, ""))); err != nil {
		t.Fatal(err)
	}
	return start(t, []string{"REENTRY_HOME=" + home}, append([]string{"present", "--pack", pack, "--room", "--listen", "127.0.0.1"}, args...)...)
}

// pageTo presses a clicker's key, once for each text that it should lead to.
func pageTo(talk *harness.Terminal, texts ...string) {
	for _, text := range texts {
		talk.Press(harness.PageDown)
		talk.Until(text, ran(text))
	}
}

func TestAPhoneRejoinsAndSaysWhatBecameOfItsVote(t *testing.T) {
	sweep.Only(t)
	home := t.TempDir()
	talk := presentPack(t, home, "testdata/pack")
	tab := browsertest.Open(t, browsertest.Phone, roomAddress.FindString(talk.WaitFor("pgdn to the talk")))
	pageTo(talk, "A sample course", "1 of 2", "is entered", "0 votes")
	tab.Click(`[data-option="0"]`)
	talk.WaitFor("1 vote")
	for poll, deadline := time.Tick(10*time.Millisecond), time.Now().Add(time.Minute); time.Now().Before(deadline); <-poll {
		if saved, _ := os.ReadFile(filepath.Join(home, "stage", "talks", "pack-sample.json")); strings.Contains(string(saved), `":0}`) {
			break
		}
	}
	talk.Signal(os.Kill)
	talk.Wait()
	tab.Await(says("Not connected") + " && !" + says("Your vote is in"))

	talk = presentPack(t, home, "testdata/pack")
	talk.WaitFor("Resume it")
	talk.Press(harness.PageDown)
	talk.Until("the invitation alone", func(screen string) bool { return !strings.Contains(screen, "Resume it") })
	pageTo(talk, "1 vote")
	tab.Await(says("Your vote is in") + ` && document.querySelector('[data-option="0"][aria-pressed="true"]')`)

	tab.Text(`((real, held) => window.fetch = (...args) => held.then(() => real(...args)))(fetch, new Promise((go) => window.release = go))`)
	tab.Click(`[data-option="1"]`)
	pageTo(talk, "██████████ 1", "The room: 0 of 1 right")
	tab.Await(`document.querySelector(".tally .mine")?.innerText.includes("The fetched data")`)
	tab.Text("release()")
	tab.Await(says("came too late") + " && " + says("You voted for option a"))

	talk.Press(harness.PageUp)
	talk.WaitFor("voting is closed")
	talk.Press("U")
	talk.WaitFor("vote on your phone")
	tab.Await(says("You can still change it") + " && !" + says("came too late"))

	talk.Signal(syscall.SIGSTOP) // the connection stays open, and nothing comes
	defer talk.Signal(syscall.SIGCONT)
	silent := time.Now()
	tab.Await(says("Not connected") + ` && document.querySelector(".option:disabled")`)
	t.Logf("the silence was noticed after %v", time.Since(silent))
	talk.Signal(syscall.SIGCONT)
	tab.Await(says("You can still change it") + " && !" + says("Not connected"))
}

func TestAQuestionThatCannotRunOffersNoVote(t *testing.T) {
	t.Parallel()
	pack := t.TempDir()
	for name, content := range map[string]string{
		"pack.md":         "```pack\nversion: 1\nname: mine\ntitle: Mine\n```\n\n```part\ntitle: One\nlessons: one\n```\n",
		"one/workflow.go": string(must(os.ReadFile("../lessons/_template/hello/workflow.go"))),
		"one/lesson.md": "```lesson\ntitle: One\nsummary: It needs Go.\n```\n\n```scenario\nfile: workflow.go\n```\n\n" +
			"```predict\npanes: code\n[ ] One :: runs = 1\n[x] More :: runs > 1\n```\n\nHow many runs?\n\n```reveal\npanes: runs\n```\n\nMore.\n",
	} {
		path := filepath.Join(pack, name)
		_ = os.MkdirAll(filepath.Dir(path), 0o700) // the write reports a failure
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	talk := presentPack(t, t.TempDir(), pack, "one")
	talk.WaitFor("pgdn to the talk")
	pageTo(talk, "It needs Go", "could not be run")
	if strings.Contains(talk.Screen(), "vote") {
		t.Errorf("a vote is offered:\n%s", talk.Screen())
	}
}

func TestAnExerciseSlideShowsWhoIsStuck(t *testing.T) {
	sweep.Only(t)
	home := t.TempDir()
	talk, notes := presentPack(t, home, "testdata/pack", "second"), start(t, []string{"REENTRY_HOME=" + home}, "present", "--notes")
	tab := browsertest.Open(t, browsertest.Desktop, roomAddress.FindString(talk.WaitFor("pgdn to the talk")))
	notes.WaitFor("the browser engine needs Go")
	pageTo(talk, "wide characters", "The memo answers", "1 working · 0 done · 0 asking for help", "The end")
	talk.Press(harness.PageUp, "+")
	talk.WaitFor("5:5")
	tab.Await(says("can't run exercises in a browser"))

	const name = "**A** <b>\x1b[2J"
	tab.Text(`document.getElementById("name").value = "**A** <b>\x1b[2J"`)
	tab.Click("#ask")
	notes.WaitFor("Asking for help: " + text.Safe(name))
	if screen := talk.WaitFor("1 asking for help"); strings.Contains(screen, "<b>") {
		t.Errorf("the projector shows a name:\n%s", screen)
	}

	talk.Signal(os.Kill)
	talk.Wait()
	talk = presentPack(t, home, "testdata/pack", "second")
	talk.WaitFor("1 joined")
	pageTo(talk, "wide characters", "The memo answers", "1 working · 0 done · 1 asking for help")
	tab.Click("#ask")
	talk.WaitFor("0 asking for help")
}

// atExercise presents the sample pack as far as its exercise, with the real engine. That is built once for all tests.
func atExercise(t testing.TB, home string) (talk *harness.Terminal, address string) {
	wasm.Source = os.DirFS(testbin.Root())
	cache := filepath.Join(must(os.UserCacheDir()), "reentry-test")
	must(wasm.Script(t.Context(), cache, os.Stderr))
	if err := os.Symlink(filepath.Join(cache, "build"), filepath.Join(home, "build")); err != nil {
		t.Fatal(err)
	}
	talk = presentPack(t, home, "testdata/pack", "second")
	address = roomAddress.FindString(talk.WaitFor("pgdn to the talk"))
	pageTo(talk, "wide characters", "The memo answers", "It is open in your browser")
	return talk, address
}

func TestAnAttendeeDoesAnExerciseWithNothingInstalled(t *testing.T) {
	sweep.Only(t)
	home := t.TempDir()
	talk, address := atExercise(t, home)
	notes := start(t, []string{"REENTRY_HOME=" + home}, "present", "--notes")
	// This is loopback too, but like a local network's address it is not a secure context.
	tab := browsertest.Open(t, browsertest.Desktop, strings.Replace(address, "127.0.0.1", "[::ffff:127.0.0.1]", 1))
	if tab.Text("isSecureContext") != "false" {
		t.Error("the page has more features than it would in a real room")
	}
	notes.WaitFor("Most common failure (1 of 1): The step saved 41")
	tab.Text(`((page) => {
		const code = page.getElementById("code");
		code.value = code.value.replace("41", "42");
		code.dispatchEvent(new Event("input"));
		page.getElementById("run").click();
	})(document.querySelector("iframe").contentDocument)`)
	talk.WaitFor("0 working · 1 done")
	tab.Await(says("✓ Fix the answer"))
}
