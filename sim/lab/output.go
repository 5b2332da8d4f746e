package lab

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"reentry/tracer"
)

const (
	maxLine     = 64 << 10 // a longer one becomes several
	maxHeldBack = 20_000
)

// An output splits what a child printed into lines. It holds them back until the child's next message,
// because the last of them may be the runtime's crash report.
type output struct {
	lastLine int // the last line that is known to have printed
	lines    []tracer.Event
	partial  tracer.Event // the line that has no end yet
	text     []byte       // and its text
}

// add returns how many lines the text ended.
func (o *output) add(text []byte, from tracer.Event) (ended int64) {
	before := len(o.lines)
	for len(text) > 0 {
		if len(o.text) == 0 {
			o.partial = from
		}
		line, rest, isWhole := bytes.Cut(text, []byte("\n"))
		o.text, o.partial.Micros, text = append(o.text, line...), from.Micros, rest
		for len(o.text) > maxLine {
			cut := maxLine
			for cut > maxLine-utf8.UTFMax && !utf8.RuneStart(o.text[cut]) {
				cut--
			}
			o.endLine(cut)
		}
		if isWhole {
			o.text = bytes.TrimSuffix(o.text, []byte("\r"))
			o.endLine(len(o.text))
		}
	}
	o.lastLine = cmp.Or(from.Line, o.lastLine)
	return int64(len(o.lines) - before)
}

func (o *output) endLine(length int) {
	line := o.partial
	line.Text = string(o.text[:length])
	o.lines, o.text = append(o.lines, line), append(o.text[:0], o.text[length:]...)
}

// endPartial ends the unfinished line, if there is one.
func (o *output) endPartial() {
	if len(o.text) > 0 {
		o.partial.Micros = 0 // it ends now
		o.endLine(len(o.text))
	}
}

// flush records the lines that were held back, except for the last few.
func (o *output) flush(record func(tracer.Event), keep int) {
	oldest := len(o.lines) - keep
	for _, line := range o.lines[:oldest] {
		record(line)
	}
	o.lines = slices.Delete(o.lines, 0, oldest)
}

var reportOpenings = []string{"panic: ", "fatal error: ", "SIGQUIT: ", "runtime: "}

// openingIn returns where in the line a report could begin. It may follow a print with no newline.
func openingIn(line string) int {
	for _, opening := range reportOpenings {
		if at := strings.Index(line, opening); at >= 0 && line[0] != '\t' { // a tab marks a later panic of the same report
			return at
		}
	}
	return -1
}

// reportStart returns the line on which the runtime's report begins, or -1.
func (o *output) reportStart() int {
	start := -1
	for i, line := range o.lines {
		switch {
		case start >= 0 && strings.HasPrefix(line.Text, "goroutine ") && strings.HasSuffix(line.Text, "]:"):
			for start > 0 && strings.HasPrefix(o.lines[start-1].Text, "runtime: ") {
				start--
			}
			return start
		case openingIn(line.Text) >= 0:
			start = i
		}
	}
	return -1
}

// takeReport removes the runtime's crash report from the end of the output.
func (o *output) takeReport() string {
	start := o.reportStart()
	if start < 0 {
		return ""
	}
	first := &o.lines[start]
	at := openingIn(first.Text)
	report := []string{first.Text[at:]}
	for _, line := range o.lines[start+1:] {
		report = append(report, line.Text)
	}
	if first.Text = first.Text[:at]; at > 0 {
		start++
	}
	o.lines, o.text = o.lines[:start], nil
	return strings.Join(report, "\n")
}
