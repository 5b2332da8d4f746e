package goja

import (
	"slices"

	"github.com/dop251/goja"

	"reentry/sim/internal/async"
)

// A contest is an [async.Contest] that may not have settled yet.
type contest struct {
	result    *goja.Promise
	entrants  *goja.Object
	lastTimer int
}

// watchPromises wraps the built-ins that show who waits for a step.
func (d *driver) watchPromises() {
	promise := d.vm.Get("Promise").ToObject(d.vm)
	d.observeMethod(promise.Get("prototype").ToObject(d.vm), "then", func(call goja.FunctionCall, _ goja.Value) {
		d.listened(call.This, nil)
	})
	for _, name := range []string{"race", "any", "all"} {
		d.observeMethod(promise, name, func(call goja.FunctionCall, result goja.Value) {
			if r := d.scope.run; d.scope.step == nil && r.Run != nil && !r.Over() && asPromise(result) != nil {
				entrants, _ := call.Argument(0).(*goja.Object)
				r.contests = append(r.contests, contest{asPromise(result), entrants, int(d.timers.lastID)})
			}
		})
	}
}

// observeMethod calls observe after each call of a built-in.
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

// listened notes an await on a promise or, with a nil site, a call of its then.
func (h *host) listened(promise goja.Value, site *awaitSite) {
	object, _ := promise.(*goja.Object)
	if s := h.scope.run.outstanding[object]; s != nil && !s.heard {
		s.heard, s.awaitedAt = true, site
		if site != nil && h.inspector.active() {
			s.waiter = h.inspector.awaiting
		}
	}
}

func (d *driver) Observe() async.Observation {
	r := d.scope.run
	o := async.Observation{Timers: d.timersOf(r), Suspended: d.suspended(), Uncaught: len(r.uncaught) > 0}
	for _, s := range r.outstanding {
		if s.promise == nil {
			o.Unyielded = append(o.Unyielded, &s.Step)
		} else if !s.heard {
			o.Unheard = append(o.Unheard, &s.Step)
		}
	}
	for _, c := range r.contests {
		if c.result.State() == goja.PromiseStatePending || c.entrants == nil {
			continue
		}
		settled := async.Contest{LastTimer: c.lastTimer, HasBranch: c.entrants.ClassName() != "Array"} // an iterator cannot be read again
		for _, entrant := range elements(c.entrants) {
			object, _ := entrant.(*goja.Object)
			if s := r.outstanding[object]; s != nil {
				settled.Steps = append(settled.Steps, &s.Step)
			} else if p := asPromise(entrant); p != nil && p.State() == goja.PromiseStatePending {
				settled.HasBranch = true
			}
		}
		o.Contests = append(o.Contests, settled)
	}
	return o
}

// timersOf returns the timers that r has set outside its steps, the oldest first.
func (h *host) timersOf(r *run) (timers []async.Timer) {
	for _, t := range h.timers.live {
		if t.scope == (scope{run: r}) && !t.unref {
			timers = append(timers, async.Timer{ID: int(t.id), Line: t.line, Repeats: t.repeats})
		}
	}
	slices.SortFunc(timers, func(a, b async.Timer) int { return a.ID - b.ID })
	return timers
}

// suspended returns the awaits of the current run that have not resumed.
func (h *host) suspended() (awaits []async.Await) {
	for _, site := range h.prog.awaits {
		if h.scope.run.awaits.suspended[site] > 0 {
			awaits = append(awaits, site.Await)
		}
	}
	return awaits
}
