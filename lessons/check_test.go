package lessons

import (
	"context"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"reentry/tracer"
)

var factorPattern = regexp.MustCompile(`n \* (\d)`)

// pretend stands in for the lab, so that the checker can be shown any run. The
// tests of the commands give it real ones.
func pretend(_ context.Context, s Scenario) (*tracer.Trace, error) {
	factor := factorPattern.FindStringSubmatch(s.Program.Source)
	if factor == nil {
		return nil, errors.New("syntax error")
	}
	result := map[string]string{"1": "[1,2,3]", "2": "[2,4,6]", "3": "[3,6,9]"}[factor[1]]
	return traceOf(
		tracer.Event{Kind: tracer.Enter},
		tracer.Event{Kind: tracer.MemoMiss, Step: "fetch"},
		tracer.Event{Kind: tracer.StepRun, Step: "fetch"},
		tracer.Event{Kind: tracer.MemoSave, Step: "fetch", Value: "[1,2,3]"},
		tracer.Event{Kind: tracer.Enter, Run: 1},
		tracer.Event{Kind: tracer.MemoHit, Run: 1, Step: "fetch"},
		tracer.Event{Kind: tracer.MemoMiss, Run: 1, Step: "process"},
		tracer.Event{Kind: tracer.MemoSave, Run: 1, Step: "process", Value: result},
		tracer.Event{Kind: tracer.Enter, Run: 2},
		tracer.Event{Kind: tracer.Print, Run: 2, Text: result},
	), nil
}

func traceOf(events ...tracer.Event) *tracer.Trace {
	var t tracer.Trace
	for _, e := range events {
		t.Append(e)
	}
	t.Summary.Outcome = tracer.Completed
	return &t
}

func TestASoundPackPassesAndEachRunIsMadeOnce(t *testing.T) {
	var runs atomic.Int32
	err := Check(t.Context(), mustLoad(t, sample(t)), func(ctx context.Context, s Scenario) (*tracer.Trace, error) {
		runs.Add(1)
		return pretend(ctx, s)
	}, nil)
	if want := int32(6); err != nil || runs.Load() != want { // two scenarios, a deploy and three answers
		t.Errorf("got %v after %d runs, want nil after %d", err, runs.Load(), want)
	}
}

func TestTheCheckerNamesFileAndLine(t *testing.T) {
	const answers = "order/exercises/mend/"
	for _, f := range []fault{
		{"order/workflow.js", "n * 2", "n *", "lesson.md:6: order does not run: syntax error"},
		{lessonFile, "outcome = completed", "outcome = failed", `lesson.md:9: expected outcome = failed, but the run gives "completed"`},
		{lessonFile, "memo_hit step=fetch", "memo_hit step=fecth", `lesson.md:42: "first memo_hit step=fecth" matches no event of order`},
		{lessonFile, "step=fetch = 1", "step=fetch = 2", "lesson.md:44: expected count step_run step=fetch = 2"},
		{lessonFile, "memo_save step=fetch", "memo_save step=gone", "lesson.md:47: {{value of memo_save step=gone}} matches no event"},
		{lessonFile, "Ask for hands.", "{{text of warning}}", "lesson.md:37: {{text of warning}} matches no event"},
		{lessonFile, "runs = 3", "runs = 4", `lesson.md:25: wrong answer key: "Three times" is marked right`},
		{lessonFile, "runs = 1", "runs > 1", `lesson.md:24: wrong answer key: "Once" is not marked right`},
		{answers + "starter/workflow.js", "n * 1", "n * 2", "exercise.md:1: the starter passes"},
		{answers + "starter/workflow.js", "n * 1", "n *", "exercise.md:1: the starter does not run"},
		{answers + "solution/workflow.js", "n * 2", "n * 3", "exercise.md:1: the solution fails: process saved [3,6,9]."},
		{answers + "wrong-guess/workflow.js", "n * 3", "n * 2", "exercise.md:1: the wrong answer " + answers + "wrong-guess/workflow.js passes"},
		{exerciseFile, "outcome: completed", "outcome: waiting", "the solution fails: The run should end as waiting, and it ended as completed."},
		{exerciseFile, "value of memo_save step=process =", "text of print =", "exercise.md:1: printing what the solution prints would pass"},
	} {
		t.Run(f.want, func(t *testing.T) {
			wantProblem(t, Check(t.Context(), mustLoad(t, f.apply(t)), pretend, nil), f.want)
		})
	}
}

func TestAnInvalidTraceIsAProblem(t *testing.T) {
	err := Check(t.Context(), mustLoad(t, sample(t)), func(context.Context, Scenario) (*tracer.Trace, error) {
		return traceOf(tracer.Event{Kind: tracer.Enter, Run: 5}), nil
	}, nil)
	wantProblem(t, err, "lesson.md:6: the trace of order is invalid")
}

func TestACancelledCheckBlamesNoLesson(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	err := Check(ctx, mustLoad(t, sample(t)), func(context.Context, Scenario) (*tracer.Trace, error) {
		cancel()
		return nil, ctx.Err()
	}, nil)
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestTheRunMarksAPrediction(t *testing.T) {
	beat := mustLoad(t, sample(t)).Lessons[0].Beats[1]
	three, _ := pretend(t.Context(), beat.Scenario)
	one := traceOf(tracer.Event{Kind: tracer.Enter})
	if got, ok := beat.Reveal.Answer(three); got != 1 || !ok || !beat.Holds(three) {
		t.Errorf("three runs: option %d, %v", got, ok)
	}
	if got, ok := beat.Reveal.Answer(one); got != 0 || !ok || beat.Holds(one) {
		t.Errorf("one run: option %d, %v; want the first, whatever the key says", got, ok)
	}
	if _, ok := beat.Reveal.Answer(traceOf()); ok {
		t.Error("no run bears out no option")
	}
}

func TestAnAnswerIsDeployedOverOlderCode(t *testing.T) {
	files := fault{exerciseFile, "outcome: completed", "first: ../../workflow.js\ndo: run\ndo: Deploy  Answer", ""}.apply(t)
	e, answer := mustLoad(t, files).Exercises()[0], Program{Path: "mine.js", Source: "mine"}
	s := e.Scenario(answer)
	if s.Program.InCourse != "order/workflow.js" || *s.Actions[1].Deploy != answer {
		t.Errorf("got %+v", s)
	}
	if s.Key() == e.Scenario(e.Starter).Key() {
		t.Error("two answers share a key")
	}
}

func TestWhatARunGivesStaysText(t *testing.T) {
	for _, c := range []struct{ prose, printed, want string }{
		{"{{text of print}}", "*a* <b>", `\*a\* \<b\>`},
		{"{{text of print}}", "1.5", "1.5"},
		{"{{text of print}}", "a\x1b[2Jb\n# c", `a\\x1b\[2Jb \# c`},
		{"{{text of print}}", "{{runs}}", `\{\{runs\}\}`},
		{"`{{text of print}}`", "a`b", "`` a`b ``"},
		{"```go\n{{text of print}}\n```", "x", "```go\n{{text of print}}\n```"},
	} {
		var l loader
		got := l.prose(passage{text: c.prose}).Fill(traceOf(tracer.Event{Kind: tracer.Print, Text: c.printed}))
		if got != c.want {
			t.Errorf("%q with %q gives %q, want %q", c.prose, c.printed, got, c.want)
		}
	}
}

// FuzzPack loads and checks the sample with one of its Markdown files replaced.
func FuzzPack(f *testing.F) {
	names := []string{manifestFile, partFile, agendaFile, lessonFile, exerciseFile}
	for i, name := range names {
		f.Add(uint8(i), sample(f)[name].Data)
	}
	f.Add(uint8(3), []byte("```lesson\n```\n```scenario\ndo:\u00a0\n```\n```reveal\n```\n{{ `\n> ```beat"))
	original := sample(f)
	f.Fuzz(func(t *testing.T, which uint8, data []byte) {
		files, name := maps.Clone(original), names[int(which)%len(names)]
		files[name] = &fstest.MapFile{Data: data}
		c, err := load(files, "", false)
		_ = Check(t.Context(), c, pretend, nil)
		if err != nil {
			return
		}
		for _, l := range c.Lessons {
			for _, b := range l.Beats {
				trace, _ := pretend(t.Context(), l.Scenarios[0])
				if trace != nil && strings.TrimSpace(b.Prose.Fill(trace)) == "" && len(b.Prose.figures) == 0 {
					t.Errorf("the beat %q has nothing to say", b.ID)
				}
			}
		}
		for _, a := range c.Agendas {
			for _, item := range a.Items {
				if slices.Min(item.Beats) < 0 || slices.Max(item.Beats) >= len(item.Lesson.Beats) {
					t.Errorf("the agenda shows the beats %v of %d", item.Beats, len(item.Lesson.Beats))
				}
			}
		}
	})
}

func TestTheCheckerSaysWhatLiesBehindAProblem(t *testing.T) {
	files := sample(t)
	files["copy/lesson.md"], files["_draft/lesson.md"] = files[lessonFile], files[lessonFile]
	err := Check(t.Context(), mustLoad(t, files), func(context.Context, Scenario) (*tracer.Trace, error) {
		failed := traceOf(tracer.Event{Kind: tracer.Enter}, tracer.Event{Kind: tracer.Warning, Code: "unreached", Text: "It did nothing."})
		failed.Summary.Outcome, failed.Summary.Cause = tracer.Failed, "stp is not defined"
		return failed, nil
	}, nil)
	wantProblem(t, err, "lesson.md:6: note that order ends as failed: stp is not defined")
	wantProblem(t, err, "lesson.md:6: It did nothing.")
	if wantProblem(t, err, "copy/lesson.md: no part lists this lesson"); strings.Contains(err.Error(), "_draft") {
		t.Errorf("a draft is a problem: %v", err)
	}
}
