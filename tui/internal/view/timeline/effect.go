package timeline

import (
	"fmt"

	"reentry/tracer"
)

// An Effect is one call to an outside service. Its name is Text and its key Value.
// A mocked read, and a mocked call that failed, are of kind [tracer.Request], and have no key.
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
	case e.Kind == tracer.Request:
		return either(e.Code == tracer.CodeChanged, "changed", "read")
	case e.Mock.Code == tracer.CodeUndoes:
		return "undoes a step"
	case e.Code == tracer.CodeModel && e.Times > 0:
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
	times, done, repeated, ignored int
	request                        int32 // the event of the mock that took it, or never
}

// Ledger lists the effects and the mocked calls so far, the oldest first.
func (s State) Ledger() List[Effect] {
	effects := happened(s.t.effects, s.Index)
	return List[Effect]{len(effects), func(i int) Effect {
		e := Effect{Occurrence: s.t.occurrence(effects[i].at), Times: effects[i].times}
		if effects[i].request != never {
			e.Mock = s.t.trace.At(int(effects[i].request))
		}
		if e.Kind == tracer.Request {
			e.Value = ""
		}
		return e
	}}
}

// Effects counts those that were done so far, the duplicates among them, and those ignored.
func (s State) Effects() (done, repeated, ignored int) {
	totals := latest(s.t.effects, s.Index)
	return totals.done, totals.repeated, totals.ignored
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
	if e.Kind == tracer.Enter || e.Kind == tracer.StepRun {
		delete(x.effectCalls, KeyOf(*e))
	}
	isMock := e.Kind == tracer.Request && e.State != "" // one with no state was only withheld
	if !isMock && e.Kind != tracer.Effect && e.Kind != tracer.EffectLoad {
		return
	}
	next := latest(x.effects, never)
	if isMock {
		if x.mocked[KeyOf(*e)] = true; len(x.effects) > 0 && next.request == at {
			return
		}
		next.at, next.request, next.times = at, at, 0
		x.effects = append(x.effects, next)
		return
	}
	if next.at, next.request = at, never; int(at)+1 < x.Len() && isMockOfEffect(x.trace.At(int(at)+1), e) {
		next.request = at + 1
	}
	if next.times = x.timesDone(e, next.request != never || e.Code != ""); next.times == 0 {
		next.ignored++
	} else if next.done++; next.times > 1 && e.Code == "" {
		next.repeated++
	}
	x.effects = append(x.effects, next)
}

func isMockOfEffect(request tracer.Event, effect *tracer.Event) bool {
	return request.Kind == tracer.Request && request.State != "" && request.State != tracer.StateRead &&
		request.Code != tracer.CodeFailed && KeyOf(request) == KeyOf(*effect)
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
