package pane

import (
	"fmt"
	"strings"

	"reentry/tracer"
	"reentry/tui/internal/text"
	"reentry/tui/internal/theme"
	"reentry/tui/internal/timeline"
)

func (c scene) memo() body {
	entries, key := c.Memo(), timeline.KeyOf(c.Event)
	b := body{title: "Memo", empty: "Nothing is saved yet.", rows: entries.Len(), follow: entries.Len() - 1, margin: 1}
	if entries.Len() > c.height {
		b.detail = c.dim(timeline.Plural(entries.Len(), "step"))
	}
	changed, saved := c.InMemo(key)
	switch kind := c.Event.Kind; {
	case saved && (kind == tracer.MemoHit || kind == tracer.MemoSave || kind == tracer.MemoLoad):
		b.follow = changed
	case kind == tracer.MemoMiss:
		changed, b.follow, b.rows = b.rows, b.rows, b.rows+1
	default:
		changed = -1
	}
	names := clamp(c.lanes.names, 1, max(c.width/2-2, 6))
	b.row = func(i int) string {
		if i == entries.Len() {
			return c.markRow(true, c.signed(signs[tracer.MemoMiss], text.Fit(key.String(), names)+"  not saved"))
		}
		return c.markRow(i == changed, c.entry(entries.At(i), names))
	}
	return b
}

func (c scene) entry(entry timeline.Entry, names int) string {
	saved, mark, hits := entry.Saved.Event, signOf(entry.Saved.Event), ""
	value := c.paint(theme.Saved, timeline.Excerpt(saved.Value, c.width))
	if saved.State == "error" {
		value = c.paint(theme.Bad, "error: "+timeline.Excerpt(saved.Text, c.width))
	} else if entry.Hits > 0 {
		mark = signs[tracer.MemoHit]
	}
	row := c.signed(mark, "") + " " + text.Fit(entry.Key.String(), names) + "  " + value
	if entry.Hits > 0 {
		if hits = timeline.Plural(entry.Hits, "hit"); text.Width(row)+len(hits) >= c.width {
			hits = fmt.Sprintf("×%d", entry.Hits)
		}
	}
	return text.Spread(row, c.paint(theme.Hit, hits), min(c.width, max(text.Width(row)+12, 48)))
}

func (c scene) goroutines() body {
	list := c.Goroutines()
	b := body{title: "Goroutines", empty: "None has been seen yet.", rows: list.Len(), follow: list.Len() - 1, margin: 1}
	if c.timeline.JavaScript() {
		b.title, b.empty = "Suspended runs", "None. JavaScript has no goroutines."
	}
	if parked := c.Parked(); parked > 0 && c.Leak() >= 0 {
		b.detail = c.paint(theme.Leaked, timeline.Number(parked)+" left")
	} else if parked > 0 {
		b.detail = c.paint(theme.Parked, timeline.Number(parked)+" parked")
	}
	if i, changed := c.GoroutineOf(); changed {
		b.follow = i
	}
	names, runs := max(c.gutter()-1, 3), digits(max(c.end.Runs().Len()-1, 0))
	b.row = func(i int) string {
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
		row := c.signed(mark, text.Fit(g.Name(), max(names, len(g.Name())))) + " "
		if g.Run >= 0 && c.width >= 28 && c.end.Promises() > 0 {
			row += c.dim(fmt.Sprintf("run %-*d", runs, g.Run)) + " "
		}
		line := ""
		if g.Line > 0 {
			line = fmt.Sprintf(" :%d", g.Line)
		}
		row += c.paint(mark.role, text.Truncate(state, max(c.width-text.Width(row)-len(line), 4))) + c.dim(line)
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

// mostWrapped is how many lines of output, or warnings, are wrapped for a frame.
const mostWrapped = 40

func (c scene) output() body {
	prints := c.Events(tracer.Print)
	b := body{title: "Output", empty: "Nothing is printed yet."}
	labels := 0
	if runs := c.end.Runs().Len(); runs > 1 {
		labels = len("run ") + digits(runs-1) + 1
	}
	label := func(i int) string {
		if run := prints.At(i).Run; run >= 0 && (i == 0 || prints.At(i-1).Run != run) {
			return text.Fit(c.dim(fmt.Sprintf("run %d", run)), labels)
		}
		return text.Spaces(labels)
	}
	if c.width < 3*labels {
		labels = 0
	}
	if c.end.Count(tracer.Print) > mostWrapped {
		b.rows, b.follow, b.detail = prints.Len(), prints.Len()-1, c.dim(timeline.Plural(prints.Len(), "line"))
		b.row = func(i int) string {
			return c.markRow(prints.At(i).Index == c.Index, label(i)+timeline.Excerpt(prints.At(i).Text, c.width))
		}
		return b
	}
	var lines []string
	for i := range prints.Len() {
		e := prints.At(i)
		for _, line := range text.Hang(label(i), timeline.Excerpt(e.Text, 8*c.width), c.width) {
			lines = append(lines, c.markRow(e.Index == c.Index, line))
		}
	}
	b.follow = len(lines) - 1
	return b.lines(lines)
}

func (c scene) warnings() body {
	problems := c.Problems()
	b := body{title: "Warnings", empty: "None so far."}
	if problems.Len() > 1 {
		b.detail = c.paint(theme.Warning, timeline.Number(problems.Len()))
	}
	var lines []string
	first := max(problems.Len()-mostWrapped/4, 0)
	if first > 0 {
		lines = c.aside(fmt.Sprintf("%s before these.", timeline.Number(first)))
	}
	for i := first; i < problems.Len(); i++ {
		e := problems.At(i)
		b.start, b.follow = len(lines), len(lines)
		lines = append(lines, c.markRow(e.Index == c.Index, c.signed(signOf(e.Event), timeline.Headline(e.Event))))
		message := timeline.Excerpt(strings.ReplaceAll(e.Text[:min(len(e.Text), 4000)], "\n", " "), 1000)
		lines = append(lines, text.Hang("  ", message, c.width)...)
	}
	return b.lines(lines)
}
