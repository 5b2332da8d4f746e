package sim

import (
	"errors"
	"reflect"
	"strings"
	"sync"
	"time"

	"reentry/sim/internal/observe/census"
	"reentry/sim/internal/observe/shape"
	"reentry/sim/internal/replay"
)

// This file has the mistakes that are particular to Go. The engine looks for them
// only when there is a recorder.

// warn calls one of the engine's warnings, under its lock.
func (w *watch) warn(report func(*replay.Engine)) {
	w.driver.mu.Lock()
	defer w.driver.mu.Unlock()
	report(w.driver.engine)
}

func checkLoss[T any](w *watch, step *task, result T, encoded []byte) {
	if w.recorder == nil {
		return
	}
	if loss := shape.Loss(result, encoded); loss != "" {
		w.warn(func(e *replay.Engine) { e.WarnLossy(&step.Call, loss) })
	}
}

// checkShape checks, once, that a result from another process still fits its type.
func checkShape[T any](w *watch, step *task) {
	if w.recorder == nil || step.Wait != nil {
		return
	}
	w.driver.mu.Lock()
	_, executed := w.executed[step.Key]
	skip := executed || w.checked[step.Key]
	w.checked[step.Key] = true
	w.driver.mu.Unlock()
	if skip {
		return
	}
	if change := shape.Change[T](step.Record.Value); change != "" {
		w.warn(func(e *replay.Engine) { e.WarnChangedShape(&step.Call, change) })
	}
}

// startTiming watches for a wait in real time, until the run reaches a new step.
func (w *watch) startTiming(run int) {
	stop := w.driver.census.WatchRealTime(run, func(wait census.RealTimeWait) {
		lost := "about " + wait.Length.Round(50*time.Millisecond).String()
		if wait.Unfinished {
			lost = "more than " + wait.Length.String()
		}
		at := replay.Call{Run: run, Line: wait.Line, Goroutine: wait.Goroutine}
		w.warn(func(e *replay.Engine) { e.WarnRealTime(&at, lost, "sim.Sleep") })
	})
	w.stopTiming()
	w.stopTimer.Store(&stop)
}

func (w *watch) stopTiming() {
	if stop := w.stopTimer.Swap(nil); stop != nil {
		(*stop)()
	}
}

// A failure is what the trace knows about a StepError.
type failure struct {
	watch    *watch
	call     replay.Call
	original error // nil if another process executed the step
}

// failures is a side table, so that two StepErrors with the same fields stay equal.
var failures sync.Map // of *StepError to *failure

func (w *watch) stepError(step *task) *StepError {
	err := &StepError{Step: step.Key.ID, Message: step.Record.Error}
	if w.recorder != nil {
		w.driver.mu.Lock()
		defer w.driver.mu.Unlock()
		failures.Store(err, &failure{w, step.Call, w.executed[step.Key]})
		w.failures = append(w.failures, err)
	}
	return err
}

func watchedFailure(err *StepError) *failure {
	found, _ := failures.Load(err)
	f, _ := found.(*failure)
	return f
}

func (f *failure) testedWithIs(target error) {
	wouldMatch := errors.Is(f.original, target)
	if f.original == nil && target != ErrTimeout {
		wouldMatch = strings.HasSuffix(": "+f.call.Record.Error, ": "+target.Error())
	}
	if wouldMatch {
		f.warn("errors.Is")
	}
}

func (f *failure) testedWithAs(target any) {
	if errors.As(f.original, reflect.New(reflect.TypeOf(target).Elem()).Interface()) {
		f.warn("errors.As")
	}
}

// warn points at the line of the test. It ignores the engine's own tests.
func (f *failure) warn(test string) {
	at := f.call
	if at.Line, _ = f.watch.driver.census.Caller(0); at.Line != 0 {
		f.watch.warn(func(e *replay.Engine) { e.WarnErrorIdentity(&at, test) })
	}
}

// close forgets the run's failures, and stops its timer.
func (w *watch) close() {
	w.stopTiming()
	w.driver.mu.Lock()
	defer w.driver.mu.Unlock()
	for _, err := range w.failures {
		failures.Delete(err)
	}
}
