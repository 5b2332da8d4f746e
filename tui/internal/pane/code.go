package pane

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"reentry/tracer"
	"reentry/tui/internal/highlight"
	"reentry/tui/internal/text"
	"reentry/tui/internal/theme"
	"reentry/tui/internal/timeline"
)

// A listing is one version of the source, painted.
type listing struct {
	lines   []string
	tabs    []int // how many each line begins with
	entry   int   // the index of the line that declares the workflow
	typical int   // the width that holds nearly every line from there on
}

var declaresEntry = regexp.MustCompile(`^(func (Workflow|Main)\(|(export )?(default )?(async )?function ?\*? ?workflow\b)`)

func (s *Set) listing(source string) *listing {
	if known := s.sources[source]; known != nil {
		return known
	}
	plain := strings.Split(strings.TrimRight(source, "\r\n"), "\n")
	painted := highlight.Lines(s.theme, s.timeline.Trace().Header.Language, source)
	l := &listing{lines: painted[:min(len(painted), len(plain))], entry: max(slices.IndexFunc(plain, declaresEntry.MatchString), 0)}
	var widths []int
	for i, line := range l.lines {
		l.tabs = append(l.tabs, len(plain[i])-len(strings.TrimLeft(plain[i], "\t")))
		if i >= l.entry {
			widths = append(widths, text.Width(line)-l.tabs[i]*text.TabWidth/2)
		}
	}
	if slices.Sort(widths); len(widths) > 0 {
		l.typical = widths[len(widths)*19/20]
	}
	s.sources[source] = l
	return l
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
	file, source := c.Source()
	b := body{title: cmp.Or(timeline.Excerpt(file[strings.LastIndexAny(file, `/\`)+1:], c.width), "Code")}
	if c.Count(tracer.Deploy) > 0 {
		b.detail = c.dim("deployed")
	}
	if source == "" {
		b.empty = "This trace has no source."
		return b
	}
	l, gutter := c.listing(source), c.gutter()
	numbers := digits(len(l.lines))
	room := c.width - gutter - numbers - 2
	halveTabs := l.typical+2*text.TabWidth > room
	b.rows, b.start, b.follow, b.margin = len(l.lines), l.entry, l.entry, c.height/3
	if line := c.LastLine(); 0 < line && line <= b.rows {
		b.follow = line - 1
	}
	if b.follow < b.start {
		b.start = b.follow - 2
	}
	b.row = func(i int) string {
		line := l.lines[i]
		if halveTabs && l.tabs[i] > 0 {
			line = text.Cut(line, l.tabs[i]*text.TabWidth/2, l.tabs[i]*text.TabWidth+c.width)
		}
		number := text.FitRight(strconv.Itoa(i+1), numbers)
		if i+1 != c.Event.Line {
			return c.parkedOn(i+1, gutter) + c.dim(number) + "  " + line
		}
		pointer := c.paint(theme.Strong, number) + c.paint(signOf(c.Event).role, "►")
		return c.theme.Highlight(theme.CurrentLine, text.Fit(c.parkedOn(i+1, gutter)+pointer+" "+line, c.width))
	}
	return b
}

// parkedOn names the goroutine that waits on a line, or counts them.
func (c scene) parkedOn(line, width int) string {
	count, only := c.ParkedOn(line)
	role, label := theme.Parked, only.Name()
	switch {
	case count == 0:
		return text.Spaces(width)
	case count > 1:
		label = fmt.Sprintf("■%d", count)
	}
	if only.Leaked || count > 1 && c.Leak() >= 0 {
		role = theme.Leaked
	}
	return text.Fit(c.paint(role, label), width)
}
