//go:build unix

package tui

import (
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	qrcode "github.com/skip2/go-qrcode"

	"reentry/sim/testkit/sweep"
	"reentry/tui/internal/testkit/browsertest"
	"reentry/tui/internal/testkit/harness"
)

var roomAddress = regexp.MustCompile(`http://127\.0\.0\.1:\d+/\w{16}/`)

// openRoom presents gc to a room on loopback, and returns the address on its first slide.
func openRoom(t testing.TB, env ...string) (*harness.Terminal, string) {
	term := start(t, env, "present", "gc", "--room", "--listen", "127.0.0.1:0")
	return term, roomAddress.FindString(term.WaitFor("pgdn to the talk"))
}

// says returns the condition that a page shows some text.
func says(text string) string { return fmt.Sprintf("document.body.innerText.includes(%q)", text) }

func TestAt80x24TheQRCodeIsWhole(t *testing.T) {
	t.Parallel()
	for _, colored := range []bool{true, false} {
		term, address := openRoom(t, map[bool]string{true: "NO_COLOR=", false: "NO_COLOR=1"}[colored])
		code := must(qrcode.New(address, qrcode.Low)).ToSmallString(colored)
		if colored {
			code = strings.ReplaceAll(code, "█", " ") // which is drawn as a background
		}
		rest := term.Screen()
		for line := range strings.Lines(code) {
			var found bool
			if _, rest, found = strings.Cut(rest, strings.TrimSpace(line)); !found {
				t.Fatalf("the code of %s is not whole:\n%s", address, term.Screen())
			}
		}
		if onWhite := strings.Contains(term.Output(), "48;5;231"); onWhite != colored {
			t.Errorf("with color %t, the code is on white: %t", colored, onWhite)
		}
	}
}

func TestASmallScreenHasTheAddressAndNoQRCode(t *testing.T) {
	t.Parallel()
	term := harness.Start(t, harness.Command(t, "present", "gc", "--room", "--listen", "127.0.0.1:0"), 60, 18)
	term.WaitFor("The QR code needs")
	term.Until("the room's address", roomAddress.MatchString)
}

func TestABrowserFollowsVotesAndIsMarked(t *testing.T) {
	sweep.Only(t)
	for _, size := range []browsertest.Size{browsertest.Phone, browsertest.Desktop} {
		t.Run(size.Name, func(t *testing.T) {
			home := "REENTRY_HOME=" + t.TempDir()
			talk, address := openRoom(t, home)
			notes := start(t, []string{home}, "present", "--notes")
			tab := browsertest.Open(t, size, address)
			tab.Await(says("do parked runs leak?"))
			talk.WaitFor("1 joined")

			talk.Press(harness.PageDown, harness.Right)
			talk.WaitFor("0 votes")
			tab.Await(`document.querySelector(".pane")`)
			tab.Click(`[data-option="0"]`)
			tab.Await(says("Your vote is in"))
			talk.WaitFor("1 vote")
			notes.WaitFor("a. ██████████ 1")
			if strings.Contains(talk.Screen(), "█") {
				t.Errorf("the tally is shown early:\n%s", talk.Screen())
			}
			if tab.Text("document.documentElement.scrollWidth <= innerWidth") != "true" {
				t.Error("the page is wider than the window")
			}

			tab = browsertest.Open(t, size, address) // the same browser, back after dropping out
			tab.Await(`document.querySelector('[data-option="0"][aria-pressed="true"]')`)
			tab.Press("3")
			notes.WaitFor("c. ██████████ 1")
			talk.Press(harness.PageDown)
			talk.WaitFor("c ○ ██████████ 1")

			talk.Press(harness.PageDown)
			talk.WaitFor("The room: 1 of 1 right")
			tab.Await(says("You were right") + " && " + says("The run says"))
			tab.Await(`document.querySelector(".tally .right b")?.textContent == "1"`)
			talk.Press(harness.PageUp)
			tab.Await(says("This vote has closed") + ` && document.querySelector(".option:disabled")`)

			talk.Press("qy")
			tab.Await(says("The talk has ended"))
		})
	}
}

func TestNeitherTheAnswerNorTheNotesReachAPhoneEarly(t *testing.T) {
	t.Parallel()
	home := "REENTRY_HOME=" + t.TempDir()
	talk, address := openRoom(t, home)
	notes := start(t, []string{home}, "present", "--notes")
	stream := must((&http.Client{Timeout: time.Minute}).Get(address + "events"))
	defer stream.Body.Close() //nolint:errcheck // it is only read
	var sent strings.Builder
	readUntil := func(text string) {
		for !strings.Contains(sent.String(), text) {
			must(io.CopyN(&sent, stream.Body, 1))
		}
	}
	talk.Press(harness.PageDown, harness.PageDown)
	notes.WaitFor("Answer: option c")
	notes.WaitFor("Count them: one in run 0")
	readUntil("</figure>")
	readUntil(`"open":true`)
	for _, secret := range []string{"The run says", `"answer"`, `"tally"`, "Count them: one in run 0"} {
		if strings.Contains(sent.String(), secret) {
			t.Errorf("the phone was sent %s", secret)
		}
	}
	talk.Press(harness.PageDown)
	readUntil(`"answer":2`)
}
