package timeline

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"reentry/tracer"
	"reentry/tui/internal/view/text"
)

// floods names the kinds that come in thousands, for when they are folded.
var floods = map[tracer.Kind]struct{ noun, verb string }{
	tracer.MemoLoad:   {"saved step", " loaded"},
	tracer.EffectLoad: {"effect", " done earlier"},
	tracer.MemoHit:    {"memo hit", ""},
	tracer.TaskQueued: {"task", " queued"},
	tracer.TaskRun:    {"task", " run"},
	tracer.TaskDrop:   {"task", " cancelled"},
	tracer.Parked:     {"goroutine", " parked"},
	tracer.Exited:     {"goroutine", " exited"},
	tracer.Finalized:  {"promise", " finalized"},
}

// Passage returns a safe line for the events that begin at from and end before
// next. That is one event, unless it starts a flood of memo hits, finalizers or
// the like that reaches no further than to.
func (t *Timeline) Passage(from, to int) (line string, next int) {
	const mostUnfolded = 12
	for next = from; next <= to; next++ {
		if _, floods := floods[t.trace.At(next).Kind]; !floods {
			break
		}
	}
	if next-from <= mostUnfolded {
		return t.At(from).Sentence(), from + 1
	}
	before, after := t.At(from-1), t.At(next-1)
	var counts []string
	for _, kind := range t.Kinds() {
		n := after.Count(kind) - before.Count(kind)
		if n == 0 {
			continue
		}
		words := floods[kind]
		if kind == tracer.Parked && t.JavaScript() {
			words.noun, words.verb = "step", " left pending"
		}
		count := Plural(n, words.noun) + words.verb
		if hits := after.Events(kind); kind == tracer.MemoHit && n > 1 {
			count += fmt.Sprintf(`, from "%s" to "%s"`, KeyOf(hits.At(hits.Len()-n).Event), KeyOf(hits.At(hits.Len()-1).Event))
		}
		counts = append(counts, count)
	}
	return strings.Join(counts, "; ") + ".", next
}

// Narrate writes the whole trace as plain text, a line for each [Timeline.Passage],
// and ends with its [Timeline.Outcome]. What the workflow printed is set off by a bar.
func (t *Timeline) Narrate(w io.Writer) error {
	out := bufio.NewWriter(w)
	write := func(parts ...string) {
		_, _ = out.WriteString(strings.Join(parts, "") + "\n") // Flush reports it
	}
	write(t.Title())
	for i := 0; i < t.Len(); {
		line, next := t.Passage(i, t.Len()-1)
		switch e := t.At(i).Event; {
		case e.Kind == tracer.Enter, e.Kind == tracer.GC && e.Count == 1:
			write("\n", line)
		case e.Kind == tracer.Print:
			write("  | ", text.Safe(e.Text))
		case e.Kind == tracer.Warning, e.Kind == tracer.Crash, e.Kind == tracer.Stop:
			write("  ", Headline(e), ": ", strings.Join(text.SafeLines(strings.TrimSpace(e.Text)), "\n    "))
		default:
			write("  ", line)
		}
		i = next
	}
	write("\n", t.Outcome())
	return out.Flush()
}

// Title says in one safe line what was traced.
func (t *Timeline) Title() string {
	header := t.trace.Header
	title := Excerpt(header.File, messageWidth)
	if header.Interrupt != "" {
		title += ", interrupt: " + Excerpt(header.Interrupt, valueWidth)
	}
	if t.InNode() {
		title += strings.TrimRight(", in Node "+Excerpt(header.Node, valueWidth), " ")
	}
	return title
}

// Outcome says in one safe line how the trace ends, with its counts.
func (t *Timeline) Outcome() string {
	summary := t.trace.Summary
	ending := "The trace is cut off here, before its summary."
	if summary.Outcome != "" {
		ending = Excerpt(string(summary.Outcome), valueWidth)
		if cause := Excerpt(summary.Cause, messageWidth); strings.HasPrefix(cause, ending+" ") {
			ending = cause
		} else if cause != "" {
			ending += ": " + cause
		}
		ending = fullStop("Outcome: " + ending)
	}
	if counts := t.End().counts(); len(counts) > 0 {
		ending += " " + strings.Join(counts, ", ") + "."
	}
	if summary.Result != "" {
		ending += " Result: " + Excerpt(string(summary.Result), messageWidth)
	}
	return ending
}

// counts returns the figures of the summary that say something, at the last event.
func (s State) counts() (counts []string) {
	summary, collected := s.t.trace.Summary, s.Count(tracer.GC) > 0
	if !s.plain() {
		executed := Plural(s.Executed(), "step") + " executed"
		if attempts := s.Count(tracer.StepRun); attempts > s.Executed() {
			executed += " in " + Plural(attempts, "attempt")
		}
		counts = append(counts, Plural(summary.Runs, "run"), executed, Plural(summary.MemoHits, "memo hit"))
	}
	if done, repeated, ignored := s.Effects(); done+ignored > 0 {
		counts = append(counts, Plural(done, "effect")+" done"+ifAny(repeated, " (%s repeated)")+ifAny(ignored, " and %s ignored"))
	}
	if gone := s.PromisesGone(); collected && summary.Promises > gone {
		finalized := " finalized"
		if s.t.InNode() {
			finalized += " by V8"
		}
		counts = append(counts, Number(summary.Finalized)+" of "+Plural(summary.Promises-gone, "promise")+finalized+
			ifAny(gone, " (%s more went with their process)"))
	}
	price := ""
	if s.Count(ExpectedLeak) > 0 {
		price = " (the interrupt's price)"
	}
	if summary.GoroutinesLeft > 0 {
		counts = append(counts, Plural(summary.GoroutinesLeft, "goroutine")+" left"+price)
	} else if collected && !s.t.JavaScript() {
		counts = append(counts, "0 goroutines left")
	}
	if warnings := s.Count(tracer.Warning); warnings > 0 {
		counts = append(counts, Plural(warnings, "warning"))
	}
	return counts
}

// ifAny puts a count into a phrase, or returns nothing for a count of none.
func ifAny(count int, phrase string) string {
	if count == 0 {
		return ""
	}
	return fmt.Sprintf(phrase, Number(count))
}
