package pane_test

import (
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"reentry/tracer"
	"reentry/tui/internal/harness"
	"reentry/tui/internal/pane"
	"reentry/tui/internal/text"
	"reentry/tui/internal/theme"
	"reentry/tui/internal/timeline"
	"reentry/tui/internal/tracetest"
)

// frame draws all that a screen does of a trace, in an area.
func frame(set *pane.Set, event, width, height int) string {
	layout := set.Arrange(pane.Plan{Panes: set.Defaults()}, width, height-3)
	panes := layout.Compose(func(slot pane.Slot) string { return set.Draw(slot.Name, event, slot.W, slot.H, pane.View{}) })
	return panes + "\n" + set.Status(event, width, 2) + "\n" + set.Scrubber(event, width)
}

func TestRecordedTraces(t *testing.T) {
	for _, name := range tracetest.Names() {
		line := timeline.New(tracetest.Recorded(t, name))
		set := pane.New(line, theme.Theme{})
		harness.Golden(t, name, frame(set, line.Len()/2, 80, 22)+"\n\n"+frame(set, line.Len()-1, 120, 34))
	}
}

func TestLongRunsAreFolded(t *testing.T) {
	line := timeline.New(tracetest.Loop(t, 120))
	set := pane.New(line, theme.Theme{})
	returned, _ := line.Seek(-1, timeline.Forward, tracer.Return)
	var pictures []string
	for _, event := range []int{returned - 60, returned - 3, returned} {
		pictures = append(pictures, set.Draw(pane.Runs, event, 100, 9, pane.View{}))
	}
	pictures = append(pictures, set.Draw(pane.Cost, returned, 60, 14, pane.View{}), set.Draw(pane.Memo, returned-60, 40, 6, pane.View{}))
	harness.Golden(t, "folded", strings.Join(pictures, "\n"))
}

func anyTrace(t *testing.T) *rapid.Generator[*tracer.Trace] {
	traces := []*tracer.Trace{tracetest.Loop(t, 30)}
	for _, name := range tracetest.Names() {
		traces = append(traces, tracetest.Recorded(t, name))
	}
	return rapid.OneOf(tracetest.Arbitrary(), rapid.SampledFrom(traces))
}

func checkBlock(t *rapid.T, what, block string, width, height int) {
	lines := strings.Split(block, "\n")
	if len(lines) != height {
		t.Fatalf("%s has %d lines, want %d:\n%s", what, len(lines), height, block)
	}
	for _, line := range lines {
		if plain := ansi.Strip(line); ansi.StringWidthWc(plain) != width {
			t.Fatalf("%s has a line of %d cells, want %d: %q", what, ansi.StringWidthWc(plain), width, plain)
		}
	}
}

func TestEveryPaneFillsItsSizeExactlyAndSafely(t *testing.T) {
	traces := anyTrace(t)
	rapid.Check(t, func(t *rapid.T) {
		line := timeline.New(traces.Draw(t, "trace"))
		painted, bare := pane.New(line, theme.Dark), pane.New(line, theme.Theme{})
		for range 4 {
			event := line.Len() - rapid.IntRange(0, line.Len()+2).Draw(t, "from the end")
			width, height := rapid.IntRange(1, 300).Draw(t, "width"), rapid.IntRange(1, 40).Draw(t, "height")
			view := pane.View{Scroll: rapid.IntRange(-50, 50).Draw(t, "scroll")}
			blocks := map[string][2]string{"status": {painted.Status(event, width, height), bare.Status(event, width, height)}}
			for _, name := range pane.All {
				blocks[string(name)] = [2]string{painted.Draw(name, event, width, height, view), bare.Draw(name, event, width, height, view)}
			}
			for name, block := range blocks {
				checkBlock(t, name, block[0], width, height)
				if plain := strings.ReplaceAll(block[1], "\n", ""); text.Safe(plain) != plain {
					t.Fatalf("%s lets a control through: %q", name, plain)
				}
			}
			checkBlock(t, "scrubber", painted.Scrubber(event, width), width, 1)
		}
	})
}

func TestSlotsTileTheArea(t *testing.T) {
	traces := anyTrace(t)
	rapid.Check(t, func(t *rapid.T) {
		set := pane.New(timeline.New(traces.Draw(t, "trace")), theme.Dark)
		width, height := rapid.IntRange(1, 300).Draw(t, "width"), rapid.IntRange(1, 100).Draw(t, "height")
		plan := pane.Plan{Panes: rapid.SliceOfNDistinct(rapid.SampledFrom(pane.All), 1, 10, rapid.ID).Draw(t, "panes")}
		planned := len(plan.Panes)
		if cells := rapid.IntRange(0, 3000).Draw(t, "narration"); cells > 0 {
			plan.Narration, planned = func(width int) int { return cells/width + 1 }, planned+1
		}
		layout := set.Arrange(plan, width, height)
		if len(layout.Slots)+len(layout.Hidden) != planned || slices.Contains(layout.Hidden, pane.Narration) {
			t.Fatalf("%+v does not account for %v", layout, plan.Panes)
		}
		checkBlock(t, "the layout", layout.Compose(func(slot pane.Slot) string {
			if hit, _ := layout.Hit(slot.X+slot.W-1, slot.Y+slot.H-1); hit != slot {
				t.Fatalf("%+v overlaps %+v", hit, slot)
			}
			return set.Draw(slot.Name, 5, slot.W, slot.H, pane.View{})
		}), width, height)
	})
}

func TestALongerNarrationGetsMoreRoom(t *testing.T) {
	set := pane.New(timeline.New(tracetest.Recorded(t, "park")), theme.Dark)
	for _, cells := range []int{100, 500, 100} {
		lines := func(width int) int { return cells/width + 1 }
		layout := set.Arrange(pane.Plan{Panes: []pane.Name{pane.Code, pane.Runs}, Narration: lines}, 80, 19)
		slot, _ := layout.Slot(pane.Narration)
		if width, rows := text.Inside(slot.W, slot.H); rows < lines(width) || len(layout.Hidden) > 0 {
			t.Errorf("%d cells of narration: %+v", cells, layout)
		}
	}
}

func TestAPaneTooWideForTheAreaStillSharesItsHeight(t *testing.T) {
	set := pane.New(timeline.New(tracetest.Loop(t, 4)), theme.Dark)
	if layout := set.Arrange(pane.Plan{Panes: []pane.Name{pane.Runs, pane.Memo}}, 46, 24); len(layout.Hidden) > 0 {
		t.Errorf("%+v hides a pane below five lanes", layout)
	}
}

func TestEveryGlyphHasAnASCIIStandIn(t *testing.T) {
	for _, name := range tracetest.Names() {
		line := timeline.New(tracetest.Recorded(t, name))
		set, seen := pane.New(line, theme.Theme{}), map[rune]bool{}
		for event := -1; event < line.Len(); event++ {
			for _, r := range frame(set, event, 160, 50) {
				if r > unicode.MaxASCII && !seen[r] && theme.ASCII(string(r)) == "?" {
					t.Errorf("%s, event %d: %c has none", name, event, r)
				}
				seen[r] = true
			}
		}
	}
}

func TestWhatChangedIsHighlighted(t *testing.T) {
	line := timeline.New(tracetest.Recorded(t, "park"))
	set := pane.New(line, theme.None) // which highlights by reversing
	for _, c := range []struct {
		kind tracer.Kind
		pane pane.Name
		want string
	}{
		{tracer.MemoHit, pane.Runs, "◆ memo hit"},
		{tracer.MemoSave, pane.Memo, "[1,2,3]"},
		{tracer.MemoMiss, pane.Memo, "not saved"},
		{tracer.Parked, pane.Goroutines, "chan receive"},
		{tracer.Print, pane.Output, "top"},
		{tracer.Finalized, pane.Promises, "○"},
		{tracer.Warning, pane.Warnings, "leak"},
	} {
		event, _ := line.Seek(-1, timeline.Forward, c.kind)
		highlights := strings.Split(set.Draw(c.pane, event, 90, 12, pane.View{}), "\x1b[7m")[1:]
		if len(highlights) != 1 || !strings.Contains(strings.Split(highlights[0], ansi.ResetStyle)[0], c.want) {
			t.Errorf("%s in %s: highlighted %q, want %q alone", c.kind, c.pane, highlights, c.want)
		}
	}
}

func TestScrollingStopsAtTheEnds(t *testing.T) {
	line := timeline.New(tracetest.Loop(t, 30))
	set, end := pane.New(line, theme.Theme{}), line.Len()-1
	up, down := set.ClampScroll(pane.Memo, end, 40, 12, pane.View{Scroll: -99}), set.ClampScroll(pane.Memo, end, 40, 12, pane.View{Scroll: 99})
	if top := set.Draw(pane.Memo, end, 40, 12, pane.View{Scroll: up}); up != -20 || down != 0 || !strings.Contains(top, "square#2 ") {
		t.Errorf("scrolls from %d to %d, want -20 to 0:\n%s", up, down, top)
	}
}

func TestAClickFindsWhatIsDrawnThere(t *testing.T) {
	line := timeline.New(tracetest.Recorded(t, "park"))
	set, end := pane.New(line, theme.Theme{}), line.Len()-1
	for row, drawn := range strings.Split(set.Draw(pane.Goroutines, end, 40, 7, pane.View{}), "\n") {
		g, found := set.GoroutineAt(end, 40, 7, pane.View{}, row)
		if found != strings.Contains(drawn, " run ") || found && !strings.Contains(drawn, g.Name()) {
			t.Errorf("row %q gives %v, %v", drawn, g, found)
		}
	}
	for event := -1; event <= end; event++ {
		knob := slices.Index([]rune(set.Scrubber(event, 100)), '●')
		if got := set.EventAt(knob, 100); got != event {
			t.Errorf("the knob of event %d leads to event %d", event, got)
		}
	}
}
