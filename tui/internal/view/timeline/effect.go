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
	name := `"` + Excerpt(e.Text, valueWidth) + `"`
	if e.Value != "" {
		name += ` with the key "` + Excerpt(e.Value, valueWidth) + `"`
	}
	return name
}

// Verdict says in a few words how the world handled the call.
func (e Effect) Verdict() string {
	switch e.Times {
	case 0:
		return "ignored"
	case 1:
		return "done"
	case 2:
		return "done twice"
	}
	return fmt.Sprintf("done %s times", Number(e.Times))
}

// A ledger is the effects of a trace.
type ledger struct {
	all, repeated, ignored eventList
	times                  []int32 // of each in all
}

// Ledger lists the effects so far, the oldest first.
func (s State) Ledger() List[Effect] {
	t := s.t
	return List[Effect]{t.ledger.all.upTo(s.Index), func(i int) Effect {
		return Effect{t.occurrence(t.ledger.all[i]), int(t.ledger.times[i])}
	}}
}

// Effects counts those that were done so far, the repeats among them, and those ignored.
func (s State) Effects() (done, repeated, ignored int) {
	l := &s.t.ledger
	ignored = l.ignored.upTo(s.Index)
	return l.all.upTo(s.Index) - ignored, l.repeated.upTo(s.Index), ignored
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

type effectIndexer struct {
	t      *Timeline
	byID   map[effectID]int32
	byCall map[nthCall]int32
	calls  map[Key]map[site]int // since the step's attempt began; under the zero Key, since the run did
}

func newEffectIndexer(t *Timeline) *effectIndexer {
	return &effectIndexer{t, map[effectID]int32{}, map[nthCall]int32{}, map[Key]map[site]int{}}
}

func (x *effectIndexer) note(at int32, e *tracer.Event) {
	switch e.Kind {
	case tracer.Enter, tracer.StepRun:
		delete(x.calls, KeyOf(*e))
	case tracer.Effect, tracer.EffectLoad:
		l, times := &x.t.ledger, x.count(e)
		l.all, l.times = append(l.all, at), append(l.times, times)
		if times == 0 {
			l.ignored = append(l.ignored, at)
		} else if times > 1 {
			l.repeated = append(l.repeated, at)
		}
	}
}

// count returns how often the world has done an effect, this call included.
func (x *effectIndexer) count(e *tracer.Event) int32 {
	where := site{name: e.Text, step: KeyOf(*e)}
	if e.Step == "" {
		where.file, where.line = e.File, e.Line
	}
	if x.calls[where.step] == nil {
		x.calls[where.step] = map[site]int{}
	}
	x.calls[where.step][where]++
	if e.State == tracer.StateIgnored {
		return 0
	}
	id, call := effectID{e.Text, e.Value, e.Repeat}, nthCall{where, x.calls[where.step][where]}
	x.byID[id]++
	x.byCall[call]++
	return max(x.byID[id], x.byCall[call])
}
