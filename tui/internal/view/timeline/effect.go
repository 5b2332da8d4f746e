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

// IsDuplicate reports whether it has been done before, and doing it again does harm.
func (e Effect) IsDuplicate() bool { return e.Times > 1 && e.Code == "" }

// Name returns the effect's name, with its key if it has one. It is safe.
func (e Effect) Name() string {
	template := either(e.Value == "", `"%[1]s"`, `"%s" with the key "%s"`)
	return fmt.Sprintf(template, Excerpt(e.Text, valueWidth), Excerpt(e.Value, valueWidth))
}

// Verdict says in a few words how the world handled the call.
func (e Effect) Verdict() string {
	switch few := []string{"ignored", "done", "done twice"}; {
	case e.Code == tracer.CodeFailed:
		return "made to fail"
	case e.State == tracer.StateRead:
		return either(e.Code == tracer.CodeChanged, "changed", "read")
	case e.Mock.Code == tracer.CodeUndoes:
		return "undoes a step"
	case e.State == tracer.StateWrite: // it matched no row, or its transaction is not committed
		return "sent"
	case e.State == tracer.StateModel, e.Code == tracer.CodeModel && e.Times > 0:
		return either(e.Times > 1, "asked again", "asked")
	case e.Code == tracer.CodeRepeatable && e.Times > 1:
		return "set again"
	case e.Times < len(few):
		return few[e.Times]
	}
	return fmt.Sprintf("done %s times", Number(e.Times))
}

// An effectRecord is an effect, with the totals of those up to it.
type effectRecord struct {
	since
	times, repeated, ignored int
	call                     int // its place in the ledger
}

// A callRecord begins with a mock's request or, if there is none, with an effect.
type callRecord struct {
	since
	effect int // its place among the effects, or never
}

// Ledger lists the effects and the mocked calls so far, the oldest first.
func (s State) Ledger() List[Effect] {
	calls, effects := happened(s.t.calls, s.Index), happened(s.t.effects, s.Index)
	return List[Effect]{len(calls), func(i int) Effect {
		e := Effect{Occurrence: s.t.occurrence(calls[i].at)}
		if e.Kind == tracer.Request {
			e.Mock, e.Value = e.Event, ""
		}
		if n := calls[i].effect; n < len(effects) {
			e.Occurrence, e.Times = s.t.occurrence(effects[n].at), effects[n].times
		}
		return e
	}}
}

// Effects counts those that were done so far, the duplicates among them, and those ignored.
func (s State) Effects() (done, repeated, ignored int) {
	totals := latest(s.t.effects, s.Index)
	return len(happened(s.t.effects, s.Index)) - totals.ignored, totals.repeated, totals.ignored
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
	name := site{name: e.Text, step: KeyOf(*e)}
	switch {
	case e.Kind == tracer.Enter, e.Kind == tracer.StepRun:
		delete(x.effectCalls, name.step)
	case e.Kind == tracer.Request && e.State != "": // one with no state was only withheld
		if e.State != tracer.StateRead && e.Code != tracer.CodeFailed {
			x.sent[name] = append(x.sent[name], len(x.calls))
		}
		x.calls, x.mocked[name.step] = append(x.calls, callRecord{since{at}, never}), true
	case e.Kind == tracer.Effect, e.Kind == tracer.EffectLoad:
		next, sent := latest(x.effects, never), x.sent[name]
		if len(sent) > 0 {
			next.call, x.sent[name] = sent[len(sent)-1], sent[:len(sent)-1]
		} else {
			next.call, x.calls = len(x.calls), append(x.calls, callRecord{since: since{at}})
		}
		if next.at, next.times = at, x.timesDone(e, len(sent) > 0 || e.Code != ""); next.times == 0 {
			next.ignored++
		} else if next.times > 1 && e.Code == "" {
			next.repeated++
		}
		x.calls[next.call].effect, x.effects = len(x.effects), append(x.effects, next)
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
	id, call := effectID{e.Text, e.Value, e.Repeat}, nthCall{where, x.effectCalls[where.step][where]}
	x.effectsDone[id]++
	x.effectsDone[call]++
	return max(either(hasGeneralName, 0, x.effectsDone[id]), x.effectsDone[call])
}
