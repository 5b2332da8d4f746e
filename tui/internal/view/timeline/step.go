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
	entry    int32     // its place in the memo, or never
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

type stepIndexer struct {
	t       *Timeline
	misses  map[callRef]int
	moved   map[callRef]int32 // the index of each call in its run, if that differs from its key's number
	opening int32             // the first key missed since the last entry or save, or never
	asker   caller            // of the latest miss in that batch
}

// A caller is where a step was asked for. JavaScript's goroutine is 0.
type caller struct {
	goroutine, line int
}

func newStepIndexer(t *Timeline) *stepIndexer {
	return &stepIndexer{t: t, misses: map[callRef]int{}, moved: map[callRef]int32{}, opening: never}
}

func (x *stepIndexer) keyOf(e *tracer.Event) int32 {
	k := Key{e.Step, e.Repeat}
	id, known := x.t.keyIDs[k]
	if !known {
		id = int32(len(x.t.keys))
		x.t.keyIDs[k] = id
		x.t.keys = append(x.t.keys, key{Key: k, entry: never, batch: never})
	}
	return id
}

func (x *stepIndexer) note(at int32, e *tracer.Event) {
	if e.Kind == tracer.Enter || e.Kind == tracer.MemoSave {
		x.opening = never
	}
	asks := e.Kind == tracer.MemoHit || e.Kind == tracer.MemoMiss
	if e.Step == "" && !asks {
		return
	}
	id := x.keyOf(e)
	k := &x.t.keys[id]
	if e.Kind == tracer.MemoHit {
		k.hits = append(k.hits, at)
	} else {
		k.others = append(k.others, at)
	}
	if e.Kind == tracer.StepRun && !k.ran {
		k.ran, x.t.executed = true, append(x.t.executed, at)
	}
	if (e.Kind == tracer.MemoSave || e.Kind == tracer.MemoLoad) && k.entry == never {
		k.entry = int32(len(x.t.memo))
		x.t.memo, x.t.saves = append(x.t.memo, id), append(x.t.saves, at)
	}
	k.timedOut = k.timedOut || e.Kind == tracer.Woke && e.State == tracer.StateTimeout || e.Kind == tracer.MemoHit && e.Code == tracer.CodeTimeout
	if k.timedOut && k.entry != never && x.t.JavaScript() {
		x.showTimeoutAsNull(x.t.saves[k.entry])
	}
	if r := x.t.runOf(e); r != nil {
		x.noteInRun(at, e, r, callRef{int32(e.Run), id})
	}
}

// showTimeoutAsNull shows what a JavaScript function gets from a wait that timed out:
// null, though the memo keeps a failure, as it does for Go.
func (x *stepIndexer) showTimeoutAsNull(at int32) {
	saved := x.t.trace.At(int(at))
	saved.State, saved.Text, saved.Value, saved.Code = "", "", "null", tracer.CodeTimeout
	x.t.shownAs[at] = saved
}

func (x *stepIndexer) noteInRun(at int32, e *tracer.Event, r *run, ref callRef) {
	switch kind := e.Kind; kind {
	case tracer.MemoHit, tracer.MemoMiss:
		place := int32(len(r.calls))
		r.calls = append(r.calls, call{since: since{at}, finalized: never, key: ref.key})
		if place != ref.key {
			x.moved[ref] = place
		}
		if kind == tracer.MemoMiss {
			x.misses[ref] = len(r.misses)
			r.misses = append(r.misses, miss{call: place, skipped: never, progress: eventList{at}})
			x.batch(ref.key, caller{e.Goroutine, e.Line})
		}
	case tracer.StepRun, tracer.StepFail, tracer.MemoSave, tracer.Wait:
		if i, missed := x.misses[ref]; missed {
			r.misses[i].progress = append(r.misses[i].progress, at)
			if kind == tracer.StepRun {
				r.misses[i].attempts = append(r.misses[i].attempts, at)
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
func (x *stepIndexer) batch(id int32, by caller) {
	k := &x.t.keys[id]
	if k.batch != never {
		return
	}
	if x.opening == never || by.goroutine != 0 && by.goroutine == x.asker.goroutine && by.line != x.asker.line {
		x.opening = id
	} else {
		k.paired, x.t.keys[x.opening].paired = true, true
	}
	k.batch, x.asker = x.opening, by
}

// finish sorts the calls of each run that has parallel steps into stages.
func (x *stepIndexer) finish() {
	keys := x.t.keys
	x.t.skipped = map[callRef]bool{}
	for i := range x.t.runs {
		r := &x.t.runs[i]
		if !slices.ContainsFunc(r.calls, func(c call) bool { return keys[c.key].paired }) {
			continue
		}
		stageOf := map[int32]int{}
		for place, c := range r.calls {
			k := &keys[c.key]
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
		x.skip(int32(i), r)
	}
}

// skip notes when a run continues past parallel calls that never get an answer:
// at its next stage, or else when it returns.
func (x *stepIndexer) skip(number int32, r *run) {
	returned := int32(never)
	if last := latest(r.statuses, never); last.kind == tracer.Return {
		returned = last.cause
	}
	for i := range r.misses {
		m := &r.misses[i]
		c := r.calls[m.call]
		if k := &x.t.keys[c.key]; !k.paired || k.entry != never {
			continue
		}
		m.skipped = returned
		if next := len(happened(r.stages, int(c.at))); next < len(r.stages) {
			m.skipped = r.stages[next].at
		}
		x.t.skipped[callRef{number, c.key}] = m.skipped != never
	}
}

// skipped reports whether the event is about a call that its run continues without.
func (s State) skipped() bool {
	key, known := s.t.keyIDs[KeyOf(s.Event)]
	return known && s.t.skipped[callRef{int32(s.Event.Run), key}]
}

// An Entry is a saved step.
type Entry struct {
	Key   Key
	Saved Occurrence // a memo_save or a memo_load
	Hits  int
}

// Memo lists the saved steps, the oldest first.
func (s State) Memo() List[Entry] {
	t, now := s.t, s.Index
	return List[Entry]{t.saves.upTo(now), func(i int) Entry {
		k := &t.keys[t.memo[i]]
		return Entry{k.Key, t.occurrence(t.saves[i]), k.hits.upTo(now)}
	}}
}

// InMemo returns the place of a step in [State.Memo].
func (s State) InMemo(k Key) (int, bool) {
	id, known := s.t.keyIDs[k]
	if !known {
		return 0, false
	}
	entry := s.t.keys[id].entry
	return int(entry), entry != never && int(s.t.saves[entry]) <= s.Index
}

// Keys lists every step of the trace, in the order that they first appear.
func (t *Timeline) Keys() List[Key] {
	return List[Key]{len(t.keys), func(i int) Key { return t.keys[i].Key }}
}
