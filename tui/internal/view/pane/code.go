package pane

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"reentry/tracer"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
	"reentry/tui/internal/view/timeline"
)

// Code shows the source, at the line of the event.
var Code = define("code", kind{
	draw: scene.code, say: scene.sayLine, want: (*Set).wantCode,
	hasContent: func(*Set) bool { return true },
})

func (s *Set) wantCode() want {
	_, source := s.end.Source()
	l := s.listing(s.timeline.Trace().Header.Language, source)
	margin := s.margin(l)
	w := want{width: across(34, min(l.typical, 84)+margin), weight: 2.5}
	w.width.most = max(w.width.whole, min(l.widest, 100)+margin+boxWidth)
	w.rows = func(width int) span {
		rows := down(4, max(l.height(l.entry, l.exit, width-margin), min(len(l.lines), 8)), 30)
		rows.most = max(rows.whole, l.height(0, len(l.lines), width-margin)+boxHeight)
		return rows
	}
	return w
}

// gutter returns the room for the names of parked goroutines.
func (s *Set) gutter() int {
	parked := s.end.Events(tracer.Parked)
	if parked.Len() == 0 {
		return 0
	}
	last := parked.At(parked.Len() - 1)
	return 2 + max(digits(last.Goroutine), digits(parked.Len()), 2)
}

func (c scene) code() body {
	code := c.Code()
	file, source := cmp.Or(code.Imported, code.File[strings.LastIndexAny(code.File, `/\`)+1:]), code.Source
	b := body{title: cmp.Or(timeline.Excerpt(file, c.width), "Code")}
	if c.Count(tracer.Deploy) > 0 {
		b.detail = dim("deployed")
	}
	if code.Imported != "" {
		b.detail = dim("imported")
	}
	if source == "" {
		b.empty = "This trace has no source."
		return b
	}
	l := c.listing(c.timeline.Trace().Header.Language, source)
	rows := c.listed(l, c.Event.Line, c.gutter())
	line := code.Line
	if line <= 0 || line > len(l.lines) {
		line = min(l.entry+1, len(l.lines))
	}
	b.rows, b.row, b.start, b.follow, b.margin = rows.rows, c.anchorCode(l, rows.row), l.starts[l.entry], l.starts[line]-1, c.height/3
	if b.follow < b.start {
		b.start = l.starts[line-1] - 2
	}
	if first := c.view.Line; 0 < first && first <= len(l.lines) && code.Imported == "" {
		b.start, b.follow, b.margin = l.starts[first-1], l.starts[first-1], 0
	}
	return b
}

// listed returns the rows of a listing, with one line marked as the event's.
func (c scene) listed(l *listing, marked, gutter int) body {
	numbers := digits(len(l.lines))
	l.wrap(c.width - gutter - numbers - 2)
	return body{rows: len(l.rows), row: func(i int) text.Line {
		row, current := l.rows[i], l.rows[i].line == marked
		margin, number := bare(text.Spaces(numbers+2)), text.FitRight(strconv.Itoa(row.line), numbers)
		if row.first && current {
			margin = join(text.In(theme.Strong, number), text.In(signOf(c.Event).role, "► "))
		} else if row.first {
			margin = dim(number + "  ")
		}
		marker, rest := bare(text.Spaces(gutter)), join(margin, row.text)
		if row.first {
			marker = c.parkedOn(row.line, gutter)
		}
		if current {
			rest = rest.Fit(c.width - gutter).Over(theme.CurrentLine)
		}
		return join(marker, rest)
	}}
}

// margin returns the room that the gutter and the line numbers take.
func (s *Set) margin(l *listing) int { return s.gutter() + digits(len(l.lines)) + 2 }

// parkedOn returns the marker that names the goroutine that waits on a line, or counts them.
func (c scene) parkedOn(line, width int) text.Line {
	count, only := c.ParkedOn(c.Code().Imported, line)
	if count == 0 || width == 0 {
		return bare(text.Spaces(width))
	}
	role, label := theme.Parked, only.Name()
	if count > 1 {
		label = fmt.Sprintf("■%d", count)
	}
	if only.Leaked || count > 1 && c.Leak() >= 0 {
		role = theme.Leaked
	}
	return join(text.In(role, text.Fit(label, width-1)).Over(theme.Solid), bare(" "))
}

func (c scene) sayLine() []string {
	lines, n := text.SafeLines(c.Code().Source), c.Event.Line
	if n < 1 || n > len(lines) {
		return nil
	}
	return []string{timeline.Capital(timeline.LineIn(c.Event.File, n)) + ": " + strings.TrimSpace(lines[n-1])}
}
