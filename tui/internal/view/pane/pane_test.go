package pane_test

import (
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"reentry/tracer"
	"reentry/tui/internal/testkit/harness"
	"reentry/tui/internal/testkit/tracetest"
	"reentry/tui/internal/view/pane"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
	"reentry/tui/internal/view/timeline"
)

// frame draws all that a screen does of a trace, in an area.
func frame(set *pane.Set, event, width, height int) string {
	panes := set.Picture(set.Arrange(pane.Plan{Panes: set.Defaults()}, width, height-3), event, pane.View{})
	return words(slices.Concat(panes, set.Status(event, width, 2), []text.Line{set.Scrubber(event, width)}))
}

func words(lines []text.Line) string { return strings.Join(text.Paint(theme.Theme{}, lines), "\n") }

func TestRecordedTraces(t *testing.T) {
	for _, name := range tracetest.Names() {
		line := timeline.New(tracetest.Recorded(t, name))
		set := pane.New(line)
		harness.Golden(t, name, frame(set, line.Len()/2, 80, 22)+"\n\n"+frame(set, line.Len()-1, 120, 34))
	}
}

func TestLongRunsAreFolded(t *testing.T) {
	line := timeline.New(tracetest.Loop(t, 120))
	set := pane.New(line)
	returned, _ := line.Seek(-1, timeline.Forward, tracer.Return)
	var pictures [][]text.Line
	for _, event := range []int{returned - 60, returned - 3, returned} {
		pictures = append(pictures, set.Draw(pane.Runs, event, 100, 9, pane.View{}))
	}
	pictures = append(pictures, set.Draw(pane.Cost, returned, 60, 14, pane.View{}), set.Draw(pane.Memo, returned-60, 40, 6, pane.View{}))
	harness.Golden(t, "folded", words(slices.Concat(pictures...)))
}

func anyTrace(t *testing.T) *rapid.Generator[*tracer.Trace] {
	traces := []*tracer.Trace{tracetest.Loop(t, 30)}
	for _, name := range tracetest.Names() {
		traces = append(traces, tracetest.Recorded(t, name))
	}
	return rapid.OneOf(tracetest.Arbitrary(), rapid.SampledFrom(traces))
}

func checkBlock(t *rapid.T, what string, block []text.Line, width, height int) {
	if len(block) != height {
		t.Fatalf("%s has %d lines, want %d:\n%s", what, len(block), height, words(block))
	}
	for _, line := range block {
		if cells := ansi.StringWidthWc(line.Paint(theme.Dark)); cells != width {
			t.Fatalf("%s has a line of %d cells, want %d: %q", what, cells, width, line)
		}
		checkSafe(t, what, line.String())
	}
}

func checkSafe(t *rapid.T, what, line string) {
	if text.Safe(line) != line {
		t.Fatalf("%s lets a control through: %q", what, line)
	}
}

func TestEveryPaneFillsItsSizeExactlyAndSafely(t *testing.T) {
	traces := anyTrace(t)
	rapid.Check(t, func(t *rapid.T) {
		line := timeline.New(traces.Draw(t, "trace"))
		set := pane.New(line.ForAuthor())
		for range 4 {
			event := line.Len() - rapid.IntRange(0, line.Len()+2).Draw(t, "from the end")
			width, height := rapid.IntRange(1, 300).Draw(t, "width"), rapid.IntRange(1, 40).Draw(t, "height")
			view := pane.View{Scroll: rapid.IntRange(-50, 50).Draw(t, "scroll")}
			for _, name := range pane.Names() {
				checkBlock(t, name, set.Draw(name, event, width, height, view), width, height)
				checkSafe(t, name, strings.Join(set.Describe(name, event), ""))
			}
			checkBlock(t, "status", set.Status(event, width, height), width, height)
			checkBlock(t, "scrubber", []text.Line{set.Scrubber(event, width)}, width, 1)
		}
	})
}

func TestSlotsTileTheArea(t *testing.T) {
	traces := anyTrace(t)
	rapid.Check(t, func(t *rapid.T) {
		set := pane.New(timeline.New(traces.Draw(t, "trace")))
		width, height := rapid.IntRange(1, 300).Draw(t, "width"), rapid.IntRange(1, 100).Draw(t, "height")
		plan := pane.Plan{Panes: rapid.SliceOfNDistinct(rapid.SampledFrom(pane.Names()), 1, 10, rapid.ID).Draw(t, "panes")}
		layout := set.Arrange(plan, width, height)
		if len(layout.Slots)+len(layout.Hidden) != len(plan.Panes) {
			t.Fatalf("%+v does not account for %v", layout, plan.Panes)
		}
		checkBlock(t, "the layout", layout.Compose(func(slot pane.Slot) []text.Line {
			if hit, _ := layout.Hit(slot.X+slot.W-1, slot.Y+slot.H-1); hit != slot {
				t.Fatalf("%+v overlaps %+v", hit, slot)
			}
			return set.Draw(slot.Name, 5, slot.W, slot.H, pane.View{})
		}), width, height)
	})
}

func TestAPaneTooWideForTheAreaStillSharesItsHeight(t *testing.T) {
	set := pane.New(timeline.New(tracetest.Loop(t, 4)))
	if layout := set.Arrange(pane.Plan{Panes: []pane.Name{pane.Runs, pane.Memo}}, 46, 24); len(layout.Hidden) > 0 {
		t.Errorf("%+v hides a pane below five lanes", layout)
	}
}

func TestEveryGlyphHasAnASCIIStandIn(t *testing.T) {
	for _, name := range tracetest.Names() {
		line := timeline.New(tracetest.Recorded(t, name))
		set, seen := pane.New(line), map[rune]bool{}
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
	set := pane.New(line)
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
		var highlights []string
		for _, row := range set.Draw(c.pane, event, 90, 12, pane.View{}) {
			if row = slices.DeleteFunc(row, func(s text.Span) bool { return s.Under != theme.Selection }); len(row) > 0 {
				highlights = append(highlights, row.String())
			}
		}
		if len(highlights) != 1 || !strings.Contains(highlights[0], c.want) {
			t.Errorf("%s in %s: highlighted %q, want %q alone", c.kind, c.pane, highlights, c.want)
		}
	}
}

func TestScrollingStopsAtTheEnds(t *testing.T) {
	line := timeline.New(tracetest.Loop(t, 30))
	set, end := pane.New(line), line.Len()-1
	up, down := set.ClampScroll(pane.Memo, end, 40, 12, pane.View{Scroll: -99}), set.ClampScroll(pane.Memo, end, 40, 12, pane.View{Scroll: 99})
	if top := words(set.Draw(pane.Memo, end, 40, 12, pane.View{Scroll: up})); up != -20 || down != 0 || !strings.Contains(top, "square#2 ") {
		t.Errorf("scrolls from %d to %d, want -20 to 0:\n%s", up, down, top)
	}
}

func TestAClickFindsWhatIsDrawnThere(t *testing.T) {
	line := timeline.New(tracetest.Recorded(t, "park"))
	set, end := pane.New(line), line.Len()-1
	for row, drawn := range text.Paint(theme.Theme{}, set.Draw(pane.Goroutines, end, 40, 7, pane.View{})) {
		g, found := set.GoroutineAt(end, 40, 7, pane.View{}, row)
		if found != strings.Contains(drawn, " run ") || found && !strings.Contains(drawn, g.Name()) {
			t.Errorf("row %q gives %v, %v", drawn, g, found)
		}
	}
	for event := -1; event <= end; event++ {
		knob := slices.Index([]rune(set.Scrubber(event, 100).String()), '●')
		if got := set.EventAt(knob, 100); got != event {
			t.Errorf("the knob of event %d leads to event %d", event, got)
		}
	}
}

func TestTheWorldAndALostRaceInWords(t *testing.T) {
	line := timeline.New(tracetest.Recorded(t, "world"))
	set, end := pane.New(line), line.Len()-1
	if !slices.Contains(set.Defaults(), pane.World) || slices.Contains(pane.New(timeline.New(tracetest.Recorded(t, "park"))).Defaults(), pane.World) {
		t.Error("the world must be shown if the trace has effects, and only then")
	}
	told := strings.Join(slices.Concat(set.Describe(pane.World, end), set.Describe(pane.Runs, end)), "\n")
	for _, want := range []string{
		`run 3: "refund" is done twice`, `run 3: "mail" with the key "order-1" is ignored`,
		"run 0: paid missed, expire missed, parked, then paid waiting", "run 5: paid skipped, expire from the memo",
	} {
		if !strings.Contains(told, want) {
			t.Errorf("it lacks %q:\n%s", want, told)
		}
	}
}
