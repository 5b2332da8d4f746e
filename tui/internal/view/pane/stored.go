package pane

import (
	"cmp"
	"fmt"

	"reentry/tracer"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
	"reentry/tui/internal/view/timeline"
)

// Memo lists the saved steps.
var Memo = define("memo", kind{
	draw: scene.memo, rank: 50, hasContent: (*Set).hasSteps,
	say: func(c scene) []string { return DescribeList("Memo", c.Memo(), sayEntry) },
	want: func(s *Set) want {
		values := widest(s.end.Memo(), func(e timeline.Entry) string { return e.Saved.Value + e.Saved.Text })
		return want{width: across(24, min(s.lanes.names, 20)+min(values, 32)+11), height: down(2, s.end.Memo().Len(), listRows), weight: 1}
	},
})

func (c scene) memo() body {
	entries, key := c.Memo(), timeline.KeyOf(c.Event)
	b := body{title: "Memo", empty: "Nothing is saved yet.", rows: entries.Len(), follow: entries.Len() - 1, margin: 1}
	if entries.Len() > c.height {
		b.detail = dim(timeline.Plural(entries.Len(), "step"))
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
	b.row = func(i int) text.Line {
		if i == entries.Len() {
			return c.markRow(true, signs[tracer.MemoMiss].with(text.Fit(key.String(), names)+"  not saved"))
		}
		return c.markRow(i == changed, c.entry(entries.At(i), names, i == changed))
	}
	return b
}

func (c scene) entry(entry timeline.Entry, names int, current bool) text.Line {
	saved, mark := entry.Saved.Event, signOf(entry.Saved.Event)
	value := text.In(theme.Saved, timeline.Excerpt(saved.Value, c.width))
	if saved.State == tracer.StateError {
		value = text.In(theme.Bad, "error: "+timeline.Excerpt(saved.Text, c.width))
	} else if entry.Hits > 0 {
		mark = signs[tracer.MemoHit]
	}
	row := join(mark.with(""), bare(" "+text.Fit(entry.Key.String(), names)+"  "), dim(either(entry.Mocked, "(mock) ", "")), c.originIf(tracer.MemoHit, current, value))
	if saved.Code == tracer.CodeGiven {
		row = join(row, dim(" (given)"))
	}
	hits := " " + timeline.Plural(entry.Hits, "hit")
	if row.Width()+len(hits) > c.width {
		hits = fmt.Sprintf(" ×%d", entry.Hits)
	}
	room := min(c.width, max(row.Width()+12, 48)) - text.Width(hits)
	if entry.Hits == 0 || room < 1 {
		return row
	}
	return join(row.Fit(room), text.In(theme.Hit, hits))
}

func sayEntry(e timeline.Entry) string {
	value := timeline.Excerpt(e.Saved.Value, longestText)
	if e.Saved.State == tracer.StateError {
		value = "the error " + timeline.Excerpt(e.Saved.Text, longestText)
	}
	template := either(e.Saved.Code == tracer.CodeGiven, "%s is %s (given), with %s", either(e.Mocked, "%s is %s (it called a mock), with %s", "%s is %s, with %s"))
	return fmt.Sprintf(template, e.Key, cmp.Or(value, "saved"), timeline.Plural(e.Hits, "hit"))
}
