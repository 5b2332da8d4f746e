package tracer

import "fmt"

// Validate checks the rules that hold for every real trace, and returns the
// first that is broken.
func (t *Trace) Validate() error {
	type key struct {
		step        string
		repeat, run int
	}
	counted := Summary{Outcome: t.Summary.Outcome, Cause: t.Summary.Cause, Result: t.Summary.Result}
	saved, made, finalized, collected := map[key]bool{}, map[key]bool{}, map[key]bool{}, false
	for i, e := range t.All() {
		step, promise := key{e.Step, e.Repeat, NoRun}, key{e.Step, e.Repeat, e.Run}
		asks, saves := e.Kind == MemoHit || e.Kind == MemoMiss, e.Kind == MemoSave || e.Kind == MemoLoad
		alive := made[promise] && !finalized[promise]
		broken := ""
		switch counted.count(e); {
		case e.Kind == Enter && e.Run != counted.Runs-1:
			broken = "runs are numbered in order from 0"
		case e.Run >= counted.Runs:
			broken = "its run has not begun"
		case asks && made[promise]:
			broken = "a run asks for a key once"
		case asks && saved[step] != (e.Kind == MemoHit):
			broken = "a step hits if it was saved, and only then"
		case e.Kind == StepRun && (!made[promise] || saved[step]):
			broken = "a step runs only after a miss, and never once saved"
		case saves && saved[step]:
			broken = "a step is saved once"
		case e.Kind == Held && (!alive || len(e.Path()) < 2):
			broken = "a promise is held only if it was made and not finalized, and by something"
		case e.Kind == Finalized && (!alive || !collected):
			broken = "a promise is finalized once, after it was made and collected"
		}
		if broken != "" {
			return fmt.Errorf("event %d (%s %q, run %d): %s", i, e.Kind, e.Step, e.Run, broken)
		}
		saved[step], collected = saved[step] || saves, collected || e.Kind == GC
		made[promise], finalized[promise] = made[promise] || asks, finalized[promise] || e.Kind == Finalized
	}
	if counted != t.Summary {
		return fmt.Errorf("the summary says %+v, and the events say %+v", t.Summary, counted)
	}
	return nil
}
