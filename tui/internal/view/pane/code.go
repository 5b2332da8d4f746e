package pane

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"reentry/tracer"
	"reentry/tui/internal/view/highlight"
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
		rows := down(4, max(wrapped(l.widths[l.entry:l.exit], width-margin), min(len(l.lines), 8)), 30)
		rows.most = max(rows.whole, wrapped(l.widths, width-margin)+boxHeight)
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
		marker := bare(text.Spaces(gutter))
		if row.first {
			marker = c.parkedOn(row.line, gutter)
			margin = either(current, join(text.In(theme.Strong, number), text.In(signOf(c.Event).role, "► ")), dim(number+"  "))
		}
		rest := join(margin, row.text)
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
	role := either(only.Leaked || count > 1 && c.Leak() >= 0, theme.Leaked, theme.Parked)
	label := either(count > 1, fmt.Sprintf("■%d", count), only.Name())
	return join(text.In(role, text.Fit(label, width-1)).Over(theme.Solid), bare(" "))
}

func (c scene) sayLine() []string {
	lines, n := text.SafeLines(c.Code().Source), c.Event.Line
	if n < 1 || n > len(lines) {
		return nil
	}
	return []string{timeline.Capital(timeline.LineIn(c.Event.File, n)) + ": " + strings.TrimSpace(lines[n-1])}
}

// anchorCode marks where the event's move starts and ends in the rows of a listing.
func (c scene) anchorCode(l *listing, draw func(int) text.Line) func(int) text.Line {
	return func(i int) text.Line {
		row, line, kind := draw(i), l.rows[i].line, c.Event.Kind
		own := l.rows[i].first && line == c.Event.Line
		switch {
		case kind == tracer.Enter && i == l.starts[l.entry]:
			return row.Fit(c.width).Anchor(text.Target)
		case kind == tracer.Enter && line > l.entry && line <= c.timeline.At(c.Index-1).Code().Line:
			return row.Fit(c.width).Anchor(text.Origin) // the whole way, as its end may be out of view
		case kind == tracer.MemoHit && own:
			return anchorParts(row, c.margin(l), text.NoAnchor, text.Target)
		case kind == tracer.Parked && own:
			return anchorParts(row, c.gutter(), text.Target, text.Origin)
		}
		return row
	}
}

// anchorParts gives one anchor to the cells of a row before a column, and another to the rest.
func anchorParts(row text.Line, column int, before, after text.Anchor) text.Line {
	return join(row.Cut(0, column).Anchor(before), row.Cut(column, row.Width()).Anchor(after))
}

// originIf makes part of a row the start of the event's move, if the event is of a kind and about that part.
func (c scene) originIf(kind tracer.Kind, about bool, part text.Line) text.Line {
	if c.Event.Kind != kind || !about {
		return part
	}
	return part.Anchor(text.Origin)
}

// A listing is one version of the source, highlighted.
type listing struct {
	lines       []text.Line
	tabs        []int // how many each line begins with
	widths      []int // of each line, with those tabs at half their width
	entry, exit int   // the lines that the workflow's function spans, as a range of indexes

	typical int // the width that holds nearly every line from the entry on, with tabs halved
	widest  int // the width that holds them all, with tabs whole

	room   int // the width that rows are wrapped to
	rows   []codeRow
	starts []int // the first row of each line
}

// A codeRow is a line of source, or a continuation of a long one.
type codeRow struct {
	line  int // from 1
	first bool
	text  text.Line
}

const halfTab = text.TabWidth / 2

var declaresEntry = regexp.MustCompile(`^(func (Workflow|Main)\(|(export )?(default )?(async )?function ?\*? ?workflow\b|\S.*\.createFunction\()`)

func (s *Set) listing(language, source string) *listing {
	if known := s.sources[source]; known != nil {
		return known
	}
	plain := strings.Split(strings.TrimRight(source, "\r\n"), "\n")
	lexed := highlight.Spans(language, source)
	plain = plain[:min(len(lexed), len(plain))]
	l := &listing{lines: lexed[:len(plain)], exit: len(plain)}
	if entry := slices.IndexFunc(plain, declaresEntry.MatchString); entry >= 0 {
		l.entry = entry
		if length := slices.IndexFunc(plain[entry:], func(line string) bool { return strings.HasPrefix(line, "}") || strings.HasPrefix(line, ");") }); length >= 0 {
			l.exit = entry + length + 1
		}
	}
	for i, line := range l.lines {
		l.tabs = append(l.tabs, len(plain[i])-len(strings.TrimLeft(plain[i], "\t")))
		l.widths = append(l.widths, line.Width()-l.tabs[i]*halfTab)
		l.widest = max(l.widest, line.Width())
	}
	if widths := slices.Sorted(slices.Values(l.widths[l.entry:])); len(widths) > 0 {
		l.typical = widths[len(widths)*19/20]
	}
	s.sources[source] = l
	return l
}

// wrap lays the lines out for a width, unless they are already.
func (l *listing) wrap(room int) {
	const mostRowsALine = 4
	if room == l.room && l.starts != nil {
		return
	}
	l.room, l.rows, l.starts = room, nil, nil
	tab := either(4*room < 3*l.typical, 1, halfTab) // if most lines wrap, save room on indentation
	for i, line := range l.lines {
		l.starts = append(l.starts, len(l.rows))
		if l.widest > room && l.tabs[i] > 0 {
			line = line.Cut(l.tabs[i]*(text.TabWidth-tab), line.Width())
		}
		parts := []text.Line{line}
		if line.Width() > room && room >= 16 {
			parts = hang(line.Truncate(mostRowsALine*room*2/3), min((l.tabs[i]+2)*tab, room/3), room)
		}
		for j, part := range parts {
			l.rows = append(l.rows, codeRow{i + 1, j == 0, part})
		}
	}
	l.starts = append(l.starts, len(l.rows))
}

// hang wraps a line, and indents all its rows but the first.
func hang(line text.Line, indent, room int) []text.Line {
	first := line.Hang(nil, room)[0]
	rest := line.Cut(first.Width(), line.Width())
	if strings.HasPrefix(rest.String(), " ") {
		rest = rest.Cut(1, rest.Width())
	}
	return append([]text.Line{first}, rest.Hang(bare(text.Spaces(indent)), room)...)
}
