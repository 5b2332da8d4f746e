package pane

import (
	"regexp"
	"slices"
	"strings"

	"reentry/tui/internal/view/highlight"
	"reentry/tui/internal/view/text"
)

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

// height estimates how many rows some lines take at a width.
func (l *listing) height(from, to, room int) int { return wrapped(l.widths[from:to], room) }

// wrap lays the lines out for a width, unless they are already.
func (l *listing) wrap(room int) {
	const mostRowsALine = 4
	if room == l.room && l.starts != nil {
		return
	}
	l.room, l.rows, l.starts = room, nil, nil
	tab := halfTab
	if 4*room < 3*l.typical { // most lines wrap, so save room on indentation
		tab = 1
	}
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
