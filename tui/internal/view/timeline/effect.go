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

// Verdict says in a few words what the world made of the call.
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
	all, repeated, ignored moments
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

// A deed is an effect as the world knows it. Each turn of a loop of steps is
// meant to have its own, so the step's repeat tells them apart.
type deed struct {
	name, key string
	repeat    int
}

// A site is where in a workflow an effect is asked for.
type site struct {
	name string
	step Key
	file string // only outside a step
	line int    // likewise
}

// A turn is the nth call at a site within one attempt, or outside a step within
// one run. Doing a turn again is a repeat even under a new key.
type turn struct {
	site
	nth int
}

type effectIndexer struct {
	t     *Timeline
	deeds map[deed]int32
	turns map[turn]int32
	calls map[Key]map[site]int // since the step's attempt began; under the zero Key, since the run did
}

func newEffectIndexer(t *Timeline) *effectIndexer {
	return &effectIndexer{t, map[deed]int32{}, map[turn]int32{}, map[Key]map[site]int{}}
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
	d, t := deed{e.Text, e.Value, e.Repeat}, turn{where, x.calls[where.step][where]}
	x.deeds[d]++
	x.turns[t]++
	return max(x.deeds[d], x.turns[t])
}

func (s State) affecting() string {
	ledger := s.Ledger()
	e := ledger.At(ledger.Len() - 1)
	switch {
	case e.Kind == tracer.EffectLoad:
		return fmt.Sprintf("The database says that the world has already done %s.", e.Name())
	case e.Times == 0:
		return fmt.Sprintf("The world ignores %s: it has seen that key before.", e.Name())
	case e.Times > 1:
		return fmt.Sprintf("The world does %s again: it is now %s.", e.Name(), e.Verdict())
	}
	return fmt.Sprintf("The world does %s.", e.Name())
}
