package timeline

import (
	"fmt"

	"reentry/tracer"
)

// An Effect is one call to an outside service. Its name is Text and its key Value. A mocked
// call that has had no effect, such as a read, is of kind [tracer.Request] and has no key.
type Effect struct {
	Occurrence
	Times int          // how often the world has now done it; 0 if it did nothing
	Mock  tracer.Event // its request, if a mock took it
}

// Name returns the effect's name, with its key if it has one. It is safe.
func (e Effect) Name() string {
	template := either(e.Value == "", `"%[1]s"`, `"%s" with the key "%s"`)
	return fmt.Sprintf(template, Excerpt(e.Text, valueWidth), Excerpt(e.Value, valueWidth))
}

// A callRecord begins with a mock's request or, if there is none, with an effect.
type callRecord struct {
	since
	effect int32 // the index of that event, or never
	times  int
}

// Ledger lists the effects and the mocked calls so far, the oldest first.
func (s State) Ledger() List[Effect] {
	calls := happened(s.t.calls, s.Index)
	return List[Effect]{len(calls), func(i int) Effect {
		e := Effect{Occurrence: s.t.occurrence(calls[i].at)}
		if e.Kind == tracer.Request {
			e.Mock, e.Value = e.Event, ""
		}
		if int(calls[i].effect) <= s.Index {
			e.Occurrence, e.Times = s.t.occurrence(calls[i].effect), calls[i].times
		}
		return e
	}}
}

// effect returns the event's own effect, or else an empty one.
func (s State) effect() Effect {
	if place, isEffect := s.t.callOf[s.Index]; isEffect {
		return s.Ledger().At(place)
	}
	return Effect{}
}

// HasMocks reports whether a mock takes any call in the trace.
func (t *Timeline) HasMocks() bool { return len(t.mocked) > 0 }

// Effects counts those that were done so far, the duplicates among them, and those ignored.
func (s State) Effects() (done, repeated, ignored int) {
	ignored = s.t.ignored.upTo(s.Index)
	return s.Count(tracer.Effect) + s.Count(tracer.EffectLoad) - ignored, s.t.duplicates.upTo(s.Index), ignored
}

// An effectID identifies an effect by its name and key. Each iteration of a loop of
// steps is meant to have its own effect, so the step's repeat is part of it.
type effectID struct {
	name, key string
	repeat    int
}

// A site is the place in a workflow that calls an effect. Making the nth call there
// again, in another attempt or run, is a repeat even with a new key.
type site struct {
	name string
	step Key
	file string // only outside a step
	line int    // likewise
	nth  int
}

func (x *indexer) noteEffect(at int32, e *tracer.Event) {
	name := site{name: e.Text, step: KeyOf(*e)}
	switch {
	case e.Kind == tracer.Enter, e.Kind == tracer.StepRun:
		delete(x.effectCalls, name.step)
	case e.Kind == tracer.Request && e.State != "": // one with no state was only withheld
		if e.State != tracer.StateRead && e.Code != tracer.CodeFailed {
			x.sent[name] = append(x.sent[name], len(x.calls))
		}
		x.calls, x.mocked[name.step] = append(x.calls, callRecord{since: since{at}, effect: never}), true
	case e.Kind == tracer.Effect, e.Kind == tracer.EffectLoad:
		place, sent := len(x.calls), x.sent[name]
		if len(sent) > 0 {
			place, x.sent[name] = sent[len(sent)-1], sent[:len(sent)-1]
		} else {
			x.calls = append(x.calls, callRecord{since: since{at}})
		}
		times := x.timesDone(e, len(sent) > 0 || e.Code != "")
		x.callOf[int(at)], x.calls[place].effect, x.calls[place].times = place, at, times
		if times == 0 {
			x.ignored = append(x.ignored, at)
		} else if times > 1 && e.Code == "" {
			x.duplicates = append(x.duplicates, at)
		}
	}
}

// timesDone returns how often the world has done an effect, this call included. Different
// calls share a general name, such as prisma.user.create, so that alone makes no repeat.
func (x *indexer) timesDone(e *tracer.Event, hasGeneralName bool) int {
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
	id := effectID{e.Text, e.Value, e.Repeat}
	where.nth = x.effectCalls[where.step][where]
	x.effectsDone[id]++
	x.effectsDone[where]++
	return max(either(hasGeneralName, 0, x.effectsDone[id]), x.effectsDone[where])
}
