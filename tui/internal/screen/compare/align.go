package compare

import (
	"hash/maphash"

	"reentry/tracer"
)

// A row is one step of two traces going together.
type row struct {
	at    [2]int32 // the newest event of each side, or -1
	moved [2]bool  // which sides have a new event in this row
	parts bool     // the sides do not do the same here
}

// lookahead is how many events may lie between two that match. It keeps the
// alignment linear in the length of the traces.
const lookahead = 48

// align pairs the events of two traces. Where they differ it finds the nearest
// pair that matches again, and sets what lies before that side by side.
func align(a, b *tracer.Trace) []row {
	across := gap{languages: a.Header.Language != b.Header.Language, runtimes: a.Header.Runtime != b.Header.Runtime}
	seed := maphash.MakeSeed()
	return alignMarks([2][]mark{marksOf(a, across, seed), marksOf(b, across, seed)})
}

// Partners returns, for each event of a, the event that b has got to by then.
// The two end together.
func Partners(a, b *tracer.Trace) []int {
	var partners []int
	for _, r := range align(a, b) {
		if r.moved[0] {
			partners = append(partners, int(r.at[1]))
		}
	}
	if len(partners) > 0 {
		partners[len(partners)-1] = b.Len() - 1
	}
	return partners
}

func alignMarks(marks [2][]mark) []row {
	rows := make([]row, 0, max(len(marks[0]), len(marks[1])))
	at := [2]int32{-1, -1}
	add := func(left, right, same bool) {
		r := row{moved: [2]bool{left, right}}
		for side, moved := range r.moved {
			if moved {
				at[side]++
				r.parts = r.parts || !same && marks[side][at[side]] != aside
			}
		}
		r.at = at
		rows = append(rows, r)
	}
	for {
		left, right := marks[0][at[0]+1:], marks[1][at[1]+1:]
		if len(left)+len(right) == 0 {
			return rows
		}
		skipLeft, skipRight := rejoin(left, right)
		if skipLeft+skipRight == 0 {
			add(true, true, true)
		}
		for i := range max(skipLeft, skipRight) {
			add(i < skipLeft, i < skipRight, false)
		}
	}
}

// rejoin returns how many events to pass on each side before they match.
func rejoin(left, right []mark) (skipLeft, skipRight int) {
	switch {
	case len(left) == 0 || len(right) == 0:
		return len(left), len(right)
	case left[0] == aside && right[0] == aside:
		return 1, 1
	case left[0] == aside:
		return 1, 0
	case right[0] == aside:
		return 0, 1
	}
	for distance := range lookahead {
		for i := max(distance-len(right)+1, 0); i <= min(distance, len(left)-1); i++ {
			if left[i] == right[distance-i] && left[i] != aside {
				return i, distance - i
			}
		}
	}
	return 1, 1
}

// A gap is what two traces differ in, whatever their programs do.
type gap struct{ languages, runtimes bool }

// A mark is equal for two events that do the same.
type mark uint64

// aside marks an event that only one of two runtimes can have, or that only
// looks closer at what other events tell, so that its lack is no difference.
const aside mark = 0

func marksOf(t *tracer.Trace, across gap, seed maphash.Seed) []mark {
	marks := make([]mark, t.Len())
	for i, e := range t.All() {
		// Lines, goroutines, processes and times differ between any two runs.
		deed := tracer.Event{Kind: e.Kind, Run: e.Run, Step: e.Step, Repeat: e.Repeat, Code: e.Code}
		switch e.Kind {
		case tracer.Line, tracer.Defer, tracer.Recover, tracer.Held, tracer.HeapSkipped, tracer.Note:
			continue
		case tracer.TaskQueued, tracer.TaskRun, tracer.TaskDrop, tracer.Parked, tracer.Exited:
			if across.languages || across.runtimes {
				continue
			}
		case tracer.GC:
			if across.runtimes { // each collector has its own times, and needs its own number of rounds
				continue
			}
		case tracer.MemoSave, tracer.MemoHit:
			if e.State != tracer.StateUnordered { // which only JavaScript notes
				deed.Value, deed.State = e.Value, e.State
			}
		case tracer.Effect, tracer.EffectLoad:
			deed.Text, deed.Value, deed.State = e.Text, e.Value, e.State
		case tracer.Return, tracer.Woke:
			deed.State = e.State
		case tracer.Print:
			if !across.languages { // each language writes the same value in its own way
				deed.Text = e.Text
			}
		case tracer.Finalized: // the order of finalizers is not promised
			deed = tracer.Event{Kind: e.Kind}
		}
		marks[i] = mark(maphash.Comparable(seed, deed) | 1)
	}
	return marks
}
