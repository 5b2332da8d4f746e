package timeline

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"reentry/tracer"
	"reentry/tui/internal/view/text"
)

// foldable has the kinds that come in thousands, with the words for one and for many.
var foldable = map[tracer.Kind][2]string{
	tracer.MemoLoad:   {"%s saved step loaded", "%s saved steps loaded"},
	tracer.EffectLoad: {"%s effect done earlier", "%s effects done earlier"},
	tracer.MemoHit:    {"%s memo hit", "%s memo hits"},
	tracer.TaskQueued: {"%s task queued", "%s tasks queued"},
	tracer.TaskRun:    {"%s task run", "%s tasks run"},
	tracer.TaskDrop:   {"%s task canceled", "%s tasks canceled"},
	tracer.Parked:     {"%s goroutine parked", "%s goroutines parked"},
	tracer.Exited:     {"%s goroutine exited", "%s goroutines exited"},
	tracer.Finalized:  {"%s promise finalized", "%s promises finalized"},
}

// Passage returns a safe line for the event at from, and the index of the next event to describe.
// A long series of memo hits, finalizers or the like, up to the event to, is folded into one line.
func (t *Timeline) Passage(from, to int) (line string, next int) {
	const mostUnfolded = 12
	for next = from; next <= to; next++ {
		if _, folds := foldable[t.trace.At(next).Kind]; !folds {
			break
		}
	}
	if e := t.At(from + 1).effect(); from < to && t.trace.At(from).Kind == tracer.Request && e.Mock.Kind != "" && e.Times == 1 && e.Value == "" {
		return t.At(from).Sentence(), from + 2 // the effect adds nothing to its request
	}
	if next-from <= mostUnfolded {
		return t.At(from).Sentence(), from + 1
	}
	before, after := t.At(from-1), t.At(next-1)
	var counts []string
	for _, kind := range t.Kinds() {
		events, words := after.Events(kind), foldable[kind]
		if kind == tracer.Parked && t.JavaScript() {
			words = [2]string{"%s step left pending", "%s steps left pending"}
		}
		if n := events.Len() - before.Count(kind); n > 1 && kind == tracer.MemoHit {
			first, last := events.At(events.Len()-n), events.At(events.Len()-1)
			counts = append(counts, fmt.Sprintf(`%s memo hits, from "%s" to "%s"`, Number(n), KeyOf(first.Event), KeyOf(last.Event)))
		} else if n > 0 {
			counts = append(counts, fmt.Sprintf(either(n == 1, words[0], words[1]), Number(n)))
		}
	}
	return strings.Join(counts, "; ") + ".", next
}

// Narrate writes the whole trace as plain text, a line for each [Timeline.Passage],
// and ends with its [Timeline.Outcome]. What the workflow printed follows a bar.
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
	switch outcome, cause := Excerpt(string(summary.Outcome), valueWidth), strings.TrimSuffix(Excerpt(summary.Cause, messageWidth), "."); {
	case cause != "" && summary.Outcome == tracer.Waiting: // the cause is "sleeping in …" or "waiting for …"
		ending = fmt.Sprintf("Outcome: waiting. The workflow is %s.", cause)
	case cause != "" && outcome != "":
		ending = fmt.Sprintf("Outcome: %s: %s.", outcome, cause)
	case outcome != "":
		ending = fmt.Sprintf("Outcome: %s.", outcome)
	}
	if counts := t.End().counts(); len(counts) > 0 {
		ending += " " + strings.Join(counts, ", ") + "."
	}
	if summary.Result != "" {
		ending += " Result: " + Excerpt(string(summary.Result), messageWidth)
	}
	return ending
}

// counts returns the summary's figures that apply to this trace, at its last event.
func (s State) counts() (counts []string) {
	add := func(applies bool, template string, figures ...any) {
		if applies {
			counts = append(counts, fmt.Sprintf(template, figures...))
		}
	}
	summary, collected, attempts := s.t.trace.Summary, s.Count(tracer.GC) > 0, s.Count(tracer.StepRun)
	knows, workflow := s.t.Knows, !s.isProgram()
	add(workflow && knows("run"), "%s", Plural(summary.Runs, "run"))
	add(workflow && knows("step") && (attempts > 0 || !s.t.forLesson),
		either(attempts > s.Executed(), "%s executed in %s", "%[1]s executed"), Plural(s.Executed(), "step"), Plural(attempts, "attempt"))
	add(workflow && knows("memo") && (summary.MemoHits > 0 || !s.t.forLesson), "%s", Plural(summary.MemoHits, "memo hit"))

	done, repeated, ignored := s.Effects()
	add(done+ignored > 0, either(repeated > 0, "%s done (%s repeated)", "%[1]s done"), Plural(done, "effect"), Number(repeated))
	add(ignored > 0, "%s ignored", Plural(ignored, "effect"))

	gone := s.PromisesGone()
	collectable := collected && summary.Promises > gone && knows("promise", "finalizer")
	add(collectable, either(s.t.InNode(), "%s of %s finalized by V8", "%s of %s finalized"), Number(summary.Finalized), Plural(summary.Promises-gone, "promise"))
	add(collectable && gone > 0, "%s more freed with their process", Number(gone))

	left := summary.GoroutinesLeft
	add((left > 0 || collected && !s.t.JavaScript()) && knows("goroutine"),
		either(left > 0 && s.Count(ExpectedLeak) > 0, "%s left (expected with this interrupt)", "%s left"), Plural(left, "goroutine"))
	add(s.Count(tracer.Warning) > 0, "%s", Plural(s.Count(tracer.Warning), "warning"))
	return counts
}
