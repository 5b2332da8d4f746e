package goja

import (
	"cmp"
	"slices"

	"github.com/dop251/goja"

	"reentry/sim/internal/async"
)

// A run is goja's side of one entry into a workflow, or the whole of a script.
type run struct {
	*async.Run // nil in a script, and at the top level of a workflow's file
	number     int
	awaits     awaits // outside its steps
	yields     yields // only if calls are followed

	runMethod goja.Value // its step.run

	thrown   goja.Value             // the interrupt, under panic
	uncaught map[*goja.Promise]bool // promises that hold it and have no handler

	outstanding map[*goja.Object]*step // by promise, until the step is both heard and handed over
	failures    map[*goja.Object]*step // by the error that the step threw
	contests    []contest
}

func newRun(number int) *run {
	return &run{
		number: number, uncaught: map[*goja.Promise]bool{},
		outstanding: map[*goja.Object]*step{}, failures: map[*goja.Object]*step{},
	}
}

// isInterrupt also finds the interrupt in the AggregateError of Promise.any.
func (r *run) isInterrupt(v goja.Value) bool {
	object, ok := v.(*goja.Object)
	if !ok || r.thrown == nil {
		return false
	}
	if errors, ok := object.Get("errors").(*goja.Object); ok && object.ClassName() == "Error" {
		return slices.ContainsFunc(elements(errors), r.isInterrupt)
	}
	return r.thrown.SameAs(v)
}

// awaits counts the awaits that have not resumed.
type awaits struct {
	suspended map[*awaitSite]int
	latest    int // the line of the last to suspend
}

func (a *awaits) suspend(site *awaitSite) {
	if a.suspended == nil {
		a.suspended = map[*awaitSite]int{}
	}
	a.suspended[site]++
	a.latest = cmp.Or(site.Line, a.latest)
}

func (a *awaits) resume(site *awaitSite) { a.suspended[site]-- }

// lines puts the latest first.
func (a *awaits) lines() []int {
	var lines []int
	for site, count := range a.suspended {
		if count > 0 && site.Line != 0 {
			lines = append(lines, site.Line)
		}
	}
	slices.Sort(lines)
	lines = slices.Compact(lines)
	if i := slices.Index(lines, a.latest); i > 0 {
		lines = slices.Insert(slices.Delete(lines, i, i+1), 0, a.latest)
	}
	return lines
}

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
				r.contests = append(r.contests, contest{asPromise(result), entrants, d.timers.lastID})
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
		if site != nil {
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
			timers = append(timers, async.Timer{ID: t.id, Line: t.line, Repeats: t.repeats})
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
