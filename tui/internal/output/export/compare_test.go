package export_test

import (
	"encoding/json"
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"reentry/lessons"
	"reentry/tracer"
	"reentry/tui/internal/flow/walk"
	"reentry/tui/internal/view/align"
	"reentry/tui/internal/view/pane"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
	"reentry/tui/internal/view/timeline"
)

// played is the part of a page's data that says what a comparison shows.
type played struct {
	Parts []any // HTML, or a list of other parts
	Reels []struct {
		Events, Sentences, Narrow []int
		Extras                    map[int][2]int
	}
	Beats []struct {
		Takes []struct {
			Label      string
			Reel       int
			Narrations []int
			Pairings   [][]int
		}
	}
}

func (p played) html(part int) string {
	inner, isList := p.Parts[part].([]any)
	if !isList {
		return p.Parts[part].(string)
	}
	var b strings.Builder
	for _, id := range inner {
		b.WriteString(p.html(int(id.(float64))))
	}
	return b.String()
}

var (
	playerData = regexp.MustCompile(`(?s)<script id="player"[^>]*>(.*?)</script>`)
	paneMarkup = regexp.MustCompile(`(?s)data-pane="(\w+)".*?<div class="head">(.*?)</figure>`)
	tag        = regexp.MustCompile(`<[^>]*>`)
)

// checkEvent expects a reel to have the sentence and the rows that a terminal shows at an event.
func (p played) checkEvent(t *testing.T, where string, reelID, event int, run *timeline.Timeline, set *pane.Set) {
	reel := p.Reels[reelID]
	parts, has := reel.Extras[event]
	if frame := slices.Index(reel.Events, event); frame >= 0 {
		parts = [2]int{reel.Narrow[frame], reel.Sentences[frame]}
	} else if !has {
		t.Fatalf("%s: the page lacks event %d", where, event)
	}
	if got, want := html.UnescapeString(p.html(parts[1])), run.At(event).Sentence(); got != want {
		t.Fatalf("%s: event %d says %q, want %q", where, event, got, want)
	}
	panes := paneMarkup.FindAllStringSubmatch(p.html(parts[0]), -1)
	if len(panes) == 0 {
		t.Fatalf("%s: event %d has no pane", where, event)
	}
	for _, found := range panes {
		sheet := set.Sheet(pane.Name(found[1]), event, 48, 1000, pane.View{})
		want := strings.Join(text.Paint(theme.Theme{}, slices.Concat(sheet.Head, sheet.Rows)), "")
		if got := html.UnescapeString(tag.ReplaceAllString(found[2], "")); strings.ReplaceAll(got, " ", "") != strings.ReplaceAll(want, " ", "") {
			t.Fatalf("%s: at event %d the pane %s has\n%s\nwant\n%s", where, event, found[1], got, want)
		}
	}
}

// checkComparedFrames steps through each pair of each beat's runs, and checks both sides against their traces.
func checkComparedFrames(t *testing.T, course *lessons.Course, l *lessons.Lesson, run lessons.Runner, page []byte) {
	var p played
	if err := json.Unmarshal(playerData.FindSubmatch(page)[1], &p); err != nil {
		t.Fatal(err)
	}
	checked := map[[2]int]bool{}
	for index, b := range p.Beats {
		if len(b.Takes) < 2 {
			continue
		}
		var runs []*timeline.Timeline
		var sets []*pane.Set
		for i, take := range b.Takes {
			s := walk.Interrupted(l.Beats[index].Scenario, take.Label)
			if i > 0 && take.Narrations == nil {
				s = must[lessons.Scenario](t)(course.Scenario(s.Twin))
			}
			runs = append(runs, timeline.New(must[*tracer.Trace](t)(run(t.Context(), s))).ForLesson(l.Untaught))
			sets = append(sets, pane.New(runs[i]))
		}
		for i, left := range b.Takes {
			for j, right := range b.Takes {
				if i == j || left.Narrations == nil {
					continue
				}
				where := fmt.Sprintf("%s#%d, %s beside %s", l.ID, index+1, right.Label, left.Label)
				aligned := append([]int{-1}, align.Partners(runs[i].Trace(), runs[j].Trace())...)
				own, hasOwn := l.Beats[index].Event(runs[i].Trace())
				other, hasOther := l.Beats[index].Event(runs[j].Trace())
				for frame, event := range p.Reels[left.Reel].Events {
					got, want := left.Pairings[j][frame], aligned[event+1]
					if hasOwn && hasOther && event < runs[i].Len()-1 && (event == own || event < own == (want > other)) {
						want = other // neither side passes the beat's moment without the other
					}
					if got != want {
						t.Fatalf("%s: event %d is beside %d, want %d", where, event, got, want)
					}
					for side, shown := range map[int][2]int{i: {left.Reel, event}, j: {right.Reel, got}} {
						if !checked[shown] {
							checked[shown] = true
							p.checkEvent(t, where, shown[0], shown[1], runs[side], sets[side])
						}
					}
				}
			}
		}
	}
}

func (r reader) choose(id, label string) {
	r.t.Helper()
	r.Await(fmt.Sprintf(`[...%s.options].some((option) => option.value === %q)`, id, label))
	r.Text(fmt.Sprintf(`%[1]s.value = %[2]q, %[1]s.dispatchEvent(new Event("change"))`, id, label))
}

// testComparing reads gc, which asks about JavaScript in beat 1 and about Go in beat 5.
func testComparing(r reader) {
	r.Press("3")
	r.sees("#screen", "5/5 finalized")
	r.Await(`![...compare.options].some((option) => option.value === "Go")`)
	r.visit("gc.html#2&compare=Go")
	r.doesNotSee("3/5 finalized")

	r.visit("gc.html#5&interrupt=panic")
	r.sees("#narration", "How many promises")
	r.doesNotSee("Compare")
	r.Press("2")
	r.sees("#narration", "You were right")
	r.choose("compare", "JavaScript")
	r.sees("#other-screen", "5/5 finalized")
	r.choose("compare", "goexit")
	r.sees("#screen", "3/5 finalized")
	r.sees("#other-screen", "5/5 finalized")
	r.sees("#other-outcome", "0 goroutines left")
	r.sees("#outcome", "2 goroutines left")
	r.Await("document.documentElement.scrollWidth <= innerWidth")

	r.choose("interrupt", "panic")
	r.Await(`location.hash === "#6&interrupt=panic&compare=goexit"`)
	r.Do(chromedp.Reload())
	r.sees("#narration", "does not happen under panic")
	r.sees("#other-label", "goexit")
	r.Click("#own-run")
	r.sees("#narration", "You were right")

	r.Press(" ")
	r.choose("interrupt", "panic")
	r.Press(kb.Backspace)
	r.sees("#narration", "You were right")

	r.visit("gc.html#2&compare=Go")
	r.sees("#other-screen", "3/5 finalized")
}
