package export_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"reentry/lessons"
	"reentry/sim/testkit/sweep"
	"reentry/tui/internal/flow/walk"
	"reentry/tui/internal/output/export"
	"reentry/tui/internal/testkit/browsertest"
	"reentry/tui/internal/view/pane"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
	"reentry/tui/internal/view/timeline"
)

// flaws goes through every beat of a page, and lists what does not fit the window.
const flaws = `[...trail.children].flatMap((link) => {
  location.hash = link.hash;
  dispatchEvent(new HashChangeEvent("hashchange"));
  const cut = (e) => e.scrollWidth > e.clientWidth + 1;
  const stuck = [...document.querySelectorAll("footer, #controls")].reduce((most, e) => Math.max(most, e.offsetHeight), 0);
  const box = (id) => document.getElementById(id).getBoundingClientRect();
  const large = innerWidth > 1300;
  const found = Object.entries({
    "the page is too wide": cut(document.documentElement),
    "a title is cut": [...document.querySelectorAll("h1, #narration h2, #screen figcaption")].some(cut),
    "a pane is too wide": [...document.querySelectorAll("#screen .rows")].some(cut),
    "the footer is too tall": stuck > innerHeight / 6,
    "the sentence is far from the picture": sentence.innerText && Math.abs(box("screen").top - box("sentence").bottom) > 20,
    "the picture is small": large && parseFloat(getComputedStyle(document.getElementById("screen")).fontSize) < innerWidth / 92,
    "the footer hides the picture": large && box("sides").bottom > box("controls").top,
    "a notice is out of view": large && box("remark").bottom > innerHeight,
    "there is no picture": !document.querySelector("#screen .pane"),
    "there is no text": !narration.innerText.trim(),
  }).filter(([, wrong]) => wrong).map(([flaw]) => location.hash + " " + flaw);
  document.querySelector("#narration .option")?.click();
  return found;
}).join("; ")`

var terminalKey = regexp.MustCompile(`\b[Pp]ress (<code>)?\w\b.{20}|\(<code>[px]</code>\)`)

// laptop is the window of a small laptop, and monitor that of a large screen.
var laptop, monitor = browsertest.Size{Name: "laptop", Width: 1366, Height: 700}, browsertest.Size{Name: "monitor", Width: 1920, Height: 1080}

func TestTheCoursesSite(t *testing.T) {
	sweep.Only(t)
	course, run := builtin(t)
	files := site(t, course, run, "")

	t.Run("pages are small", func(t *testing.T) {
		for _, file := range files {
			var zipped bytes.Buffer
			w := gzip.NewWriter(&zipped)
			if _, err := w.Write(file.Data); err != nil || w.Close() != nil || zipped.Len() > 300_000 {
				t.Errorf("%s is %d bytes gzipped: %v", file.Name, zipped.Len(), err)
			}
		}
	})
	for _, size := range []browsertest.Size{browsertest.Phone, laptop, browsertest.Zoomed, monitor}[:sweep.ForRelease(2, 4)] {
		t.Run("every beat fits a "+size.Name, func(t *testing.T) {
			r := read(t, size, files, "index.html")
			r.Await("document.documentElement.scrollWidth <= innerWidth")
			for _, l := range course.Lessons {
				r.visit(l.ID + ".html")
				if found := r.Text(flaws); found != "" {
					t.Errorf("%s: %s", l.ID, found)
				}
				for _, e := range l.Exercises {
					r.sees("#end", "reentry play "+e.ID)
				}
			}
		})
	}
	t.Run("panes are the terminal's", func(t *testing.T) {
		testPanes(t, course, run, files)
	})
	t.Run("a pane is text that scrolls", func(t *testing.T) {
		onPhoneAndDesktop(t, func(t *testing.T, size browsertest.Size) { testScrolling(read(t, size, files, "parallel.html#3")) })
	})
	t.Run("switch and compare", func(t *testing.T) {
		onPhoneAndDesktop(t, func(t *testing.T, size browsertest.Size) { testComparing(read(t, size, files, "gc.html#1")) })
	})
	t.Run("compared frames are their traces'", func(t *testing.T) {
		for _, l := range course.Lessons {
			checkComparedFrames(t, course, l, run, files[slices.Index(course.Lessons, l)].Data)
		}
	})
	t.Run("no page names a key of the terminal", func(t *testing.T) {
		for _, file := range files {
			if found := terminalKey.Find(file.Data); found != nil {
				t.Errorf("%s says %q", file.Name, found)
			}
		}
	})
}

// testPanes finds each kind of pane in a beat, and expects the rows that a terminal draws for it.
func testPanes(t *testing.T, course *lessons.Course, run lessons.Runner, files []export.File) {
	r, tried := read(t, browsertest.Phone, files, "index.html"), map[pane.Name]bool{}
	for _, l := range course.Lessons {
		for i, b := range l.Beats {
			for _, name := range slices.DeleteFunc(slices.Clone(b.Panes), func(name pane.Name) bool { return tried[name] }) {
				tried[name] = true
				w := walk.New(l)
				w.Go(i)
				trace, err := run(t.Context(), b.Scenario)
				if err != nil {
					t.Fatal(err)
				}
				w.Record(b.Scenario, timeline.New(trace), nil)
				p := w.Page()
				set := pane.New(p.Timeline)
				drawn := set.Draw(name, p.Event, 48, set.Height(name, 48), pane.View{Line: p.Line, Engine: p.Engine})
				r.visit(fmt.Sprintf("%s.html#%d", l.ID, i+1))
				r.Press("1") // which leads from a question to its answer
				r.Text(fmt.Sprintf("location.hash = %d", i+1))
				for _, row := range text.Paint(theme.Theme{}, drawn[1:len(drawn)-1]) {
					r.sees("#screen [data-pane="+string(name)+"]", strings.Trim(row, "│┃ "))
				}
			}
		}
	}
	for _, name := range []pane.Name{pane.Vars, pane.Stack, pane.Holders, pane.World} {
		if !tried[name] {
			t.Errorf("no beat shows %s", name)
		}
	}
}

func testScrolling(r reader) {
	const code = `document.querySelector("#screen [data-pane=code] .rows")`
	r.sees("#screen [data-pane=code]", "package parallel", "func quote")
	r.Await(code + `.scrollTop > 0 && ` + code + `.role === "region" && ` + code + `.ariaLabel === "workflow.go" && !document.querySelector("[role=img]")`)
	r.Await(`getSelection().selectAllChildren(` + code + `) ?? getSelection().toString().includes("package parallel")`)
	r.Text(`window.opened = ` + code + `.scrollTop, ` + code + `.focus()`)
	// The browser scrolls only what it has painted.
	r.Text(`requestAnimationFrame(() => requestAnimationFrame(() => window.painted = true))`)
	r.Await("window.painted")
	r.Press(kb.PageUp)
	r.Await(code + `.scrollTop < opened && location.hash === "#3"`)
}
