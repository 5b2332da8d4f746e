package pane

import (
	"fmt"
	"strings"

	"reentry/tracer"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
	"reentry/tui/internal/view/timeline"
)

// Promises shows what each call returned, and whether the collector has finalized it.
var Promises = define("promises", kind{
	draw: scene.promises, rank: 70,
	say:        func(c scene) []string { return DescribeList(c.withCollector("Promises"), c.Runs(), sayPromises) },
	hasContent: func(s *Set) bool { return s.hasSteps() && s.end.Count(tracer.GC) > 0 },
	want: func(s *Set) want {
		rows := s.end.Runs().Len() + either(s.timeline.JavaScript(), 1, 0)
		return want{width: across(26, clamp(s.lanes.namedCalls+7, 26, 44)), height: down(3, rows, listRows), weight: 1}
	},
})

var (
	livePromise = sign{"●", theme.Parked}
	lostPromise = sign{"×", theme.Dim} // its process ended, and no finalizer ran
)

func (c scene) promises() body {
	runs, made := c.Runs(), c.Promises()
	b := body{title: "Promises", empty: "Each call of a step makes a promise.", margin: 1}
	if c.timeline.JavaScript() {
		b.head = c.note(c.timeline.CollectorInFull())
	}
	if made == 0 {
		return b
	}
	b.detail = dim(timeline.Number(made))
	if gone := c.PromisesGone(); c.Count(tracer.GC) > 0 && made > gone {
		share := timeline.Number(c.Count(tracer.Finalized)) + "/" + timeline.Number(made-gone)
		long := text.In(theme.Finalized, share+" finalized")
		b.detail = either(c.fitsTitle(b.title, long), long, signs[tracer.Finalized].with(share))
	}
	b.note = c.promiseLegend()
	b.rows, b.follow = runs.Len(), runs.Len()-1
	if c.Event.Kind == tracer.Finalized {
		b.follow = clamp(c.Event.Run, 0, b.follow)
	}
	labels := len("run ") + c.lanes.numbers + 2
	b.row = func(i int) text.Line {
		r := runs.At(i)
		row := join(dim(text.Fit(fmt.Sprintf("run %d", r.Number), labels)), c.promisesOf(r, c.width-labels))
		if c.Event.Kind == tracer.Finalized && r.Number == c.Event.Run {
			row = row.Fit(c.width)
			return join(row.Cut(0, c.width-1), row.Cut(c.width-1, c.width).Anchor(text.Target)) // where the promise is swept out
		}
		return row
	}
	return b
}

// withCollector adds the collector's name to a title, for JavaScript.
func (c scene) withCollector(title string) string {
	return either(c.timeline.JavaScript(), title+" ("+c.timeline.CollectorInFull()+")", title)
}

// promiseLegend explains the signs. A narrow pane has room for two.
func (c scene) promiseLegend() string {
	const all = "● live  ○ finalized  × process ended"
	switch {
	case c.PromisesGone() == 0:
		return "● live  ○ finalized"
	case c.Count(tracer.Finalized) == 0:
		return "● live  × process ended"
	case text.Width(all)+2 <= c.width:
		return all
	}
	return "○ finalized  × ended"
}

// promisesOf names each promise of a run if the longest run leaves room for
// that, or else has a dot for each, or else a bar for them all.
func (c scene) promisesOf(r timeline.Run, room int) text.Line {
	made, finalized := r.Promises()
	unfinalized := either(r.ProcessGone(), lostPromise, livePromise)
	if c.lanes.calls > max(room, 0) {
		return c.promiseBar(r, unfinalized, room, made, finalized)
	}
	parts, named := make([]text.Line, made), c.lanes.namedCalls <= room
	for i := range parts {
		p := r.Nth(i)
		part := either(p.Finalized, signs[tracer.Finalized], unfinalized).with(either(named, p.Key.String(), ""))
		parts[i] = c.originIf(tracer.Finalized, p.Promised == c.Index, c.mark(p.Promised, part))
	}
	return joinWith(bare(either(named || 2*c.lanes.calls <= room, " ", "")), parts)
}

func (c scene) promiseBar(r timeline.Run, unfinalized sign, room, made, finalized int) text.Line {
	count := bare(text.FitRight(fmt.Sprintf("%d/%d", finalized, made), 2*digits(c.lanes.calls)+1))
	cells := clamp(room-count.Width()-1, 0, 20)
	length := (made*cells + c.lanes.calls - 1) / c.lanes.calls
	done := length * finalized / max(made, 1)
	if kind := c.Event.Kind; r.Number == c.Event.Run && (kind == tracer.Finalized || kind == tracer.MemoHit || kind == tracer.MemoMiss) {
		count = c.originIf(tracer.Finalized, true, c.mark(c.Index, count))
	}
	return join(count, text.In(theme.Finalized, " "+text.Repeat("○", done)), text.In(unfinalized.role, text.Repeat(unfinalized.glyph, length-done)))
}

func sayPromises(r timeline.Run) string {
	made, finalized := r.Promises()
	states, unfinalized := make([]string, min(made, mostItems)), either(r.ProcessGone(), "%s freed when its process ended", "%s live")
	for i := range states {
		p := r.Nth(i)
		states[i] = fmt.Sprintf(either(p.Finalized, "%s finalized", unfinalized), p.Key)
	}
	if made > mostItems && r.ProcessGone() {
		return fmt.Sprintf("%s: %d finalized, %d freed when its process ended", r.Name(), finalized, made-finalized)
	}
	if made == 0 || made > mostItems {
		return fmt.Sprintf("%s: %d of %d finalized", r.Name(), finalized, made)
	}
	return fmt.Sprintf("%s: %s", r.Name(), strings.Join(states, ", "))
}
