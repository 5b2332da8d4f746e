// Package align pairs up the events of two traces, to show them side by side.
package align

import (
	"hash/maphash"

	"reentry/tracer"
)

// A Row is one position in two aligned traces.
type Row struct {
	At      [2]int32 // the newest event of each side, or -1
	Moved   [2]bool  // which sides have a new event in this row
	Differs bool     // the sides do not do the same here
}

// lookahead is how many events may lie between two that match. It keeps the
// alignment linear in the length of the traces.
const lookahead = 48

// Traces pairs the events of two traces. Where they differ it finds the nearest
// pair that matches again, and sets what lies before that side by side.
func Traces(a, b *tracer.Trace) []Row {
	seed := maphash.MakeSeed()
	return Marks([2][]Mark{marksOf(a, b.Header, seed), marksOf(b, a.Header, seed)})
}

// Partners returns, for each event of a, the event that b has got to by then.
// The two end together.
func Partners(a, b *tracer.Trace) []int {
	var partners []int
	for _, r := range Traces(a, b) {
		if r.Moved[0] {
			partners = append(partners, int(r.At[1]))
		}
	}
	if len(partners) > 0 {
		partners[len(partners)-1] = b.Len() - 1
	}
	return partners
}

// Marks is [Traces] for events that the caller has marked.
func Marks(marks [2][]Mark) []Row {
	rows := make([]Row, 0, max(len(marks[0]), len(marks[1])))
	at := [2]int32{-1, -1}
	for left, right := marks[0], marks[1]; len(left)+len(right) > 0; left, right = marks[0][at[0]+1:], marks[1][at[1]+1:] {
		skipLeft, skipRight := rejoin(left, right)
		same := skipLeft+skipRight == 0
		for i := range max(skipLeft, skipRight, 1) {
			r := Row{Moved: [2]bool{same || i < skipLeft, same || i < skipRight}}
			for side, moved := range r.Moved {
				if moved {
					at[side]++
					r.Differs = r.Differs || !same && marks[side][at[side]] != Ignored
				}
			}
			r.At = at
			rows = append(rows, r)
		}
	}
	return rows
}

// rejoin returns how many events to pass on each side before they match.
func rejoin(left, right []Mark) (skipLeft, skipRight int) {
	switch {
	case len(left) == 0 || len(right) == 0:
		return len(left), len(right)
	case left[0] == Ignored && right[0] == Ignored:
		return 1, 1
	case left[0] == Ignored:
		return 1, 0
	case right[0] == Ignored:
		return 0, 1
	}
	for distance := range lookahead {
		for i := max(distance-len(right)+1, 0); i <= min(distance, len(left)-1); i++ {
			if left[i] == right[distance-i] && left[i] != Ignored {
				return i, distance - i
			}
		}
	}
	return 1, 1
}

// A Mark is equal for two events that do the same.
type Mark uint64

// Ignored marks an event that only one of two runtimes can have, or that only
// adds detail to other events. Its absence from the other trace is not a difference.
const Ignored Mark = 0

func marksOf(t *tracer.Trace, other tracer.Header, seed maphash.Seed) []Mark {
	twoLanguages, twoRuntimes := t.Header.Language != other.Language, t.Header.Runtime != other.Runtime
	marks := make([]Mark, t.Len())
	for i, e := range t.All() {
		// Lines, goroutines, processes and times differ between any two runs.
		essence := tracer.Event{Kind: e.Kind, Run: e.Run, Step: e.Step, Repeat: e.Repeat, Code: e.Code}
		switch e.Kind {
		case tracer.Line, tracer.Defer, tracer.Recover, tracer.Held, tracer.HeapSkipped, tracer.Note:
			continue
		case tracer.TaskQueued, tracer.TaskRun, tracer.TaskDrop, tracer.Parked, tracer.Exited:
			if twoLanguages || twoRuntimes {
				continue
			}
		case tracer.GC:
			if twoRuntimes { // each collector has its own times, and needs its own number of rounds
				continue
			}
		case tracer.MemoSave, tracer.MemoHit:
			if e.State != tracer.StateUnordered { // which only JavaScript notes
				essence.Value, essence.State = e.Value, e.State
			}
		case tracer.Effect, tracer.EffectLoad:
			essence.Text, essence.Value, essence.State = e.Text, e.Value, e.State
		case tracer.Return, tracer.Woke:
			essence.State = e.State
		case tracer.Print:
			if !twoLanguages { // each language writes the same value in its own way
				essence.Text = e.Text
			}
		case tracer.Finalized: // the order of finalizers is not promised
			essence = tracer.Event{Kind: e.Kind}
		}
		marks[i] = Mark(maphash.Comparable(seed, essence) | 1)
	}
	return marks
}
