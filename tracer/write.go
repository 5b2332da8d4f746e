package tracer

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"
)

const (
	formatName    = "reentry-trace"
	formatVersion = 1
	summaryKind   = "summary"
)

type headerLine struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	Header
}

type summaryLine struct {
	Kind string `json:"kind"`
	Summary
	ResultText string `json:"result_text,omitempty"` // in place of a result that readers of JSON would refuse
}

// Write writes the trace as JSON Lines: the header, the events, and the
// summary if the trace has an outcome. A line too long for [Read] is an error.
func (t *Trace) Write(w io.Writer) error {
	out := bufio.NewWriterSize(w, 1<<16) // it keeps the first error for Flush
	var tooLong error
	write := func(line []byte) {
		if len(line) >= maxLineBytes {
			tooLong = fmt.Errorf("the trace has a line of %d MB, and only %d MB can be read back", len(line)>>20, maxLineBytes>>20)
		}
		_, _ = out.Write(append(line, '\n'))
	}
	write(marshal(headerLine{formatName, formatVersion, t.Header}))
	for _, e := range t.All() {
		write(e.appendJSON(out.AvailableBuffer()))
	}
	if t.Summary.Outcome != "" {
		write(t.Summary.line())
	}
	return cmp.Or(out.Flush(), tooLong)
}

// line holds the result as a value if it can, or else as text, or else cut short.
func (s Summary) line() []byte {
	line := marshal(summaryLine{Kind: summaryKind, Summary: s})
	if len(line) < maxLineBytes && json.Valid(line) {
		return line
	}
	result := s.Result
	s.Result = ""
	if line = marshal(summaryLine{summaryKind, s, string(result)}); len(line) < maxLineBytes {
		return line
	}
	return marshal(summaryLine{summaryKind, s, Preview([]byte(result))})
}

// MarshalJSON leaves out the fields that do not apply.
func (e Event) MarshalJSON() ([]byte, error) { return e.appendJSON(nil), nil }

func (e Event) appendJSON(b []byte) []byte {
	b = appendString(b, `{"kind":`, string(e.Kind))
	if e.Run != NoRun {
		b = strconv.AppendInt(append(b, `,"run":`...), int64(e.Run), 10)
	}
	text := func(key, s string) {
		if s != "" {
			b = appendString(b, key, s)
		}
	}
	number := func(key string, n int) {
		if n != 0 {
			b = strconv.AppendInt(append(b, key...), int64(n), 10)
		}
	}
	text(`,"step":`, e.Step)
	number(`,"repeat":`, e.Repeat)
	number(`,"line":`, e.Line)
	text(`,"file":`, e.File)
	text(`,"function":`, e.Function)
	number(`,"goroutine":`, e.Goroutine)
	number(`,"process":`, e.Process)
	number(`,"count":`, e.Count)
	text(`,"state":`, string(e.State))
	text(`,"code":`, string(e.Code))
	if e.Text != "" || e.Kind == Print { // an empty line is still a line
		b = appendString(b, `,"text":`, e.Text)
	}
	text(`,"value":`, e.Value)
	text(`,"stack":`, e.Stack)
	if e.Inside != nil {
		if fields := marshal(*e.Inside); len(fields) > len("{}") {
			b = append(append(b, ','), fields[1:len(fields)-1]...)
		}
	}
	number(`,"us":`, e.Micros)
	return append(b, '}')
}

func appendString(b []byte, key, s string) []byte {
	b = append(b, key...)
	if strings.ContainsFunc(s, needsEscape) {
		return append(b, marshal(s)...)
	}
	return append(append(append(b, '"'), s...), '"')
}

// needsEscape reports whether r is left to package json.
func needsEscape(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }

// marshal also escapes the control characters that JSON lets through, since
// a trace is often printed to a terminal.
func marshal[T string | Inside | headerLine | summaryLine](v T) []byte {
	encoded, _ := json.Marshal(v) // only a result can fail, which [Summary.line] checks
	var safe []byte
	for _, r := range string(encoded) {
		if unicode.IsControl(r) {
			safe = fmt.Appendf(safe, `\u%04x`, r)
		} else {
			safe = append(safe, string(r)...)
		}
	}
	return safe
}

// JSON is the text of a JSON value, which a trace file holds as that value and
// not as a string. Unlike json.RawMessage, it can be compared with ==.
type JSON string

// MarshalJSON implements json.Marshaler.
func (j JSON) MarshalJSON() ([]byte, error) {
	if j == "" {
		return []byte("null"), nil
	}
	return []byte(j), nil
}

// UnmarshalJSON implements json.Unmarshaler.
func (j *JSON) UnmarshalJSON(data []byte) error {
	*j = JSON(data)
	return nil
}
