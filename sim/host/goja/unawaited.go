package goja

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/dop251/goja"

	"reentry/sim/internal/replay"
	"reentry/tracer"
)

// A contest is a call of Promise.race, any or all. Each can settle before all
// of its entrants have, and nobody is then meant to wait for the rest.
type contest struct {
	result    *goja.Promise
	entrants  *goja.Object
	lastTimer int64 // the entrants' timers are this one and earlier ones
}

// watchPromises wraps the built-ins that show who waits for a step.
func (d *driver) watchPromises() {
	promise := d.vm.Get("Promise").ToObject(d.vm)
	d.observeMethod(promise.Get("prototype").ToObject(d.vm), "then", func(call goja.FunctionCall, _ goja.Value) {
		d.listened(call.This, nil)
	})
	for _, name := range []string{"race", "any", "all"} {
		d.observeMethod(promise, name, func(call goja.FunctionCall, result goja.Value) {
			if r := d.scope.run; d.scope.step == nil && !r.over && asPromise(result) != nil {
				entrants, _ := call.Argument(0).(*goja.Object)
				r.contests = append(r.contests, contest{asPromise(result), entrants, d.timers.lastID})
			}
		})
	}
}

// observeMethod has observe called after each call of a built-in.
func (h *host) observeMethod(object *goja.Object, name string, observe func(call goja.FunctionCall, result goja.Value)) {
	builtIn := object.Get(name).ToObject(h.vm)
	method := h.callable(builtIn)
	h.define(object, name, func(call goja.FunctionCall) goja.Value {
		call.Arguments = argumentsFrom(call, 0)
		result, err := method(call.This, call.Arguments...)
		check(err)
		observe(call, result)
		return result
	})
	wrapper := object.Get(name).ToObject(h.vm)
	check(wrapper.DefineDataProperty("length", builtIn.Get("length"), goja.FLAG_FALSE, goja.FLAG_TRUE, goja.FLAG_FALSE))
}

func (d *driver) listened(promise goja.Value, site *awaitSite) {
	object, _ := promise.(*goja.Object)
	if s := d.scope.run.outstanding[object]; s != nil && !s.heard {
		s.heard, s.awaitedAt = true, site
		if site != nil && d.inspector.active() {
			s.waiter = d.inspector.awaiting
		}
	}
}

// losers returns the steps that a contest went on without. If it also left a
// promise of another kind, whose steps cannot be told from others, lostBranch is
// the last such contest.
func (r *run) losers() (steps map[*step]bool, lostBranch *contest) {
	steps = map[*step]bool{}
	for _, c := range r.contests {
		if c.result.State() == goja.PromiseStatePending || c.entrants == nil {
			continue
		}
		if c.entrants.ClassName() != "Array" { // an iterator cannot be read again
			lostBranch = &c
		}
		for _, entrant := range elements(c.entrants) {
			object, _ := entrant.(*goja.Object)
			if s := r.outstanding[object]; s != nil {
				steps[s] = true
			} else if p := asPromise(entrant); p != nil && p.State() == goja.PromiseStatePending {
				lostBranch = &c
			}
		}
	}
	return steps, lostBranch
}

// warnOfUnawaited judges a run as it returns. In doubt it says nothing.
func (d *driver) warnOfUnawaited(r *run) {
	if r.threw || r.over || r.thrown != nil {
		return
	}
	losers, lostBranch := r.losers()
	mayHaveLost := lostBranch != nil || d.prog.RacesByHand
	steps := slices.SortedFunc(maps.Values(r.outstanding), func(a, b *step) int {
		return cmp.Or(a.Line-b.Line, cmp.Compare(a.Key.ID, b.Key.ID), a.Key.Repeat-b.Key.Repeat)
	})
	for _, s := range steps {
		switch {
		case s.promise == nil:
			d.engine.WarnUnawaited(&s.Call, replay.NeverYielded)
		case !s.heard:
			d.engine.WarnUnawaited(&s.Call, replay.AwaitIt)
		case s.promise.State() == goja.PromiseStatePending && !losers[s] && !mayHaveLost:
			d.engine.WarnUnawaited(&s.Call, replay.AwaitTheCaller)
		}
	}
	if line := d.stepBehindTimer(r); line != 0 && !mayHaveLost {
		d.engine.Warn(&replay.Call{Run: r.number, Line: line}, tracer.CodeUnawaitedStep, fmt.Sprintf(
			"The workflow ended while a timer stood before the step on line %d, so that step is never run. %s", line, replay.AwaitTheCaller))
	}
}

// stepBehindTimer returns the line of a step that one of r's timers would have led to, or 0.
func (d *driver) stepBehindTimer(r *run) int {
	timers := d.timersOf(r)
	for _, t := range timers {
		if line := d.prog.StepInTimer[t.line]; line != 0 {
			return line
		}
	}
	for _, site := range d.prog.awaits {
		if len(timers) > 0 && r.awaits.suspended[site] > 0 && site.nextStep != 0 {
			return site.nextStep
		}
	}
	return 0
}

func (d *driver) unhandled(reason goja.Value) {
	object, _ := reason.(*goja.Object)
	if s := d.scope.run.failures[object]; s != nil {
		d.engine.WarnUnawaited(&s.Call, "It failed with nobody listening. "+replay.AwaitTheCaller)
	}
}
