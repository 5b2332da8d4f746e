package plain

import (
	"fmt"
	"strings"

	"reentry/lessons"
	"reentry/tracer"
	"reentry/tui/internal/text"
	"reentry/tui/internal/timeline"
)

// The most items of a list to read out, and the most cells of each one's text.
const mostItems, longestText = 12, 600

// describe returns safe lines that say what a pane would show.
func describe(pane lessons.Pane, t *timeline.Timeline, s timeline.State) []string {
	switch pane {
	case lessons.PaneCode:
		return currentLine(s)
	case lessons.PaneRuns:
		return section("Runs", s.Runs(), run)
	case lessons.PaneMemo:
		return section("Memo", s.Memo(), entry)
	case lessons.PaneGoroutines:
		if t.JavaScript() {
			return section("Suspended runs", s.Goroutines(), timeline.Goroutine.String)
		}
		return section("Goroutines", s.Goroutines(), timeline.Goroutine.String)
	case lessons.PanePromises:
		return section("Promises", s.Runs(), promises)
	case lessons.PaneOutput:
		return section("Output", s.Events(tracer.Print), func(e timeline.Occurrence) string {
			if s.Runs().Len() > 1 && e.Run >= 0 {
				return fmt.Sprintf("run %d: %s", e.Run, timeline.Excerpt(e.Text, longestText))
			}
			return timeline.Excerpt(e.Text, longestText)
		})
	case lessons.PaneWarnings:
		return section("Warnings", s.Problems(), func(e timeline.Occurrence) string {
			return timeline.Headline(e.Event) + ": " + timeline.Excerpt(strings.ReplaceAll(e.Text, "\n", " "), longestText)
		})
	case lessons.PaneLoop:
		return []string{queue(s, "Microtasks", timeline.Microtasks), queue(s, "Timers", timeline.Timers)}
	case lessons.PaneCost:
		return []string{fmt.Sprintf("Cost of replay: %s for %s run.",
			timeline.Plural(s.Count(tracer.MemoHit), "memo hit"), timeline.Plural(s.Count(tracer.StepRun), "step"))}
	}
	return chart(s.Measures())
}

// section reads out a list under a title, or the last of a long one.
func section[T any](title string, list timeline.List[T], say func(T) string) []string {
	first := max(list.Len()-mostItems, 0)
	switch {
	case list.Len() == 0:
		return []string{title + ": nothing so far."}
	case first > 0:
		title += fmt.Sprintf(", the last %d of %s", mostItems, timeline.Number(list.Len()))
	}
	lines := []string{title + ":"}
	for i := first; i < list.Len(); i++ {
		lines = append(lines, "  "+say(list.At(i)))
	}
	return lines
}

func currentLine(s timeline.State) []string {
	_, source := s.Source()
	lines, n := text.SafeLines(source), s.Event.Line
	if n < 1 || n > len(lines) {
		return nil
	}
	return []string{fmt.Sprintf("Line %d: %s", n, strings.TrimSpace(lines[n-1]))}
}

var statuses = map[tracer.Kind]string{
	tracer.MemoHit: "from the memo", tracer.MemoMiss: "missed", tracer.StepRun: "running", tracer.StepFail: "failed",
	tracer.MemoSave: "saved", tracer.Wait: "waiting", tracer.Woke: "woke",
}

var fates = map[tracer.Kind]string{
	"": "still going", tracer.Interrupt: "interrupted", tracer.Parked: "parked",
	tracer.Return: "returned", tracer.Crash: "crashed", tracer.Stop: "stopped",
}

func run(r timeline.Run) string {
	const mostStages = 6
	var told []string
	first := max(r.Stages()-mostStages, 0)
	if hits, misses := r.Tally(0, first); first > 0 {
		told = append(told, timeline.Plural(hits+misses, "earlier step"))
	}
	for stage := first; stage < r.Stages(); stage++ {
		for branch := range min(r.Width(stage), mostItems) {
			if call := r.Call(stage, branch); call.Status != "" {
				told = append(told, strings.TrimSpace(call.Key.String()+" "+statuses[call.Status]))
			}
		}
	}
	if warning, warned := r.Warning(); warned {
		told = append(told, strings.ToLower(timeline.Headline(warning.Event)))
	}
	fate := r.Fate()
	if told = append(told, fates[fate.Cause.Kind]); fate.Cause.Kind == tracer.Return && fate.Cause.State == "error" {
		told[len(told)-1] += " an error"
	}
	name := fmt.Sprint("run ", r.Number)
	if r.Process != 0 {
		name += fmt.Sprint(", in process ", r.Process)
	}
	return name + ": " + strings.Join(told, ", ")
}

func entry(e timeline.Entry) string {
	value := timeline.Excerpt(e.Saved.Value, longestText)
	if e.Saved.State == "error" {
		value = "the error " + timeline.Excerpt(e.Saved.Text, longestText)
	}
	if value == "" {
		value = "saved"
	}
	return fmt.Sprintf("%s is %s, with %s", e.Key, value, timeline.Plural(e.Hits, "hit"))
}

func promises(r timeline.Run) string {
	made, finalized := r.Promises()
	told := make([]string, min(made, mostItems))
	for i := range told {
		p, state := r.Promise(i), " live"
		if p.Finalized {
			state = " finalized"
		} else if r.ProcessGone() {
			state = " gone with its process"
		}
		told[i] = p.Key.String() + state
	}
	if made == 0 || made > mostItems {
		return fmt.Sprintf("run %d: %d of %d finalized", r.Number, finalized, made)
	}
	return fmt.Sprintf("run %d: %s", r.Number, strings.Join(told, ", "))
}

func queue(s timeline.State, title string, which timeline.Queue) string {
	count, oldest := s.Waiting(which, mostItems)
	if count == 0 {
		return title + ": none waiting."
	}
	tasks := make([]string, len(oldest))
	for i, task := range oldest {
		tasks[i] = timeline.Excerpt(task.Text, longestText)
	}
	return fmt.Sprintf("%s: %s waiting: %s.", title, timeline.Number(count), strings.Join(tasks, "; "))
}

// chart gives the two ends of each curve.
func chart(measures []timeline.Measure) []string {
	var lines []string
	for _, m := range measures {
		lines = append(lines, text.Safe(fmt.Sprintf("Chart of %s against %s:", m.Y, m.X)))
		for _, series := range m.Series {
			if n := len(series.Points); n > 0 {
				from, to := series.Points[0], series.Points[n-1]
				lines = append(lines, text.Safe(fmt.Sprintf("  %s goes from %.10g at %.10g to %.10g at %.10g", series.Name, from.Y, from.X, to.Y, to.X)))
			}
		}
	}
	return lines
}
