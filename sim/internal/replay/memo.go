package replay

import (
	"cmp"
	"slices"
	"sort"

	"reentry/sim/memo"
)

// The public data types, so that a host needs only this package.
type (
	Key          = memo.Key
	Record       = memo.Record
	Memo         = memo.Memo
	Signal       = memo.Signal
	World        = memo.World
	Entry        = memo.Entry
	WaitingError = memo.WaitingError
)

// Within separates the ID of a step that invoked a function from the IDs of that
// function's own steps, as in "call::charge".
const Within = "::"

// Compare orders finished steps by when they finished, which decides a race.
// The order of saving is not enough: a wait is saved only when a run notices
// that it has ended.
func Compare(a, b Record) int { return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.Order, b.Order)) }

// Enqueue inserts a finished step into a queue that is sorted by [Compare].
// In a tie, the step that was enqueued first stays first.
func Enqueue[S interface{ record() Record }](ready []S, s S) []S {
	at := sort.Search(len(ready), func(i int) bool { return Compare(ready[i].record(), s.record()) > 0 })
	return slices.Insert(ready, at, s)
}

func (c *Call) record() Record { return c.Record }
