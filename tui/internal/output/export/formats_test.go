package export_test

import (
	"encoding/json"
	"html"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	rendering "github.com/yuin/goldmark/renderer/html"

	"reentry/tracer"
	"reentry/tui/internal/output/export"
	"reentry/tui/internal/testkit/harness"
	"reentry/tui/internal/testkit/tracetest"
)

// markup is the start of [tracetest.Hostile], which must read the same in every format.
const markup = "</script><b id=x>```"

func hasControl(s string) bool {
	return strings.ContainsFunc(s, func(r rune) bool { return r != '\n' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) })
}

var ownSequences = regexp.MustCompile("\x1b" + `\[([\d;]*[mH]|\?25[hl]|2J)`)

// playCast checks an asciicast v2, and returns what it writes.
func playCast(t *testing.T, file string) string {
	t.Helper()
	lines := strings.Split(strings.TrimSuffix(file, "\n"), "\n")
	var header struct{ Version, Width, Height int }
	if err := json.Unmarshal([]byte(lines[0]), &header); err != nil || header.Version != 2 || header.Width <= 0 || header.Height <= 0 {
		t.Fatalf("header %s: %v", lines[0], err)
	}
	var written strings.Builder
	clock := 0.0
	for _, line := range lines[1:] {
		var (
			at         float64
			code, data string
		)
		fields := []any{&at, &code, &data} // an event is an array of mixed types
		if err := json.Unmarshal([]byte(line), &fields); err != nil || len(fields) != 3 || code != "o" || at < clock {
			t.Fatalf("event %.80s, after %v: %v", line, clock, err)
		}
		clock = at
		written.WriteString(data)
	}
	for _, row := range regexp.MustCompile("\x1b"+`\[[\d;]*H`).Split(written.String(), -1) {
		if row = ownSequences.ReplaceAllString(row, ""); hasControl(row) || ansi.StringWidthWc(row) > header.Width {
			t.Fatalf("bad row: %q", row)
		}
	}
	if n := strings.Count(written.String(), ansi.EraseEntireScreen); n != 1 {
		t.Fatalf("the screen is erased %d times", n)
	}
	return ansi.Strip(written.String())
}

// readHandout renders Markdown as a site that trusts it would, and checks that
// a trace put no markup in it.
func readHandout(t *testing.T, file string) string {
	t.Helper()
	var page strings.Builder
	renderer := goldmark.New(goldmark.WithExtensions(extension.Table), goldmark.WithRendererOptions(rendering.WithUnsafe()))
	if err := renderer.Convert([]byte(file), &page); err != nil || hasControl(file) {
		t.Fatalf("a control character, or %v, in:\n%s", err, file)
	}
	for _, tag := range []string{"<b id", `href="b"`} {
		if strings.Contains(page.String(), tag) {
			t.Fatalf("%s got through:\n%s", tag, file)
		}
	}
	return html.UnescapeString(page.String())
}

type traceEvent struct {
	Name, Ph, S       string
	Ts, Dur, Pid, Tid *int
	Args              struct{ Name string }
}

// readPerfetto checks Chrome trace JSON, and returns the names of the slices on each track.
func readPerfetto(t *testing.T, file string) map[string][]string {
	t.Helper()
	var trace struct{ TraceEvents []traceEvent }
	if err := json.Unmarshal([]byte(file), &trace); err != nil || len(trace.TraceEvents) == 0 {
		t.Fatalf("no events: %v", err)
	}
	names, open, found := map[[2]int]string{}, map[[2]int][]int{}, map[string][]string{}
	processOf := map[int]int{}
	for _, e := range trace.TraceEvents {
		if e.Ts == nil || e.Pid == nil || e.Tid == nil || *e.Ts < 0 || hasControl(e.Name) {
			t.Fatalf("bad event: %+v", e)
		}
		track := [2]int{*e.Pid, *e.Tid}
		switch {
		case e.Ph == "M" && e.Name == "thread_name":
			if process, taken := processOf[*e.Tid]; taken && process != *e.Pid {
				t.Fatalf("thread %d is in processes %d and %d", *e.Tid, process, *e.Pid)
			}
			names[track], processOf[*e.Tid] = e.Args.Name, *e.Pid
		case e.Ph == "M", e.Ph == "i" && e.S == "t" && names[track] != "":
		case e.Ph == "X" && e.Dur != nil && *e.Dur >= 0 && names[track] != "":
			end := *e.Ts + *e.Dur
			open[track] = slices.DeleteFunc(open[track], func(outer int) bool { return outer <= *e.Ts })
			if len(open[track]) > 0 && end > slices.Min(open[track]) {
				t.Fatalf("%q overlaps another slice of %q without nesting in it", e.Name, names[track])
			}
			open[track], found[names[track]] = append(open[track], end), append(found[names[track]], e.Name)
		default:
			t.Fatalf("bad event: %+v", e)
		}
	}
	return found
}

func TestHostileTextStaysText(t *testing.T) {
	m := hostileMaterial(t)
	for format, got := range map[string]string{
		"cast":     playCast(t, render(t, m, "cast")),
		"md":       readHandout(t, render(t, m, "md")),
		"perfetto": strings.Join(readPerfetto(t, render(t, m, "perfetto"))["run 0"], " "),
	} {
		if want := markup + `\x1b]0;owned`; !strings.Contains(got, want) {
			t.Errorf("%s does not show %q:\n%s", format, want, got)
		}
	}
	checkPage(t, render(t, m, "html"))
}

func TestAHandoutHasTheCodeThePictureAndTheQuestion(t *testing.T) {
	got := readHandout(t, render(t, hostileMaterial(t), "md"))
	for _, want := range []string{`<code class="language-js"> 1  const s`, "How often is it entered?", "b.</strong> Twice</li>", "says:</strong> Twice", "run 1  ●─"} {
		if !strings.Contains(got, want) {
			t.Errorf("it lacks %q:\n%s", want, got)
		}
	}
	harness.Golden(t, "handout", render(t, export.OfTrace(tracetest.Recorded(t, "park")), "md"))
}

func TestPerfettoHasATrackForEachRun(t *testing.T) {
	tracks := readPerfetto(t, render(t, export.OfTrace(tracetest.Recorded(t, "park")), "perfetto"))
	for track, want := range map[string][]string{"run 0": {"run 0", "fetch"}, "run 1": {"run 1", "process"}, "run 2": {"run 2"}} {
		if !slices.Equal(tracks[track], want) {
			t.Errorf("%s has %q, want %q", track, tracks[track], want)
		}
	}
}

func TestATraceThatEndsInAStepSaysSoInEveryFormat(t *testing.T) {
	var trace tracer.Trace
	trace.Append(tracer.Event{Kind: tracer.Enter})
	trace.Append(tracer.Event{Kind: tracer.StepRun, Step: "charge", Count: 1, Micros: 10})
	trace.Append(tracer.Event{Kind: tracer.Crash, Code: "killed", Micros: 17})
	m := export.OfTrace(&trace)
	for _, format := range export.Formats {
		if !strings.Contains(render(t, m, format.Name), "cut off") {
			t.Errorf("%s does not say that the trace is cut off", format.Name)
		}
	}
	if file := render(t, m, "perfetto"); !strings.Contains(file, `"ts":10,"dur":7`) {
		t.Errorf("the killed attempt does not last until the kill:\n%s", file)
	}
}

func TestEffectsAreInEveryFormat(t *testing.T) {
	m := export.OfTrace(tracetest.Recorded(t, "world"))
	for format, want := range map[string]string{
		"html": `<span class="bold red">  done twice`, "cast": "done twice", "md": "‼ refund", "perfetto": `"effect mail ignored"`,
	} {
		if !strings.Contains(render(t, m, format), want) {
			t.Errorf("%s lacks %s", format, want)
		}
	}
}
