package sim_test

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"reentry/sim"
	"reentry/tracer"
)

// changeTo returns the warning that reading saved as a T gets.
func changeTo[T any](t *testing.T, saved string) (text string) {
	t.Helper()
	var trace tracer.Trace
	recorder := tracer.NewRecorder(trace.Append)
	_ = sim.Run(func(ctx *sim.Context) error {
		_, err := sim.Step(ctx, "a", func() (_ T, _ error) { return })
		return err
	}, sim.Options{Memo: sim.MapMemo{{ID: "a"}: {Value: []byte(saved)}}, Recorder: recorder, Once: true})
	recorder.Close()
	for _, warning := range warnings(&trace, "changed-shape") {
		text += warning.Text
	}
	return text
}

func TestChangedShape(t *testing.T) {
	type quote struct{ Cents int }
	type base struct{ ID int }
	type order struct {
		base
		Quotes map[string][]*quote `json:"quotes"`
		Note   string              `json:"note,omitempty"`
	}
	for i, test := range []struct{ got, want string }{
		{changeTo[quote](t, `{"Price":42}`), "field Price is no longer read, and Cents comes back empty"},
		{changeTo[order](t, `{"ID":1,"quotes":{"a":[null,{"Price":42}]}}`), "field Price is no longer read"},
		{changeTo[quote](t, `{"Cents":"42"}`), "field Cents was saved as a JSON string, and is now read as int"},
		{changeTo[quote](t, `42`), "it was saved as a JSON number"},
		{changeTo[order](t, `{"id":1}`), ""},
		{changeTo[quote](t, `{"Cents":42,"Tax":1}`), ""},
		{changeTo[struct{ At time.Time }](t, `{"At":"2026-01-02T03:04:05Z"}`), ""},
		{changeTo[any](t, `{"Price":42}`), ""},
	} {
		if !strings.Contains(test.got, test.want) || test.want == "" && test.got != "" {
			t.Errorf("case %d: got %q, want %q", i, test.got, test.want)
		}
	}
}

func TestErrorIdentity(t *testing.T) {
	for name, test := range map[string]struct {
		matches func(error) bool
		warned  bool
	}{
		"Is":                 {func(err error) bool { return errors.Is(fmt.Errorf("wrapped: %w", err), io.EOF) }, true},
		"As":                 {func(err error) bool { _, ok := errors.AsType[*fs.PathError](err); return ok }, true},
		"another error":      {func(err error) bool { return errors.Is(err, sim.ErrTimeout) }, false},
		"another type":       {func(err error) bool { _, ok := errors.AsType[*time.ParseError](err); return ok }, false},
		"the engine's error": {func(err error) bool { _, ok := errors.AsType[*sim.StepError](err); return !ok }, false},
	} {
		trace := completed(t, sim.Options{Interrupt: sim.Goexit}, func(ctx *sim.Context) error {
			_, err := sim.Step(ctx, "a", func() (int, error) { return 0, &fs.PathError{Op: "read", Err: io.EOF} })
			if test.matches(err) {
				return errors.New("the saved error matched")
			}
			return nil
		})
		if got := warnings(trace, "error-identity"); (len(got) == 1 && got[0].Line != 0) != test.warned {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestErrorIdentityInALaterProcess(t *testing.T) {
	var trace tracer.Trace
	recorder := tracer.NewRecorder(trace.Append)
	memo := sim.MapMemo{{ID: "a"}: {Failed: true, Error: "reading: EOF"}}
	_ = sim.Run(func(ctx *sim.Context) error {
		_, err := sim.Step(ctx, "a", constant(1))
		_ = errors.Is(err, io.ErrClosedPipe)
		_ = errors.Is(err, io.EOF)
		return nil
	}, sim.Options{Memo: memo, Recorder: recorder, Once: true})
	recorder.Close()
	if got := warnings(&trace, "error-identity"); len(got) != 1 {
		t.Errorf("got %+v", got)
	}
}

var current *sim.Context

func TestStepThatNothingWaitsFor(t *testing.T) {
	release := make(chan struct{})
	defer func() { close(release); runtime.KeepAlive(current) }()
	// This goroutine isn't the workflow's, and its path to the Context is shorter than a timer's.
	keep := make(chan *sim.Context)
	go func() { ctx := <-keep; <-release; runtime.KeepAlive(ctx) }()
	late := func(ctx *sim.Context) { _, _ = sim.Step(ctx, "late", constant(1)) }
	for name, test := range map[string]struct {
		workflow func(*sim.Context)
		says     string
	}{
		"a goroutine": {func(ctx *sim.Context) { go func() { <-release; late(ctx) }() }, "still held its Context"},
		"a timer":     {func(ctx *sim.Context) { time.AfterFunc(day, func() { late(ctx) }) }, "still held its Context"},
		"a timer and another holder": {func(ctx *sim.Context) {
			keep <- ctx
			time.AfterFunc(day, func() { late(ctx) })
		}, "still held its Context"},
		"a wait":       {func(ctx *sim.Context) { go func() { _ = sim.Sleep(ctx, "nap", day) }() }, `without waiting for step "nap"`},
		"a global":     {func(ctx *sim.Context) { current = ctx }, ""},
		"another leak": {func(*sim.Context) { go func() { <-release }() }, ""},
		"a lost race": {func(ctx *sim.Context) {
			_, _ = sim.Select(ctx, sim.OnSleep("nap", day), sim.OnStep("a", constant(1), nil))
		}, ""},
		"branches": {func(ctx *sim.Context) {
			var all sync.WaitGroup
			all.Go(func() { late(ctx) })
			all.Wait()
		}, ""},
	} {
		trace := completed(t, sim.Options{}, func(ctx *sim.Context) error { test.workflow(ctx); return nil })
		got := warnings(trace, "unawaited-step")
		if (len(got) == 0) != (test.says == "") || len(got) > 0 && (!strings.Contains(got[0].Text, test.says) || got[0].Line == 0) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}
