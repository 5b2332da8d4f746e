package export_test

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"reentry/lessons"
	"reentry/sim/testkit/sweep"
	"reentry/tui/internal/testkit/browsertest"
)

func TestProgressOnlyGrowsAcrossTabs(t *testing.T) {
	first := readQuiz(t, browsertest.Desktop, "a.html")
	second := readFrom(t, browsertest.Desktop, first.folder, "a.html")
	second.Press(" 1 ")
	second.sees("#score", "You predicted 0 of 1.")
	first.Await(`Object.keys(localStorage).some((key) => key.includes(document.documentElement.dataset.pack + "/") && JSON.parse(localStorage[key]).seen.length === 4)`)
	first.Text(`next.click()`)
	first.sees("#remark", "Your first guess")
	first.visit("index.html")
	first.sees("[data-place=a]", "✓ Done", "You predicted 0 of 1.")
}

func TestTheReaderResumesWhereTheyLeft(t *testing.T) {
	sweep.Only(t)
	c := quiz(t)
	reversed := *c
	reversed.Lessons = []*lessons.Lesson{c.Lessons[1], c.Lessons[0]}
	r := read(t, browsertest.Desktop, site(t, &reversed, runJavaScript, ""), "a.html#2")
	r.Click("#index")
	r.sees("#resume", "Continue: First") // and not the lesson before it, which was never opened
	r.visit("b.html")
	r.Click("#onward")
	r.sees("#position", "beat 2/4")
}

// store puts progress into the browser, as an earlier page did.
func (r reader) store(place, progress string) {
	r.Text(fmt.Sprintf(`localStorage.setItem("reentry/1/" + document.documentElement.dataset.pack + "/" + %q, %q)`, place, progress))
}

func TestProgressOfVersion1Opens(t *testing.T) {
	r := readQuiz(t, browsertest.Desktop, "index.html")
	r.store("a", `{"at":"a/reveal a end #1","seen":["a/beat a first enter #1","a/reveal a end #1"],"guesses":[["a/1",1]],"marks":[["a/1",true]]}`)
	r.store("old", `{"at":"old/beat old end #1","seen":["old/beat old end #1"],"guesses":[],"marks":[]}`) // the last beat has replaced this one
	r.visit("index.html")
	r.sees("[data-place=a]", "3 of 4 beats", "You predicted 1 of 1.")
	r.Click("#resume")
	r.sees("#narration", "✓ You were right: A number")
}

func TestAQuestionIsNotSkippedByAccident(t *testing.T) {
	r := readQuiz(t, browsertest.Zoomed, "a.html#1")
	for click := range 2 {
		r.Text(fmt.Sprintf(`next.dispatchEvent(new MouseEvent("click", {detail: %d}))`, click+1))
	}
	r.Text(`dispatchEvent(new KeyboardEvent("keydown", {key: " ", repeat: true}))`)
	r.Press(kb.PageDown)
	r.Await("scrollY > 0")
	r.Press(kb.PageDown + kb.PageDown + kb.PageDown + kb.PageDown)
	r.sees("#position", "beat 2/4")
	r.Press("2")
	r.sees("#narration", "You were right")
}
