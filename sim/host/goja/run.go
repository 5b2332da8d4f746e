package goja

import (
	"cmp"
	"slices"
	"time"

	"github.com/dop251/goja"

	"reentry/sim/internal/replay"
)

// A run is one entry into a workflow, or the whole of a script.
type run struct {
	number int
	replay *replay.Run // nil in a script, and at the top level of a workflow's file
	awaits awaits      // outside its steps
	yields yields      // if it is followed

	runMethod  goja.Value // its step.run
	askedAhead *step      // by the shortcut, for the call of step.run that follows

	ready  []*step // finished, and not yet handed over; the first to finish is first
	missed []*step // new, and not yet begun
	waits  []*step // sleeps and waits that have not ended

	executing bool // its new steps are under way
	unordered bool // real timers decide the order of its steps from here on
	over      bool // it is given no more steps

	interrupted *step                  // the step that stopped it
	thrown      goja.Value             // the interrupt, under panic
	uncaught    map[*goja.Promise]bool // promises that hold it and have no handler

	result goja.Value // what the workflow returned or threw; nil until then
	threw  bool

	// For the warnings.
	outstanding map[*goja.Object]*step // by its promise, until it is both heard and handed over
	failures    map[*goja.Object]*step // by the error that it was answered with
	contests    []contest
	timeLost    time.Duration
	judged      bool // it has been looked at for unawaited steps
}

func newRun(number int) *run {
	return &run{
		number: number, uncaught: map[*goja.Promise]bool{},
		outstanding: map[*goja.Object]*step{}, failures: map[*goja.Object]*step{},
	}
}

// close lets go of every step's promise, so that the run keeps none from the collector.
func (r *run) close() {
	r.replay.Close()
	for _, s := range r.outstanding {
		s.promise = nil
	}
	clear(r.outstanding)
	clear(r.failures)
	clear(r.uncaught)
	r.over, r.ready, r.missed, r.waits, r.contests = true, nil, nil, nil, nil
}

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
