package export_test

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"reentry/lessons"
	"reentry/sim/testkit/sweep"
	"reentry/tracer"
	"reentry/tui/internal/output/export"
	"reentry/tui/internal/testkit/browsertest"
)

// site returns the pages of an agenda, or with no name of a whole course.
func site(t *testing.T, c *lessons.Course, run lessons.Runner, name string) []export.File {
	t.Helper()
	agenda := lessons.Agenda{Title: c.Title}
	for _, l := range c.Lessons {
		agenda.Items = append(agenda.Items, l.Whole())
	}
	if name != "" {
		agenda = must[lessons.Agenda](t)(c.Agenda(name))
	}
	return must[[]export.File](t)(must[*export.Site](t)(export.NewSite(c, agenda)).Pages(t.Context(), run))
}

func must[T any](t *testing.T) func(T, error) T {
	return func(value T, err error) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

var quizzes atomic.Int32

// quiz is a pack whose first lesson asks in its second beat what is printed. That is "forty-two".
func quiz(t *testing.T) *lessons.Course {
	// All file: pages share one storage, so each quiz keeps its progress under its own name.
	name := fmt.Sprint("quiz-", quizzes.Add(1))
	blocks := func(source string) string { return strings.ReplaceAll(source, "~~~", "```") }
	return pack(t, map[string]string{
		"pack.md": blocks("~~~pack\nversion: 1\nname: " + name + "\ntitle: Quiz\nlang: ja\n~~~\n~~~part\ntitle: Only part\nlessons: a, b\n~~~\n" +
			"~~~agenda\nname: brief\ntitle: In brief\nminutes: 2\nshow: b 1 1m\nshow: a 2 1m\n~~~\nFor the speaker alone.\n"),
		"a/workflow.js": "async function workflow(step) {\n  const n = await step.run('sum', () => 'forty');\n  console.log(n + '-two');\n}\n",
		"a/lesson.md": blocks(`~~~lesson
title: First
~~~
~~~scenario
file: workflow.js
~~~
~~~beat
title: Opening
at: first enter
panes: output, runs
~~~
A key for
` + "`charge`" + `. これは**「一度」**です。
~~~predict
at: first memo_save
panes: output, runs
[ ] Nothing :: count print = 0
[x] A number :: count print = 1
~~~
What does it print?
~~~notes
For the speaker alone.
~~~
~~~reveal
panes: output
~~~
It printed {{text of print}}.
~~~beat
title: Closing
was: beat old end #1
~~~
That is all. {{terminal: Press p for the playground.}}
`),
		"b/lesson.md": blocks("~~~lesson\ntitle: Second\n~~~\n~~~scenario\nfile: ../a/workflow.js\n~~~\n~~~beat\n~~~\nThe only beat.\n"),
	})
}

func readQuiz(t *testing.T, size browsertest.Size, address string) reader {
	t.Helper()
	return read(t, size, site(t, quiz(t), runJavaScript, ""), address)
}

func TestAPredictionIsAnsweredAndMarked(t *testing.T) {
	onPhoneAndDesktop(t, func(t *testing.T, size browsertest.Size) {
		r := readQuiz(t, size, "a.html#2")
		r.Press("3")
		r.sees("#position", "beat 2/4")
		r.Click(`#narration [data-option="0"]`)
		r.sees("#narration", "✗ You predicted: Nothing", "The run says: A number", "forty-two")
		r.Press(kb.Backspace)
		r.Await(`document.querySelector("#narration [aria-pressed=true]").dataset.option === "0"`)
		r.Press("2")
		r.sees("#remark", "Your first guess is the one that counts.")
		r.Press(" ")
		r.Do(chromedp.Reload())
		r.sees("#narration", "✗ You predicted: Nothing")
		r.Press(" ")
		r.sees("#score", "You predicted 0 of 1.")

		r.Click("#restart")
		r.Press(" 2")
		r.sees("#narration", "✓ You were right: A number")
		r.Press(" ")
		r.sees("#score", "You predicted 1 of 1.")

		r.Click("#restart")
		r.Press("  ")
		r.sees("#narration", "The run says: A number")
		r.Press(kb.Backspace + "2 ")
		r.sees("#narration", "The run says: A number")
		r.doesNotSee("You predicted", "You were right")
	})
}

func TestNothingGivesAnOpenQuestionAway(t *testing.T) {
	onPhoneAndDesktop(t, func(t *testing.T, size browsertest.Size) {
		r := readQuiz(t, size, "a.html")
		for address, beat := range map[string]string{"a.html#1": "beat 1/4", "a.html#2": "beat 2/4", "a.html#3": "beat 2/4"} {
			r.visit(address)
			for _, try := range []func(){
				func() { r.Press(strings.Repeat(kb.ArrowRight, 20)) },
				func() { r.Press(kb.End) },
				func() { r.Text(`scrubber.value = 999, scrubber.dispatchEvent(new Event("input"))`) },
			} {
				try()
				r.sees("#position", beat)
				r.sees("#remark", "The run waits here")
				r.doesNotSee("forty-two", "The run says", "completed")
			}
		}
		r.Click(`#trail [href="#3"]`)
		r.Await(`location.hash === "#2"`)
		r.doesNotSee("forty-two")

		r.Press("1" + kb.Backspace + kb.Backspace + kb.End)
		r.sees("#position", "beat 1/4")
		r.sees("#screen", "forty-two")
	})
}

func TestEachBeatHasAnAddress(t *testing.T) {
	sweep.Only(t)
	r := readQuiz(t, browsertest.Phone, "a.html#4")
	r.sees("#narration", "Closing", "That is all.")
	r.doesNotSee("Press p")
	r.visit("a.html#nonsense")
	r.sees("#narration", "Opening")
	r.Press(" 2")
	r.Await(`location.hash === "#3"`)
	r.Do(chromedp.Reload())
	r.sees("#position", "beat 3/4")
	r.Text("history.back()")
	r.sees("#position", "beat 2/4")
	r.Text("history.forward()")
	r.sees("#position", "beat 3/4")
}

func TestSpaceGoesOnAfterAClickButPressesAFocusedButton(t *testing.T) {
	sweep.Only(t)
	r := readQuiz(t, browsertest.Desktop, "a.html#2")
	r.Click("#back")
	r.sees("#position", "beat 1/4")
	r.Press(" ")
	r.sees("#position", "beat 2/4")
	r.Click("#earlier")
	r.Press(" ")
	r.sees("#position", "beat 3/4")

	r.Text("back.focus()") // as Tab does
	r.Press(" ")
	r.sees("#position", "beat 2/4")
}

func TestTheIndexKeepsProgressAndLessonsLeadOn(t *testing.T) {
	files, hosted := site(t, quiz(t), runJavaScript, ""), fstest.MapFS{}
	for _, file := range files {
		hosted["course/"+file.Name] = &fstest.MapFile{Data: file.Data}
	}
	host := httptest.NewServer(http.FileServerFS(hosted))
	defer host.Close()
	for name, open := range map[string]func(*testing.T) reader{
		"a folder": func(t *testing.T) reader { return read(t, browsertest.Phone, files, "index.html") },
		"a host":   func(t *testing.T) reader { return readFrom(t, browsertest.Desktop, host.URL+"/course", "") },
	} {
		t.Run(name, func(t *testing.T) {
			r := open(t)
			r.sees("body", "Only part", "First", "Second", "0 of 2 lessons done")
			r.Click("#resume")
			r.sees("#narration", "Opening")
			r.Press(" 2")
			r.Click("#index")
			r.sees("[data-place=a]", "3 of 4 beats", "You predicted 1 of 1.")
			r.Click("#resume")
			r.sees("#position", "beat 3/4")
			r.Click("#next")
			r.sees("#end", "go install", "Next lesson: Second")
			r.Click("#onward")
			r.sees("#narration", "The only beat")
			r.Click("#onward")
			r.sees("#total", "2 of 2 lessons done")
		})
	}
}

func TestNextShowsALessonsEndBeforeItLeaves(t *testing.T) {
	sweep.Only(t)
	r := readQuiz(t, browsertest.Zoomed, "a.html#4")
	r.Press(" ")
	r.Await(`end.getBoundingClientRect().bottom < innerHeight && location.hash === "#4"`)
	r.Press(" ")
	r.sees("#narration", "The only beat")
}

func TestAPacksTextKeepsItsLanguageSpacesAndEmphasis(t *testing.T) {
	sweep.Only(t)
	r := readQuiz(t, browsertest.Phone, "a.html")
	r.sees("#narration", "A key for charge. これは「一度」です。")
	r.sees("#narration strong", "「一度」")
	r.Await(`document.documentElement.lang === "ja" && document.querySelector("footer").lang === "en"`)
	r.visit("index.html")
	r.Await(`document.documentElement.lang === "ja"`)
}

func TestEveryBeatIsPrintedWithTheAnswerOverleaf(t *testing.T) {
	sweep.Only(t)
	r := readQuiz(t, browsertest.Desktop, "a.html")
	pdf := browsertest.Run(r.Tab, chromedp.PrintToPDF())
	if pages := len(regexp.MustCompile(`/Type /Page\b`).FindAll(pdf, -1)); pages != 2 {
		t.Errorf("four short beats with one question take %d pages, want 2", pages)
	}
	r.Do(chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.Call(ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: "print"})
		return err
	}))
	if paper := r.Text(shown("body")); !regexp.MustCompile(`(?s)Opening.*What does it print.*forty-two.*Closing.*go install`).MatchString(paper) {
		t.Errorf("on paper:\n%s", paper)
	}
	r.doesNotSee("Back", "beat 1/4")
}

func TestALessonThatLacksNodeKeepsItsTextAndCode(t *testing.T) {
	lacking := func(context.Context, lessons.Scenario) (*tracer.Trace, error) {
		return nil, &lessons.LackError{Text: "Install it in /home/speaker."}
	}
	r := read(t, browsertest.Phone, site(t, quiz(t), lacking, ""), "a.html#3")
	r.sees("#narration", "Not run", "needs Node", "It printed …")
	r.sees("#screen", "function workflow")
	r.Press(kb.Backspace)
	r.sees("#narration", "What does it print?")
	r.doesNotSee("A number", "/home/speaker", "cut off")
	r.Press("  ")
	r.sees("#end", "Next lesson")
}

func TestATalkIsExportedInItsOrderWithoutTheSpeakersNotes(t *testing.T) {
	c := quiz(t)
	agenda := must[lessons.Agenda](t)(c.Agenda("brief"))
	m := must[*export.Material](t)(export.Maker{Course: c, Run: runJavaScript}.Agenda(t.Context(), agenda))
	checkAll(t, m)
	handout := render(t, m, "md")
	if !regexp.MustCompile(`(?s)^# In brief.*## Second.*The only beat.*## First.*What does it print.*forty-two.*go install`).MatchString(handout) {
		t.Errorf("the handout is:\n%s", handout)
	}
	files := append(site(t, c, runJavaScript, "brief"), export.File{Name: "md", Data: []byte(handout)}, export.File{Name: "html", Data: []byte(render(t, m, "html"))})
	for _, file := range files {
		for _, unwanted := range []string{"For the speaker", "Opening", "Closing"} {
			if bytes.Contains(file.Data, []byte(unwanted)) {
				t.Errorf("%s has %q", file.Name, unwanted)
			}
		}
	}
	r := read(t, browsertest.Phone, files, "b.html")
	r.Click("#onward")
	r.sees("#position", fmt.Sprint("beat 1/", len(agenda.Items[1].Beats)))
}
