package timeline_test

import (
	"errors"
	"io"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"reentry/tracer"
	"reentry/tui/internal/testkit/harness"
	"reentry/tui/internal/testkit/tracetest"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/timeline"
)

func narrated(trace *tracer.Trace) string {
	var out strings.Builder
	_ = timeline.New(trace).Narrate(&out) // a Builder does not fail
	return out.String()
}

func TestNarration(t *testing.T) {
	for _, name := range tracetest.Names() {
		harness.Golden(t, name, narrated(tracetest.Recorded(t, name)))
	}
}

func TestFloodsAreFolded(t *testing.T) {
	got := narrated(tracetest.Loop(t, 100))
	for _, want := range []string{
		`  100 memo hits, from "square" to "square#100".`,
		"100 steps executed, 5,050 memo hits, 5,150 of 5,150 promises finalized, 0 goroutines left.",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("the narration lacks %q", want)
		}
	}
	if lines := strings.Count(got, "\n"); lines > 1500 {
		t.Errorf("%d lines for 100 steps", lines)
	}
}

func TestNarrationIsSafeWhateverTheTrace(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for line := range strings.SplitSeq(narrated(tracetest.Arbitrary().Draw(t, "trace")), "\n") {
			if text.Safe(line) != line {
				t.Fatalf("unsafe: %q", line)
			}
		}
	})
}

func TestACutOffTraceSaysSo(t *testing.T) {
	if got := narrated(&tracer.Trace{}); !strings.Contains(got, "cut off") {
		t.Errorf("got %q", got)
	}
}

func TestNarrateReportsAFailedWrite(t *testing.T) {
	reader, writer := io.Pipe()
	_ = reader.Close()
	if err := timeline.New(nil).Narrate(writer); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}

func TestWords(t *testing.T) {
	for _, c := range [][2]string{
		{timeline.Number(1234567), "1,234,567"},
		{timeline.Number(-123456), "-123,456"},
		{timeline.Duration("72h0m0s"), "3 days"},
		{timeline.Duration("24h0m0s"), "24h"},
		{timeline.Duration("1h30m0s"), "1h30m"},
		{timeline.Duration("10s"), "10s"},
		{timeline.Duration("71h59m59.9997s"), "3 days"},
		{timeline.Duration("soon\x1b"), `soon\x1b`},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
