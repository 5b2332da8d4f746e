package timeline_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"reentry/tracer"
	"reentry/tui/internal/testkit/tracetest"
	"reentry/tui/internal/view/timeline"
)

// A replay works the state out the slow way, event by event.
type replay struct {
	memo      []timeline.Key
	hits      map[timeline.Key]int
	calls     map[int][]timeline.Key // by run
	finalized map[int]int            // by run
	parked    map[int]int            // the line of each goroutine
	tasks     []int
}

func (r *replay) apply(e tracer.Event) {
	key := timeline.KeyOf(e)
	switch e.Kind {
	case tracer.MemoSave, tracer.MemoLoad:
		r.memo = append(r.memo, key)
	case tracer.MemoHit:
		r.hits[key]++
		r.calls[e.Run] = append(r.calls[e.Run], key)
	case tracer.MemoMiss:
		r.calls[e.Run] = append(r.calls[e.Run], key)
	case tracer.Finalized:
		r.finalized[e.Run]++
	case tracer.Parked:
		r.parked[e.Goroutine] = e.Line
	case tracer.Exited, tracer.Resume, tracer.Return:
		delete(r.parked, e.Goroutine)
	case tracer.Exit, tracer.Crash:
		clear(r.parked)
	case tracer.TaskQueued:
		r.tasks = append(r.tasks, e.Count)
	case tracer.TaskRun, tracer.TaskDrop:
		r.tasks = slices.DeleteFunc(r.tasks, func(task int) bool { return task == e.Count })
	}
}

func (r *replay) check(t *testing.T, s timeline.State, javaScript bool) {
	same := func(what string, got, want int) {
		t.Helper()
		if got != want {
			t.Fatalf("event %d: %s is %d, want %d", s.Index, what, got, want)
		}
	}
	same("the memo's size", s.Memo().Len(), len(r.memo))
	for i, key := range r.memo {
		place, _ := s.InMemo(key)
		same("the place of "+key.String(), place, i)
		same("the hits of "+key.String(), s.Memo().At(i).Hits, r.hits[key])
	}
	for i := range s.Runs().Len() {
		run, branches := s.Runs().At(i), 0
		made, finalized := run.Promises()
		same("promises made", made, len(r.calls[i]))
		same("promises finalized", finalized, r.finalized[i])
		for stage := range run.Stages() {
			for branch := range run.Width(stage) {
				if call := run.Call(stage, branch); call.Status != "" && slices.Contains(r.calls[i], call.Key) {
					branches++
				}
			}
		}
		same("calls in the stages", branches, made)
	}
	microtasks, _ := s.Waiting(tracer.StateMicrotask, 0)
	timers, _ := s.Waiting(tracer.StateTimer, 0)
	same("tasks waiting", microtasks+timers, len(r.tasks))
	if !javaScript {
		same("goroutines parked", s.Parked(), len(r.parked))
		for id, line := range r.parked {
			if count, only := s.ParkedOn("", line); count == 1 {
				same("the goroutine on its line", only.ID, id)
			}
		}
	}
}

func TestStateAgreesWithAReplayAtEveryEvent(t *testing.T) {
	traces := map[string]*tracer.Trace{"loop": tracetest.Loop(t, 12)}
	for _, name := range tracetest.Names() {
		traces[name] = tracetest.Recorded(t, name)
	}
	for name, trace := range traces {
		t.Run(name, func(t *testing.T) {
			line := timeline.New(trace)
			r := replay{hits: map[timeline.Key]int{}, calls: map[int][]timeline.Key{}, finalized: map[int]int{}, parked: map[int]int{}}
			r.check(t, line.At(-1), line.JavaScript())
			for i, e := range line.Trace().All() {
				r.apply(e)
				r.check(t, line.At(i), line.JavaScript())
			}
		})
	}
}

func TestSeekAndSearchFindTheNearestMatch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		line := timeline.New(tracetest.Arbitrary().Draw(t, "trace"))
		trace := line.Trace()
		from := rapid.IntRange(-1, trace.Len()).Draw(t, "from")
		direction := rapid.SampledFrom([]timeline.Direction{timeline.Forward, timeline.Backward}).Draw(t, "direction")
		nearest := func(matches func(tracer.Event) bool) int {
			for i := from + int(direction); 0 <= i && i < trace.Len(); i += int(direction) {
				if matches(trace.At(i)) {
					return i
				}
			}
			return -1
		}
		for _, kind := range line.Kinds() {
			want := nearest(func(e tracer.Event) bool { return e.Kind == kind })
			if got, found := line.Seek(from, direction, kind); got != want || found != (want >= 0) {
				t.Fatalf("Seek %s = %d, %v; want %d", kind, got, found, want)
			}
		}
		want := nearest(func(e tracer.Event) bool { return e.Step == "leak" })
		if got, found := line.Search(from, direction, "LEA"); got != want || found != (want >= 0) {
			t.Fatalf("Search = %d, %v; want %d", got, found, want)
		}
	})
}

func TestAnOldTimerIsFoundBehindManyTasks(t *testing.T) {
	var trace tracer.Trace
	for task := range 500 {
		trace.Append(tracer.Event{Kind: tracer.TaskQueued, State: "timer", Count: task})
		if task != 130 && task != 499 {
			trace.Append(tracer.Event{Kind: tracer.TaskRun, State: "timer", Count: task})
		}
	}
	count, oldest := timeline.New(&trace).End().Waiting(tracer.StateTimer, 5)
	if count != 2 || len(oldest) != 2 || oldest[0].Count != 130 || oldest[1].Count != 499 {
		t.Errorf("waiting: %d, %v; want timers 130 and 499", count, oldest)
	}
}

func TestOnlyLinesOfNumbersAreMeasures(t *testing.T) {
	var trace tracer.Trace
	for _, line := range []string{"park n=1 MB=2 left=5", "done n=1", "user name=ann age=3", "n=1 a=2 b=3", "bad n=1 MB=NaN", "park n=3 MB=8 left=0"} {
		trace.Append(tracer.Event{Kind: tracer.Print, Text: line})
	}
	line := timeline.New(&trace)
	measures := line.End().Measures()
	if len(measures) != 2 || measures[0].Y != "MB" || len(measures[0].Series) != 1 {
		t.Fatalf("measures: %+v", measures)
	}
	if got, want := measures[0].Series[0].Points, []timeline.Point{{X: 1, Y: 2}, {X: 3, Y: 8}}; !slices.Equal(got, want) {
		t.Errorf("points: %v, want %v", got, want)
	}
	if early := line.At(0).Measures()[0]; len(early.Series[0].Points) != 1 || early.Max != (timeline.Point{X: 3, Y: 8}) {
		t.Errorf("after one line: %+v; want one point, on the final axes", early)
	}
}

func BenchmarkIndex(b *testing.B) {
	trace := tracetest.Loop(b, 1000)
	b.ReportAllocs()
	for b.Loop() {
		timeline.New(trace)
	}
	b.ReportMetric(float64(trace.Len()), "events")
}

func TestAGoroutineOfAnOldRunIsNotSaidToRun(t *testing.T) {
	line := timeline.New(tracetest.Loop(t, 120))
	last, _ := line.Seek(line.Len(), timeline.Backward, tracer.Enter)
	goroutines := line.At(last).Goroutines()
	for i := range goroutines.Len() {
		if g := goroutines.At(i); (g.State == "running") != (g.Run == 120) {
			t.Errorf("as run 120 begins: %v", g)
		}
	}
}

// A step that panics is never answered, and a recover lets its goroutine ask for the next.
func TestUnansweredStepsAreParallelUnlessOneGoroutineAskedForBoth(t *testing.T) {
	for name, c := range map[string]struct{ first, second, stages int }{
		"two goroutines": {5, 6, 1}, "JavaScript, which has none": {0, 0, 1}, "one goroutine": {5, 5, 2},
	} {
		var trace tracer.Trace
		trace.Append(tracer.Event{Kind: tracer.Enter})
		trace.Append(tracer.Event{Kind: tracer.MemoMiss, Step: "depot", Line: 3, Goroutine: c.first})
		trace.Append(tracer.Event{Kind: tracer.MemoMiss, Step: "report", Line: 4, Goroutine: c.second})
		if got := timeline.New(&trace).End().Runs().At(0).Stages(); got != c.stages {
			t.Errorf("%s: %d stages, want %d", name, got, c.stages)
		}
	}
}
