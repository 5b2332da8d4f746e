package tracer

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"reentry/tracer/textfile"
)

// The limits of Read.
const (
	maxFileBytes = 1 << 30
	maxLineBytes = 32 << 20
	maxEvents    = 10_000_000
)

var errNoTrace = errors.New(`not a trace: its first line is not a "reentry-trace" header (reentry run --json writes one)`)

// Read reads what [Trace.Write] wrote, skipping kinds and fields that it
// does not know. A trace that was cut off is read as far as it goes, and has
// no outcome.
//
// It refuses more than 1 GB, 10 million events or 32 MB on one line. It refuses a large
// file without reading it.
func Read(r io.Reader) (*Trace, error) {
	if file, ok := r.(fs.File); ok {
		if info, err := file.Stat(); err == nil && info.Size() > maxFileBytes {
			return nil, fmt.Errorf("trace is too large: %d MB, and the limit is %d MB", info.Size()>>20, maxFileBytes>>20)
		}
	}
	scanner := bufio.NewScanner(r)
	scanner.Buffer(make([]byte, 1<<16), maxLineBytes)
	scanner.Split(textfile.ScanLines)
	var (
		t       *Trace
		damaged error // tolerated on the last line only
		number  int
		total   int
	)
	for scanner.Scan() {
		number++
		total += len(scanner.Bytes()) + 1
		line := bytes.TrimSpace(textfile.TrimMark(scanner.Bytes()))
		switch {
		case total > maxFileBytes:
			return nil, fmt.Errorf("trace is too large: the limit is %d MB", maxFileBytes>>20)
		case len(line) == 0:
		case damaged != nil:
			return nil, damaged
		case t == nil:
			header, err := readHeader(line)
			if err != nil {
				return nil, err
			}
			t = &Trace{Header: header}
		case t.Summary.Outcome != "":
			return nil, fmt.Errorf("line %d of the trace comes after its summary: are two traces in one file?", number)
		default:
			if err := t.readLine(line); err != nil {
				damaged = fmt.Errorf("line %d of the trace is damaged: %w", number, err)
			}
			if t.Len() > maxEvents {
				return nil, fmt.Errorf("trace is too large: the limit is %d events", maxEvents)
			}
		}
	}
	tooLong := errors.Is(scanner.Err(), bufio.ErrTooLong)
	switch {
	case scanner.Err() != nil && !tooLong:
		return nil, scanner.Err()
	case t == nil:
		return nil, errNoTrace
	case tooLong:
		return nil, fmt.Errorf("line %d of the trace is too long: the limit is %d MB", number+1, maxLineBytes>>20)
	}
	return t, nil
}

func readHeader(line []byte) (Header, error) {
	var h headerLine
	err := json.Unmarshal(line, &h)
	switch {
	case bytes.HasPrefix(line, []byte("\xff\xfe")), bytes.HasPrefix(line, []byte("\xfe\xff")):
		return Header{}, errors.New("trace is in UTF-16, as Windows PowerShell's > saves it: save it as UTF-8")
	case h.Format != formatName:
		return Header{}, errNoTrace
	case h.Version > formatVersion:
		return Header{}, fmt.Errorf("trace is version %d, newer than this reentry reads (%d): upgrade reentry", h.Version, formatVersion)
	case err != nil:
		return Header{}, fmt.Errorf("the trace's header is damaged: %w", err)
	case h.Version < 1:
		return Header{}, errors.New("the trace's header has no version")
	}
	return h.Header, nil
}

func (t *Trace) readLine(line []byte) error {
	if e, ok := parseBrief(line); ok {
		t.Append(e)
		return nil
	}
	e := Event{Run: NoRun}
	err := json.Unmarshal(line, &e)
	switch {
	case e.Kind == summaryKind:
		var s summaryLine
		if err := json.Unmarshal(line, &s); err != nil {
			return err
		}
		t.Summary = s.Summary
		t.Summary.Result = cmp.Or(s.Result, JSON(s.ResultText))
	case e.Kind != "" && !e.Kind.Known(): // whatever its fields mean
	case err != nil:
		return err
	default:
		if inside := (Inside{}); json.Unmarshal(line, &inside) == nil && (inside.Vars != nil || inside.Path != nil || inside.Frames != nil) {
			e.Inside = &inside
		}
		t.Append(e)
	}
	return nil
}

// parseBrief parses an event that has no details, in exactly the form that Write uses. A long trace
// is mostly those, and this is several times as fast as package json.
func parseBrief(line []byte) (Event, bool) {
	text := string(line)
	after := func(key string) string {
		_, rest, _ := strings.Cut(text, key)
		return rest
	}
	kind, _, _ := strings.Cut(after(`kind":"`), `"`)
	step, _, _ := strings.Cut(after(`step":"`), `"`)
	e := Event{
		Kind: Kind(kind), Run: leadingNumber(after(`run":`)), Step: step, Repeat: leadingNumber(after(`repeat":`)),
		Line: leadingNumber(after(`line":`)), Goroutine: leadingNumber(after(`goroutine":`)), Micros: leadingNumber(after(`us":`)),
	}
	return e, e.Kind.Known() && bytes.Equal(e.appendJSON(make([]byte, 0, 128)), line) // a wrong guess is written differently
}
