package timeline

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"reentry/tracer"
	"reentry/tui/internal/view/text"
)

// A Key identifies a step in the memo.
type Key struct {
	ID     string
	Repeat int // how often the ID was used earlier in the run
}

// KeyOf returns the key of the step that an event is about.
func KeyOf(e tracer.Event) Key { return Key{e.Step, e.Repeat} }

// String returns a safe name, in which the second use of an ID is "ID#2".
func (k Key) String() string {
	name := Excerpt(k.ID, 80)
	if k.Repeat > 0 {
		return name + "#" + strconv.Itoa(k.Repeat+1)
	}
	return name
}

// Excerpt returns the start of s as safe text of at most width cells. Its cost does
// not depend on the length of s.
func Excerpt(s string, width int) string {
	if most := 8 * (max(width, 0) + 1); len(s) > most {
		s = strings.ToValidUTF8(s[:most], "") + "…"
	}
	return text.Truncate(text.Safe(s), width)
}

// A key is what the index knows about one step.
type key struct {
	Key
	timedOut bool // it is a wait, and no event came
	hits     eventList
	others   eventList // every other event about it
	saved    int32     // when it entered the memo, or never
	batch    int32     // the first of the keys that were found together with it, or never
	ran      bool      // its function was called
	paired   bool      // another key has the same batch
}

// A call is one look-up in the memo, and the promise that it made.
type call struct {
	since
	finalized, key int32
}

// A miss is a call that the memo could not answer, with what happened to it next.
type miss struct {
	call     int32
	skipped  int32 // when the run continued without it, or never
	progress eventList
	attempts eventList
}

type callRef struct{ run, key int32 }

// A caller is where a step was asked for. JavaScript's goroutine is 0.
type caller struct {
	goroutine, line int
}

func (x *indexer) noteStep(at int32, e *tracer.Event) {
	if e.Kind == tracer.Enter || e.Kind == tracer.MemoSave {
		x.opening = never
	}
	asks := e.Kind == tracer.MemoHit || e.Kind == tracer.MemoMiss
	if e.Step == "" && !asks {
		return
	}
	id, known := x.keyIDs[KeyOf(*e)]
	if !known {
		id = int32(len(x.keys))
		x.keyIDs[KeyOf(*e)], x.keys = id, append(x.keys, key{Key: KeyOf(*e), saved: never, batch: never})
	}
	k := &x.keys[id]
	if e.Kind == tracer.MemoHit {
		k.hits = append(k.hits, at)
	} else {
		k.others = append(k.others, at)
	}
	if e.Kind == tracer.StepRun && !k.ran {
		k.ran, x.executed = true, append(x.executed, at)
	}
	if (e.Kind == tracer.MemoSave || e.Kind == tracer.MemoLoad) && k.saved == never {
		k.saved, x.saves = at, append(x.saves, at)
	}
	k.timedOut = k.timedOut || e.Kind == tracer.Woke && e.State == tracer.StateTimeout || e.Kind == tracer.MemoHit && e.Code == tracer.CodeTimeout
	if k.timedOut && k.saved != never && x.JavaScript() {
		x.showTimeoutAsNull(k.saved)
	}
	if r := x.runOf(e); r != nil {
		x.noteInRun(at, e, r, callRef{int32(e.Run), id})
	}
}

// showTimeoutAsNull shows what a JavaScript function gets from a wait that timed out:
// null, though the memo keeps a failure, as it does for Go.
func (x *indexer) showTimeoutAsNull(at int32) {
	saved := x.trace.At(int(at))
	saved.State, saved.Text, saved.Value, saved.Code = "", "", "null", tracer.CodeTimeout
	x.shownAs[at] = saved
}

func (x *indexer) noteInRun(at int32, e *tracer.Event, r *run, ref callRef) {
	switch kind := e.Kind; kind {
	case tracer.MemoHit, tracer.MemoMiss:
		place := int32(len(r.calls))
		r.calls = append(r.calls, call{since: since{at}, finalized: never, key: ref.key})
		if place != ref.key {
			x.moved[ref] = place
		}
		if kind == tracer.MemoMiss {
			x.misses[ref] = &miss{call: place, skipped: never, progress: eventList{at}}
			r.misses = append(r.misses, x.misses[ref])
			x.batch(ref.key, caller{e.Goroutine, e.Line})
		}
	case tracer.StepRun, tracer.StepFail, tracer.MemoSave, tracer.Wait:
		if m := x.misses[ref]; m != nil {
			m.progress = append(m.progress, at)
			if kind == tracer.StepRun {
				m.attempts = append(m.attempts, at)
			}
		}
	case tracer.Finalized:
		place, moved := x.moved[ref]
		if !moved {
			place = ref.key
		}
		if int(place) < len(r.calls) && r.calls[place].key == ref.key {
			r.calls[place].finalized = at
			r.finalized = append(r.finalized, at)
		}
	}
}

// batch groups the steps that a run asked for before any of them had an answer.
// They were in parallel, unless one goroutine asked for one after another: a
// select asks for all its cases from one line.
func (x *indexer) batch(id int32, by caller) {
	k := &x.keys[id]
	if k.batch != never {
		return
	}
	if x.opening == never || by.goroutine != 0 && by.goroutine == x.asker.goroutine && by.line != x.asker.line {
		x.opening = id
	} else {
		k.paired, x.keys[x.opening].paired = true, true
	}
	k.batch, x.asker = x.opening, by
}

// groupStages sorts the calls of a run into stages, if it has parallel steps.
func (x *indexer) groupStages(r *run) {
	if !slices.ContainsFunc(r.calls, func(c call) bool { return x.keys[c.key].paired }) {
		return
	}
	stageOf := map[int32]int{}
	for place, c := range r.calls {
		k := &x.keys[c.key]
		n, begun := stageOf[k.batch]
		if !begun || !k.paired {
			n = len(r.stages)
			stageOf[k.batch] = n
			r.stages = append(r.stages, stage{first: int32(place), since: c.since})
		}
		r.stages[n].calls = append(r.stages[n].calls, int32(place))
	}
	for _, s := range r.stages { // so that a branch keeps its row from run to run
		slices.SortFunc(s.calls, func(a, b int32) int { return cmp.Compare(r.calls[a].key, r.calls[b].key) })
		r.branches = max(r.branches, len(s.calls))
	}
	// A run skips a parallel call that never gets an answer at its next stage, or else when it returns.
	ending := latest(r.statuses, never).Cause
	for _, m := range r.misses {
		c := r.calls[m.call]
		if k := &x.keys[c.key]; !k.paired || k.saved != never {
			continue
		}
		if next := len(happened(r.stages, int(c.at))); next < len(r.stages) {
			m.skipped = r.stages[next].at
		} else if ending.Kind == tracer.Return {
			m.skipped = int32(ending.Index)
		}
	}
}

// skipped reports whether the event is about a call that its run continues without.
func (s State) skipped() bool {
	key, known := s.t.keyIDs[KeyOf(s.Event)]
	m := s.t.misses[callRef{int32(s.Event.Run), key}]
	return known && m != nil && m.skipped != never
}

// An Entry is a saved step.
type Entry struct {
	Key    Key
	Saved  Occurrence // a memo_save or a memo_load
	Hits   int
	Mocked bool // the step called a mock
}

// Memo lists the saved steps, the oldest first.
func (s State) Memo() List[Entry] {
	t, now := s.t, s.Index
	return List[Entry]{t.saves.upTo(now), func(i int) Entry {
		saved := t.occurrence(t.saves[i])
		return Entry{KeyOf(saved.Event), saved, t.keys[t.keyIDs[KeyOf(saved.Event)]].hits.upTo(now), t.mocked[KeyOf(saved.Event)]}
	}}
}

// InMemo returns the place of a step in [State.Memo].
func (s State) InMemo(k Key) (int, bool) {
	id, known := s.t.keyIDs[k]
	if !known || int(s.t.keys[id].saved) > s.Index {
		return 0, false
	}
	return slices.BinarySearch(s.t.saves, s.t.keys[id].saved)
}

// Keys lists every step of the trace, in the order that they first appear.
func (t *Timeline) Keys() List[Key] {
	return List[Key]{len(t.keys), func(i int) Key { return t.keys[i].Key }}
}
