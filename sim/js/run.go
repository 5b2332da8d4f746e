package js

import (
	"cmp"
	"slices"

	"github.com/dop251/goja"
)

// A run is one entry into a workflow, or the whole of a script. Once it is
// over it refers to no step's promise, and so keeps none from the collector.
type run struct {
	number    int
	asked     map[string]int // how often each ID has come up
	missed    []*step        // new steps that have not been started
	executing []*step
	over      bool // it is given no more steps

	awaits awaits // outside its steps

	interrupted *step                  // the step that stopped it
	thrown      goja.Value             // the interrupt, under panic
	uncaught    map[*goja.Promise]bool // promises that hold it and have no handler

	result goja.Value // what the workflow returned or threw; nil until then
	threw  bool
}

func newRun(number int) *run {
	return &run{number: number, asked: map[string]int{}, uncaught: map[*goja.Promise]bool{}}
}

func (r *run) isInterrupt(v goja.Value) bool { return r.thrown != nil && r.thrown.SameAs(v) }

// settled reports whether the driver has something to act on.
func (r *run) settled() bool { return r.result != nil || len(r.missed) > 0 }

// awaits are those that have not resumed.
type awaits struct {
	suspended map[*awaitSite]int
	latest    int // the line of the last to suspend
}

func (a *awaits) suspend(site *awaitSite) {
	if a.suspended == nil {
		a.suspended = map[*awaitSite]int{}
	}
	a.suspended[site]++
	a.latest = cmp.Or(site.line, a.latest)
}

func (a *awaits) resume(site *awaitSite) { a.suspended[site]-- }

// lines puts the latest first.
func (a *awaits) lines() []int {
	var lines []int
	for site, count := range a.suspended {
		if count > 0 && site.line != 0 {
			lines = append(lines, site.line)
		}
	}
	slices.Sort(lines)
	lines = slices.Compact(lines)
	if i := slices.Index(lines, a.latest); i > 0 {
		lines = slices.Insert(slices.Delete(lines, i, i+1), 0, a.latest)
	}
	return lines
}
