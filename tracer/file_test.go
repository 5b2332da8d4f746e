package tracer_test

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"unicode"

	"reentry/tracer"
)

// sample is a version 1 trace of the two-step workflow. Every later version has to read it.
func sample(t testing.TB) string {
	t.Helper()
	text, err := os.ReadFile("testdata/v1.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func read(t *testing.T, text string) *tracer.Trace {
	t.Helper()
	trace, err := tracer.Read(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return trace
}

func written(t *testing.T, trace *tracer.Trace) string {
	t.Helper()
	var out bytes.Buffer
	if err := trace.Write(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestVersion1OpensWhole(t *testing.T) {
	trace := read(t, sample(t))
	want := tracer.Summary{Outcome: tracer.Completed, Runs: 3, StepsRun: 2, MemoHits: 3, Promises: 5, Finalized: 3, GoroutinesLeft: 2}
	if trace.Summary != want || trace.Header.Interrupt != "park" || !strings.Contains(trace.Header.Source, "func Workflow") {
		t.Errorf("got %+v and %+v", trace.Summary, trace.Header)
	}
	if err := trace.Validate(); err != nil {
		t.Error(err)
	}
	if got := written(t, trace); got != sample(t) {
		t.Errorf("it was written back as\n%s", got)
	}
}

func TestAsPeopleSaveIt(t *testing.T) {
	clean := sample(t)
	header, events, _ := strings.Cut(clean, "\n")
	for name, text := range map[string]string{
		"CRLF":            strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":              strings.ReplaceAll(clean, "\n", "\r"),
		"byte-order mark": "\uFEFF" + clean,
		"blank lines":     "\n" + strings.ReplaceAll(clean, "\n", "\n \n"),
		"no last newline": strings.TrimSpace(clean),
		"unknown kind":    header + "\n" + `{"kind":"later","run":"any type"}` + "\n" + events,
		"unknown field":   strings.ReplaceAll(clean, `{"kind":`, `{"later":[1],"kind":`),
	} {
		if got := written(t, read(t, text)); got != clean {
			t.Errorf("%s: got\n%s", name, got)
		}
	}
}

func TestCutOffAnywhere(t *testing.T) {
	clean := strings.TrimSpace(sample(t))
	for size := strings.Index(clean, "\n"); size < len(clean); size += 7 {
		trace := read(t, clean[:size])
		whole := strings.Count(clean[:size+1], "\n") - 1
		if trace.Len() != whole || trace.Summary.Outcome != "" || trace.Validate() != nil {
			t.Fatalf("cut at %d: %d events of %d, %+v", size, trace.Len(), whole, trace.Summary)
		}
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	clean := sample(t)
	for want, text := range map[string]string{
		"not a trace":            "package main\n",
		"first line":             "",
		"version 2, newer":       strings.Replace(clean, `"version":1`, `"version":2`, 1),
		"no version":             strings.Replace(clean, `"version":1,`, "", 1),
		"UTF-16":                 "\xff\xfe{\x00",
		"line 2 of the trace is": strings.Replace(clean, `{"kind":"enter"`, `{"kind"`, 1),
		"two traces":             clean + clean,
		"limit is 32 MB":         clean[:strings.Index(clean, "\n")+1] + strings.Repeat("x", 33<<20),
	} {
		if _, err := tracer.Read(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestHugeFileIsRefusedUnread(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "huge"))
	if err != nil {
		t.Fatal(err)
	}
	if err := file.Truncate(1<<30 + 1); err != nil {
		t.Fatal(err)
	}
	_, refusal := tracer.Read(file)
	at, err := file.Seek(0, io.SeekCurrent)
	if err = errors.Join(err, file.Close()); err != nil || at != 0 || refusal == nil || !strings.Contains(refusal.Error(), "too large") {
		t.Errorf("got %v after %d bytes (%v)", refusal, at, err)
	}
}

func TestNoControlCharacterIsWritten(t *testing.T) {
	const hostile = "\x1b[2J\u009b\x7f\"\\\n步"
	trace := &tracer.Trace{Header: tracer.Header{Source: hostile}}
	trace.Append(tracer.Event{Kind: tracer.Print, Run: tracer.NoRun, Step: hostile, Text: hostile})
	text := written(t, trace)
	if strings.ContainsFunc(strings.ReplaceAll(text, "\n", ""), unicode.IsControl) || read(t, text).At(0) != trace.At(0) {
		t.Errorf("got %q", text)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(sample(f))
	f.Add(`{"format":"reentry-trace","version":1}` + "\n" + `{"kind":"memo_hit","run":-7,"line":99999999999}`)
	f.Fuzz(func(t *testing.T, text string) {
		trace, err := tracer.Read(strings.NewReader(text))
		if err != nil {
			return
		}
		_ = trace.Validate() // it may be false, and must not panic
		if once := written(t, trace); written(t, read(t, once)) != once {
			t.Errorf("it changes on being read again:\n%s", once)
		}
	})
}

func TestWhatIsInsideAnEventSurvivesTheFile(t *testing.T) {
	var trace tracer.Trace
	for _, inside := range []tracer.Inside{
		{Vars: tracer.Vars{{Name: "z", Value: "\x1b[1m"}, {Name: "a", Value: "2"}}, Frames: []tracer.Frame{{Func: "Workflow", Line: 3}}},
		{Vars: tracer.Vars{}},
		{Path: []string{"pending", `promise "a"`}},
	} {
		trace.Append(tracer.Event{Kind: tracer.Line, Inside: &inside})
	}
	var file bytes.Buffer
	if err := trace.Write(&file); err != nil || !strings.Contains(file.String(), `"vars":{"z":"\u001b[1m","a":"2"}`) {
		t.Fatalf("got %v and %s", err, &file)
	}
	read, err := tracer.Read(&file)
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range trace.All() {
		if got := read.At(i); !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, want %+v", got.Inside, want.Inside)
		}
	}
}
