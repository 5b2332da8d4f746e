package pane

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"reentry/tracer"
	"reentry/tui/internal/text"
	"reentry/tui/internal/theme"
	"reentry/tui/internal/timeline"
)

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
	file, source := c.Source()
	b := body{title: cmp.Or(timeline.Excerpt(file[strings.LastIndexAny(file, `/\`)+1:], c.width), "Code")}
	if c.Count(tracer.Deploy) > 0 {
		b.detail = c.dim("deployed")
	}
	if source == "" {
		b.empty = "This trace has no source."
		return b
	}
	l := c.listing(source)
	l.wrap(c.width - c.margin(l))
	line := c.LastLine()
	if line <= 0 || line > len(l.lines) || c.Event.Kind == tracer.Enter {
		line = min(l.entry+1, len(l.lines))
	}
	b.rows, b.start, b.follow, b.margin = len(l.rows), l.starts[l.entry], l.starts[line]-1, c.height/3
	if b.follow < b.start {
		b.start = l.starts[line-1] - 2
	}
	if first := c.view.Line; 0 < first && first <= len(l.lines) {
		b.start, b.follow, b.margin = l.starts[first-1], l.starts[first-1], 0
	}
	gutter, numbers := c.gutter(), digits(len(l.lines))
	b.row = func(i int) string {
		row, current := l.rows[i], l.rows[i].line == c.Event.Line
		margin, number := text.Spaces(gutter+numbers+2), text.FitRight(strconv.Itoa(row.line), numbers)
		if row.first && current {
			margin = c.parkedOn(row.line, gutter) + c.paint(theme.Strong, number) + c.paint(signOf(c.Event).role, "►") + " "
		} else if row.first {
			margin = c.parkedOn(row.line, gutter) + c.dim(number) + "  "
		}
		if current {
			return c.theme.Highlight(theme.CurrentLine, text.Fit(margin+row.text, c.width))
		}
		return margin + row.text
	}
	return b
}

// margin returns the room that the gutter and the line numbers take.
func (s *Set) margin(l *listing) int { return s.gutter() + digits(len(l.lines)) + 2 }

// parkedOn names the goroutine that waits on a line, or counts them.
func (c scene) parkedOn(line, width int) string {
	count, only := c.ParkedOn(line)
	if count == 0 {
		return text.Spaces(width)
	}
	role, label := theme.Parked, only.Name()
	if count > 1 {
		label = fmt.Sprintf("■%d", count)
	}
	if only.Leaked || count > 1 && c.Leak() >= 0 {
		role = theme.Leaked
	}
	return text.Fit(c.paint(role, label), width)
}
