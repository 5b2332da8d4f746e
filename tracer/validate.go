package tracer

import (
	"errors"
	"fmt"
)

// Validate checks the rules that hold for every real trace, and returns the
// first that is broken.
func (t *Trace) Validate() error {
	v := validator{saved: map[stepKey]bool{}, promises: map[promiseKey]Kind{}}
	for i, e := range t.All() {
		if err := v.check(e); err != nil {
			return fmt.Errorf("event %d (%s %q, run %d): %w", i, e.Kind, e.Step, e.Run, err)
		}
	}
	v.counted.Outcome, v.counted.Cause, v.counted.Result = t.Summary.Outcome, t.Summary.Cause, t.Summary.Result
	if v.counted != t.Summary {
		return fmt.Errorf("the summary says %+v, and the events say %+v", t.Summary, v.counted)
	}
	return nil
}

type stepKey struct {
	id     string
	repeat int
}

type promiseKey struct {
	run  int
	step stepKey
}

type validator struct {
	counted   Summary
	collected bool
	saved     map[stepKey]bool
	promises  map[promiseKey]Kind // how each stands: MemoHit, MemoMiss or Finalized
}

func (v *validator) check(e Event) error {
	if e.Kind == Enter && e.Run != v.counted.Runs {
		return errors.New("runs are numbered in order from 0")
	}
	v.counted.count(e)
	if e.Run >= v.counted.Runs {
		return errors.New("its run has not begun")
	}
	step := stepKey{e.Step, e.Repeat}
	promise := promiseKey{e.Run, step}
	switch e.Kind {
	case MemoHit, MemoMiss:
		if v.promises[promise] != "" {
			return errors.New("a run asks for a key once")
		}
		if v.saved[step] != (e.Kind == MemoHit) {
			return errors.New("a step hits if it was saved, and only then")
		}
		v.promises[promise] = e.Kind
	case StepRun:
		if v.promises[promise] == "" || v.saved[step] {
			return errors.New("a step runs only after a miss, and never once saved")
		}
	case MemoSave, MemoLoad:
		if v.saved[step] {
			return errors.New("a step is saved once")
		}
		v.saved[step] = true
	case Held:
		if made := v.promises[promise]; made == "" || made == Finalized || len(e.Path()) < 2 {
			return errors.New("a promise is held only if it was made and not finalized, and by something")
		}
	case GC:
		v.collected = true
	case Finalized:
		if made := v.promises[promise]; !v.collected || made == "" || made == Finalized {
			return errors.New("a promise is finalized once, after it was made and collected")
		}
		v.promises[promise] = Finalized
	}
	return nil
}
