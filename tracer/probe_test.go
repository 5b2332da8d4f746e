package tracer_test

import (
	"runtime"
	"strings"
	"testing"

	"reentry/tracer"
)

func TestGoroutinesComeFromTheRuntime(t *testing.T) {
	release, ids := make(chan struct{}), make(chan int, 1)
	defer close(release)
	_, file, line, _ := runtime.Caller(0)
	go func() { ids <- tracer.Self().ID; <-release }()
	for id := <-ids; ; runtime.Gosched() {
		for _, g := range tracer.Goroutines() {
			if g.ID != id || !g.Blocked() {
				continue
			}
			if g.State != "chan receive" || g.Line(file) != line+1 || g.Parent != tracer.Self().ID {
				t.Errorf("got %+v", g)
			}
			return
		}
	}
}

const report = `fatal error: all goroutines are asleep - deadlock!

goroutine 1 gp=0xc000002380 m=nil [select (no cases), 2 minutes, locked to thread]:
main.f(...)
	/my folder/w.go:12 +0x1d

goroutine 18 [runnable labels:{"a": "b"}]:
sync.f()
	/go/src/sync/w.go:3 +0x1d
created by main.f in goroutine 1
	/my folder/w.go:9 +0x25
`

func TestParseStacks(t *testing.T) {
	found := tracer.ParseStacks(report)
	if len(found) != 2 {
		t.Fatalf("got %+v", found)
	}
	if g := found[0]; g.ID != 1 || g.State != "select (no cases)" || !g.Blocked() || g.Line("/my folder/w.go") != 12 {
		t.Errorf("got %+v", g)
	}
	if g := found[1]; g.ID != 18 || g.Parent != 1 || g.State != "runnable" || g.Blocked() || g.Line("/my folder/w.go") != 9 {
		t.Errorf("got %+v", g)
	}
}

func FuzzParseStacks(f *testing.F) {
	f.Add(report)
	f.Add("goroutine 99999999999999999999 [\ncreated by  in goroutine -1\n\tw.go:")
	f.Fuzz(func(t *testing.T, text string) {
		for _, g := range tracer.ParseStacks(text) {
			if g.ID <= 0 || g.Parent < 0 || g.Line("w.go") < 0 || !strings.Contains(text, g.Stack) {
				t.Errorf("got %+v", g)
			}
		}
	})
}

type link struct{ next *link }

func TestCollectWaitsForAChainOfFinalizers(t *testing.T) {
	var trace tracer.Trace
	recorder := tracer.NewRecorder(trace.Append)
	var head *link
	for range 3 {
		head = &link{head}
		runtime.SetFinalizer(head, func(*link) { recorder.Emit(tracer.Event{Kind: tracer.Finalized}) })
	}
	recorder.Collect()
	recorder.Close()
	recorder.Emit(tracer.Event{Kind: tracer.Finalized})
	if trace.Summary.Finalized != 3 || trace.At(0).Kind != tracer.GC {
		t.Errorf("got %+v after %+v", trace.Summary, trace.At(0))
	}
}

func TestPreviewCutsBetweenRunes(t *testing.T) {
	got := tracer.Preview([]byte(strings.Repeat("步", 5000)))
	if len(got) > 2048 || strings.Trim(got, "步") != "…" {
		t.Errorf("got %q", got)
	}
}
