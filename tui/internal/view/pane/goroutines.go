package pane

import (
	"fmt"

	"reentry/tracer"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
	"reentry/tui/internal/view/timeline"
)

// Goroutines lists those that entered the workflow or were seen waiting.
var Goroutines = define("goroutines", kind{
	draw: scene.goroutines, rank: 60,
	say: func(c scene) []string {
		return DescribeList(c.goroutines().title, c.Goroutines(), timeline.Goroutine.String)
	},
	hasContent: func(s *Set) bool { return !s.timeline.JavaScript() && s.end.Goroutines().Len() > 0 },
	want: func(s *Set) want {
		states := widest(s.end.Events(tracer.Parked), func(e timeline.Occurrence) string { return string(e.State) })
		return want{width: across(26, max(states, 8)+16), height: down(2, s.end.Goroutines().Len(), listRows), weight: 1}
	},
})

func (c scene) goroutines() body {
	list := c.Goroutines()
	b := body{title: "Goroutines", empty: "No goroutines yet.", rows: list.Len(), follow: list.Len() - 1, margin: 1}
	if c.timeline.JavaScript() {
		b.title, b.empty = "Suspended runs", "None. JavaScript has no goroutines."
	}
	if parked := c.Parked(); parked > 0 && c.Leak() >= 0 {
		b.detail = text.In(theme.Leaked, timeline.Number(parked)+" left")
	} else if parked > 0 {
		b.detail = text.In(theme.Parked, timeline.Number(parked)+" parked")
	}
	if i, changed := c.GoroutineOf(); changed {
		b.follow = i
	}
	names, runs := max(c.gutter()-1, 3), digits(max(c.end.Runs().Len()-1, 0))
	b.row = func(i int) text.Line {
		g := list.At(i)
		mark, state := signs[tracer.StepRun], timeline.Excerpt(g.State, c.width)
		switch {
		case g.Leaked:
			mark = sign{"▲", theme.Leaked}
		case g.Parked:
			mark = signs[tracer.Parked]
		case g.Gone:
			mark = signs[tracer.Exited]
		}
		row := mark.with(text.Fit(g.Name(), max(names, len(g.Name()))) + " ")
		if g.Run >= 0 && c.width >= 28 && c.end.Promises() > 0 {
			row = join(row, dim(fmt.Sprintf("run %-*d ", runs, g.Run)))
		}
		line := ""
		if g.Line > 0 {
			line = fmt.Sprintf(" :%d", g.Line)
		}
		row = join(row, text.In(mark.role, text.Truncate(state, max(c.width-row.Width()-len(line), 4))), dim(line))
		return c.markRow(g.Changed == c.Index, row)
	}
	return b
}

// GoroutineAt returns the goroutine on a row of that pane, counting from its top border.
func (s *Set) GoroutineAt(event, width, height int, view View, row int) (timeline.Goroutine, bool) {
	c := s.scene(event, width, height, view)
	b := c.body(Goroutines)
	top, room := b.window(c.height, view.Scroll)
	if row -= (height - c.height) / 2; row < 0 || row >= room || top+row >= b.rows {
		return timeline.Goroutine{}, false
	}
	return c.Goroutines().At(top + row), true
}
