package export_test

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"reentry/sim/testkit/sweep"
	"reentry/tracer"
	"reentry/tui/internal/output/export"
	"reentry/tui/internal/testkit/browsertest"
	"reentry/tui/internal/testkit/tracetest"
)

func checkPage(t *testing.T, page string) {
	t.Helper()
	if strings.Count(page, "</script>") != 2 || strings.Contains(page, "<b id") || hasControl(page) {
		t.Fatalf("markup or a control character got into the page:\n%.3000s", page)
	}
	if !strings.Contains(page, "default-src 'none'") {
		t.Fatalf("the page may use the network")
	}
}

// A reader has pages open from a folder, and starts with no progress.
type reader struct {
	*browsertest.Tab
	t      *testing.T
	folder string // an address
}

func read(t *testing.T, size browsertest.Size, files []export.File, address string) reader {
	t.Helper()
	dir := t.TempDir()
	for _, file := range files {
		if err := os.WriteFile(filepath.Join(dir, file.Name), file.Data, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return readFrom(t, size, (&url.URL{Scheme: "file", Path: filepath.ToSlash(dir)}).String(), address)
}

func readFrom(t *testing.T, size browsertest.Size, folder, address string) reader {
	t.Helper()
	r := reader{browsertest.Open(t, size, folder+"/"+address), t, folder}
	// The browser applies this asynchronously, so it must not touch the next test's pack.
	t.Cleanup(func() {
		r.Text(`Object.keys(localStorage).filter((key) => key.includes("/" + document.documentElement.dataset.pack + "/")).forEach((key) => localStorage.removeItem(key))`)
	})
	r.awaitScript()
	return r
}

// awaitScript waits until the script of a player or an index has drawn its page.
func (r reader) awaitScript() {
	r.t.Helper()
	r.Await(`document.querySelector("#stage:not([hidden]), #total:not(:empty)")`)
}

func readPage(t *testing.T, size browsertest.Size, m *export.Material) reader {
	t.Helper()
	return read(t, size, []export.File{{Name: "page.html", Data: []byte(render(t, m, "html"))}}, "page.html")
}

func onPhoneAndDesktop(t *testing.T, test func(*testing.T, browsertest.Size)) {
	for _, size := range sweep.OneIn(2, []browsertest.Size{browsertest.Phone, browsertest.Desktop}) {
		t.Run(size.Name, func(t *testing.T) { test(t, size) })
	}
}

// visit loads an address again, as a link from elsewhere does.
func (r reader) visit(address string) {
	r.t.Helper()
	r.Do(chromedp.Navigate("about:blank"), chromedp.Navigate(r.folder+"/"+address))
	r.awaitScript()
}

// Click first scrolls an element out from under the footer.
func (r reader) Click(selector string) {
	r.t.Helper()
	r.Await(fmt.Sprintf(`document.querySelector(%q).scrollIntoView({block: "center"}) || true`, selector))
	r.Tab.Click(selector)
}

func shown(selector string) string {
	return fmt.Sprintf("document.querySelector(%q).innerText", selector)
}

// sees waits until an element shows each of some texts.
func (r reader) sees(selector string, texts ...string) {
	r.t.Helper()
	for _, text := range texts {
		r.Await(fmt.Sprintf("%s.includes(%q)", shown(selector), text))
	}
}

func (r reader) doesNotSee(texts ...string) {
	r.t.Helper()
	page := r.Text(shown("body"))
	for _, text := range texts {
		if strings.Contains(page, text) {
			r.t.Errorf("the page shows %q:\n%s", text, page)
		}
	}
}

func TestHostileTextStaysTextInABrowser(t *testing.T) {
	r := read(t, browsertest.Desktop, site(t, hostile(t), runJavaScript, ""), "index.html")
	harmless := `!document.getElementById("x") && document.title !== "owned" && !performance.getEntriesByType("resource").some((r) => r.responseStatus)`
	r.sees("body", "Test <b id=x>", "One <b id=x>", "Start: A <b id=x>title</b>")
	r.Await(harmless)
	r.Click("#resume")
	r.sees("#narration", "How often")
	r.Press("2")
	r.sees("#narration", markup)
	for _, narrow := range []string{"[data-pane=output]", "[data-pane=memo]"} {
		r.sees(narrow, "</script><b", "id=x>")
	}
	r.Press(" ")
	r.sees("#sentence", markup)
	r.Await(harmless + ` && document.title === "A <b id=x>title</b>"`)
}

func TestATraceSteps(t *testing.T) {
	onPhoneAndDesktop(t, func(t *testing.T, size browsertest.Size) {
		r := readPage(t, size, export.OfTrace(tracetest.Recorded(t, "park")))
		r.Press(" ")
		r.sees("#sentence", "Run 0 starts")
		r.Press(kb.ArrowRight + kb.ArrowRight + kb.ArrowLeft)
		r.Await(`location.hash === "#2"`)
		r.Do(chromedp.Reload())
		r.sees("#position", "event 2/")
		r.Press(kb.End)
		r.sees("[data-pane=runs]", "returned")
		r.sees("#outcome", "completed")
		r.Await("document.documentElement.scrollWidth <= innerWidth")
		r.Press(kb.Home)
		r.sees("#position", "event 0/")
	})
}

func printing(events int) *export.Material {
	var trace tracer.Trace
	trace.Append(tracer.Event{Kind: tracer.Enter})
	for i := 2; i < events; i++ {
		trace.Append(tracer.Event{Kind: tracer.Print, Text: fmt.Sprintf("print %d.", i)})
	}
	trace.Append(tracer.Event{Kind: tracer.Return})
	trace.Summary.Outcome = tracer.Completed
	return export.OfTrace(&trace)
}

func TestATracesPageHasEveryEventUpToItsLimit(t *testing.T) {
	sweep.Only(t)
	r := readPage(t, browsertest.Desktop, printing(20_000))
	r.Await(`scrubber.max === "20000"`)
	for _, event := range []int{2, 9_999, 18_000, 18_001, 19_999} {
		r.Text(fmt.Sprintf("location.hash = %d", event))
		r.sees("#sentence", fmt.Sprintf("print %d.", event))
		r.sees("[data-pane=output]", fmt.Sprintf("print %d.", event))
	}
	r.Press(kb.End)
	r.sees("#sentence", "reaches its end")
	r.sees("[data-pane=output]", "print 2.", "print 19999.")
	r.doesNotSee("left out", "Left out")
}

func TestATracesPageSaysWhatItLeavesOut(t *testing.T) {
	sweep.Only(t) // it draws 20,000 frames
	r := readPage(t, browsertest.Phone, printing(20_500))
	r.sees("#remark", "holds 20,000 events", "events 18,001 to 18,500 are left out")
	r.Text("location.hash = 18000")
	r.sees("#position", "event 18,000/20,500")
	r.Press(kb.ArrowRight)
	r.sees("#position", "event 18,501/20,500")
	r.Press(kb.End)
	r.sees("#sentence", "reaches its end")
}
