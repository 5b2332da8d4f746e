package pane

import (
	"fmt"
	"strings"

	"reentry/tracer"
	"reentry/tui/internal/text"
	"reentry/tui/internal/theme"
	"reentry/tui/internal/timeline"
)

var (
	livePromise = sign{"●", theme.Parked}
	lostPromise = sign{"×", theme.Dim} // its process ended, and no finalizer ran
)

func (c scene) promises() body {
	runs, made := c.Runs(), c.Promises()
	b := body{title: "Promises", empty: "Each call of a step makes one.", margin: 1}
	if c.timeline.JavaScript() {
		b.head = c.aside("Go's collector, under goja")
	}
	if made == 0 {
		return b
	}
	b.detail = c.dim(timeline.Number(made))
	if c.Count(tracer.GC) > 0 {
		share := timeline.Number(c.Count(tracer.Finalized)) + "/" + timeline.Number(made)
		b.detail, b.brief = c.paint(theme.Finalized, share+" finalized"), c.signed(signs[tracer.Finalized], share)
	}
	b.note = "● live  ○ finalized"
	if runs.Len() > 0 && runs.At(0).ProcessGone() {
		b.note = "● live  × process gone"
	}
	b.rows, b.follow = runs.Len(), runs.Len()-1
	if c.Event.Kind == tracer.Finalized {
		b.follow = clamp(c.Event.Run, 0, b.follow)
	}
	labels := len("run ") + digits(max(c.end.Runs().Len()-1, 0)) + 2
	b.row = func(i int) string {
		r := runs.At(i)
		return text.Fit(c.dim(fmt.Sprintf("run %d", r.Number)), labels) + c.promisesOf(r, c.width-labels)
	}
	return b
}

// promisesOf names each promise of a run if the longest run leaves room for
// that, or else has a dot for each, or else a bar for them all.
func (c scene) promisesOf(r timeline.Run, room int) string {
	made, finalized := r.Promises()
	unfinalized := livePromise
	if r.ProcessGone() {
		unfinalized = lostPromise
	}
	if c.lanes.calls > max(room, 0) {
		return c.promiseBar(r, unfinalized, room, made, finalized)
	}
	gap, named := "", c.lanes.namedCalls <= room
	if named || 2*c.lanes.calls <= room {
		gap = " "
	}
	parts := make([]string, made)
	for i := range parts {
		p, mark, name := r.Promise(i), unfinalized, ""
		if p.Finalized {
			mark = signs[tracer.Finalized]
		}
		if named {
			name = p.Key.String()
		}
		parts[i] = c.mark(p.Changed, c.signed(mark, name))
	}
	return strings.Join(parts, gap)
}

func (c scene) promiseBar(r timeline.Run, unfinalized sign, room, made, finalized int) string {
	count := text.FitRight(fmt.Sprintf("%d/%d", finalized, made), 2*digits(c.lanes.calls)+1)
	cells := clamp(room-len(count)-1, 0, 20)
	length := (made*cells + c.lanes.calls - 1) / c.lanes.calls
	done := length * finalized / max(made, 1)
	if kind := c.Event.Kind; r.Number == c.Event.Run && (kind == tracer.Finalized || kind == tracer.MemoHit || kind == tracer.MemoMiss) {
		count = c.mark(c.Index, count)
	}
	return count + " " + c.paint(theme.Finalized, text.Repeat("○", done)) + c.paint(unfinalized.role, text.Repeat(unfinalized.glyph, length-done))
}
