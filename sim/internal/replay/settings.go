package replay

import (
	"slices"
	"time"
)

// Settings are what the lab and verify ask of an engine, beyond its public options.
type Settings struct {
	// Turn makes steps that are found together run one at a time, from turn 1 up.
	// Those with turn 0 run last, together.
	Turn func(Key) int
	// Script is the memo of another execution, which this one must follow. A step's
	// function is still called, but the step gets the script's result and time.
	// A wait that didn't end in the script never ends.
	Script Memo
	// Sleep advances the clock to a scripted step's time, when the workflow gets its result.
	Sleep func(time.Duration)

	// The rest are for a Go workflow.
	Recovers bool // record the engine's own recover, when a panic or a Goexit leaves the workflow
	Brief    bool // don't track goroutines or promises, and don't force a collection
	Holders  bool // after the forced collection, record what holds each remaining promise
	// Share receives a function that calls act with the engine, and the place of the goroutine that calls it.
	Share func(with func(act func(*Engine, *Call)))
}

// SettingsOf returns the Settings that a memo carries. Passing them with the memo
// keeps them out of the public options, and out of the hosts.
func SettingsOf(m Memo) Settings {
	if carrier, ok := m.(interface{ Settings() Settings }); ok {
		return carrier.Settings()
	}
	return Settings{}
}

// InTurn splits steps that were found together into groups, which the host must
// execute one after another. There is usually just one.
func InTurn[Step any](r *Run, steps []Step, keyOf func(Step) Key) (groups [][]Step) {
	turn := r.settings.Turn
	if turn == nil {
		return [][]Step{steps}
	}
	var rest []Step
	for _, step := range slices.SortedStableFunc(slices.Values(steps), func(a, b Step) int { return turn(keyOf(a)) - turn(keyOf(b)) }) {
		if turn(keyOf(step)) == 0 {
			rest = append(rest, step)
		} else {
			groups = append(groups, []Step{step})
		}
	}
	return append(groups, rest)
}

// scripted returns a call's record in the script, if the call finished there.
func (r *Run) scripted(c *Call) (Record, bool) {
	if r.settings.Script == nil {
		return Record{}, false
	}
	record, saved := r.settings.Script.Load(c.Key)
	return record, saved && record.Until.IsZero()
}
