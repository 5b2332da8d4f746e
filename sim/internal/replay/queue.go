package replay

import (
	"cmp"
	"slices"
	"sort"
	"time"
)

// Compare orders finished steps by when they finished, which decides a race.
// The order of saving is not enough: a wait is saved only when a run notices
// that it has ended.
func Compare(a, b Record) int { return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.Order, b.Order)) }

// Attempts is a queue of steps whose function is to be called, the earliest first.
// It is for a host that has one thread for all of its steps.
type Attempts[Step any] []Scheduled[Step]

// A Scheduled step has an attempt that is due at a time on the engine's clock.
type Scheduled[Step any] struct {
	Step Step
	Due  time.Time
}

// Add puts a step behind all that are due by then.
func (a *Attempts[Step]) Add(step Step, due time.Time) {
	at := sort.Search(len(*a), func(i int) bool { return (*a)[i].Due.After(due) })
	*a = slices.Insert(*a, at, Scheduled[Step]{step, due})
}

// Next removes the first step, and returns it.
func (a *Attempts[Step]) Next() Step {
	first := (*a)[0].Step
	(*a)[0], *a = Scheduled[Step]{}, (*a)[1:]
	return first
}
