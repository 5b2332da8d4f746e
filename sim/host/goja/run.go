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
	yields     yields // only with an inspector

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
