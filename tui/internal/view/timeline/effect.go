package timeline

import (
	"fmt"

	"reentry/tracer"
)

// An Effect is one call to an outside service. Its name is Text and its key Value.
type Effect struct {
	Occurrence
	Times int // how often the world has now done it; 0 if it ignored this call
}

// Name returns the effect's name, with its key if it has one. It is safe.
func (e Effect) Name() string {
	template := either(e.Value == "", `"%[1]s"`, `"%s" with the key "%s"`)
	return fmt.Sprintf(template, Excerpt(e.Text, valueWidth), Excerpt(e.Value, valueWidth))
}

// Verdict says in a few words how the world handled the call.
func (e Effect) Verdict() string {
	if few := []string{"ignored", "done", "done twice"}; e.Times < len(few) {
		return few[e.Times]
	}
	return fmt.Sprintf("done %s times", Number(e.Times))
}

// An effectRecord is an effect, with the totals of those up to it.
type effectRecord struct {
	since
	times, repeated, ignored int
}

// Ledger lists the effects so far, the oldest first.
func (s State) Ledger() List[Effect] {
	effects := happened(s.t.effects, s.Index)
	return List[Effect]{len(effects), func(i int) Effect { return Effect{s.t.occurrence(effects[i].at), effects[i].times} }}
}

// Effects counts those that were done so far, the repeats among them, and those ignored.
func (s State) Effects() (done, repeated, ignored int) {
	totals := latest(s.t.effects, s.Index)
	return s.Ledger().Len() - totals.ignored, totals.repeated, totals.ignored
}

// An effectID identifies an effect by its name and key. Each iteration of a loop of
// steps is meant to have its own effect, so the step's repeat is part of it.
type effectID struct {
	name, key string
	repeat    int
}

// A site is the place in a workflow that calls an effect.
type site struct {
	name string
	step Key
	file string // only outside a step
	line int    // likewise
}

// An nthCall is the nth call at a site within one attempt, or outside a step within
// one run. Making that call again is a repeat, even with a new key.
type nthCall struct {
	site
	nth int
}

func (x *indexer) noteEffect(at int32, e *tracer.Event) {
	switch e.Kind {
	case tracer.Enter, tracer.StepRun:
		delete(x.effectCalls, KeyOf(*e))
	case tracer.Effect, tracer.EffectLoad:
		next := latest(x.effects, never)
		if next.at, next.times = at, x.timesDone(e); next.times == 0 {
			next.ignored++
		} else if next.times > 1 {
			next.repeated++
		}
		x.effects = append(x.effects, next)
	}
}

// timesDone returns how often the world has done an effect, this call included.
func (x *indexer) timesDone(e *tracer.Event) int {
	where := site{name: e.Text, step: KeyOf(*e)}
	if e.Step == "" {
		where.file, where.line = e.File, e.Line
	}
	if x.effectCalls[where.step] == nil {
		x.effectCalls[where.step] = map[site]int{}
	}
	x.effectCalls[where.step][where]++
	if e.State == tracer.StateIgnored {
		return 0
	}
	id, call := effectID{e.Text, e.Value, e.Repeat}, nthCall{where, x.effectCalls[where.step][where]}
	x.effectsDone[id]++
	x.effectsDone[call]++
	return max(x.effectsDone[id], x.effectsDone[call])
}
