package export_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"reentry/sim/testkit/sweep"
	"reentry/tracer"
	"reentry/tui/internal/output/export"
	"reentry/tui/internal/testkit/browsertest"
	"reentry/tui/internal/testkit/tracetest"
	"reentry/tui/internal/view/timeline"
)

func TestACastHasEveryMove(t *testing.T) {
	got := playCast(t, render(t, export.OfTrace(tracetest.Recorded(t, "park")), "cast"))
	for _, want := range []string{"starts from the top", "┃ ◆ [", "is parked ┃", "▒▒"} {
		if !strings.Contains(got, want) {
			t.Errorf("the cast lacks %q", want)
		}
	}
}

func TestAPageMovesUnlessTheReaderPrefersNot(t *testing.T) {
	sweep.Only(t)
	trace := tracetest.Recorded(t, "park")
	hit, _ := timeline.New(trace).Seek(-1, timeline.Forward, tracer.MemoHit)
	page := []export.File{{Name: "page.html", Data: []byte(render(t, export.OfTrace(trace), "html"))}}
	r := read(t, browsertest.Desktop, page, fmt.Sprint("page.html#", hit))
	// The key and the look are in one task, so no timer can come between them.
	moveAfter := func(key string) string {
		return r.Text(fmt.Sprintf(`(dispatchEvent(new KeyboardEvent("keydown", {key: %q})), document.querySelector(".move")?.innerText ?? "")`, key))
	}
	if move := moveAfter("ArrowRight"); move != "" {
		t.Errorf("%q moves for a reader who prefers reduced motion", move)
	}
	r.Press(kb.ArrowLeft)
	r.Do(chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		features := []*emulation.MediaFeature{{Name: "prefers-reduced-motion", Value: "no-preference"}}
		_, err := chromedp.Call(ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features})
		return err
	}))
	if move := moveAfter("ArrowRight"); !strings.HasPrefix(move, "◆ [") {
		t.Errorf("%q moves, want the saved value", move)
	}
	if move := moveAfter("F"); move != "" {
		t.Errorf("%q still moves after a key", move)
	}
	r.sees("#sentence", "Memo hit")
}
