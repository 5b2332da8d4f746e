// Package browsertest opens pages in a real Chromium. The tests of a package share
// one browser, so the package needs
//
//	func TestMain(m *testing.M) { defer browsertest.Close(); m.Run() }
package browsertest

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"reentry/sim/testkit/sweep"
)

// timeout is how long an action or a condition may take before a test fails.
const timeout = time.Minute

var errNoBrowser = errors.New("this test needs Chromium")

var stop = func() {}

// Close ends the browser, if a test started it.
func Close() { stop() }

var shared = sync.OnceValues(func() (context.Context, error) {
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return start(path)
		}
	}
	return nil, errNoBrowser
})

func start(path string) (context.Context, error) {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-smooth-scrolling", true),
		chromedp.Flag("force-prefers-reduced-motion", true), // so that a test sees where a key leads, and not the way there
		chromedp.Flag("no-sandbox", os.Geteuid() == 0))      // Chromium does not start as root without it
	if !sweep.Whole() { // one process and no toolbar halve the cost, but a reader's browser has many processes
		options = append(options, chromedp.Flag("kiosk", true), chromedp.Flag("in-process-gpu", true),
			chromedp.Flag("renderer-process-limit", "1"), chromedp.Flag("disable-site-isolation-trials", true),
			chromedp.Flag("disable-features", "Translate,InitialWebUI,WebUIReloadButton,SpareRendererForSitePerProcess,BackForwardCache,RenderDocument"))
	}
	allocator, release := chromedp.NewExecAllocator(context.Background(), options...)
	browser, _ := chromedp.NewContext(allocator)
	stop = func() {
		_ = chromedp.Cancel(browser) // release kills a browser that doesn't exit
		release()
	}
	return browser, chromedp.Do(browser)
}

// A Size is that of a window, in CSS pixels.
type Size struct {
	Name          string
	Width, Height int64
}

// The window sizes that pages are tested at.
var (
	Phone   = Size{"phone", 360, 740}
	Desktop = Size{"desktop", 1280, 900}
	Zoomed  = Size{"zoomed", 640, 360} // a laptop's at 200%
)

// A Tab is an open page. Tabs share their cookies and storage, by origin.
type Tab struct {
	t   testing.TB
	ctx context.Context
}

// Open opens an address until the test ends. It skips the test if there is no browser.
func Open(t testing.TB, size Size, address string) *Tab {
	t.Helper()
	browser, err := shared()
	if errors.Is(err, errNoBrowser) {
		t.Skip(err)
	} else if err != nil {
		t.Fatalf("starting Chromium: %v", err)
	}
	ctx, closeTab := chromedp.NewContext(browser, chromedp.WithNewWindow(sweep.Whole()))
	t.Cleanup(closeTab)
	if err := chromedp.Do(ctx); err != nil {
		t.Fatalf("opening a tab: %v", err)
	}
	tab := &Tab{t, ctx}
	tab.Do(chromedp.EmulateViewport(size.Width, size.Height), chromedp.Navigate(address))
	return tab
}

// Do fails the test unless the actions succeed.
func (b *Tab) Do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	Run(b, chromedp.Steps(actions...))
}

// Run returns an action's result, and fails the test unless it succeeds.
func Run[T any](b *Tab, action chromedp.Action[T]) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, timeout)
	defer cancel()
	value, err := chromedp.Run(ctx, action)
	if err != nil {
		b.t.Fatalf("in the browser: %v", err)
	}
	return value
}

// Click clicks the first element that a selector matches, with the mouse.
func (b *Tab) Click(selector string) {
	b.t.Helper()
	b.Do(chromedp.Click(chromedp.CSS(selector)))
}

// Press types keys, such as " " or those of chromedp's package kb.
func (b *Tab) Press(keys string) {
	b.t.Helper()
	b.Do(chromedp.KeyEvent(keys))
}

// Text returns the value of a JavaScript expression, as a string.
func (b *Tab) Text(expression string) string {
	b.t.Helper()
	return Run(b, chromedp.Evaluate[string]("String("+expression+")"))
}

// Await waits until a JavaScript expression is true, in this page or the one that it leads to.
func (b *Tab) Await(condition string) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, timeout)
	defer cancel()
	for poll := time.Tick(10 * time.Millisecond); ctx.Err() == nil; <-poll {
		if holds, err := chromedp.Run(ctx, chromedp.Evaluate[bool]("Boolean("+condition+")")); err == nil && holds {
			return
		}
	}
	b.t.Fatalf("timed out waiting for %s. The page shows:\n%s", condition, b.Text("document.body.innerText"))
}
