package wire

import (
	"encoding/json"
	"slices"
	"strconv"

	"reentry/sim"
)

// Names returns the two ways in which a user may name a step, the more exact
// first: "tool#2" for the second with that ID, and "tool" for any of them.
func Names(key sim.Key) []string {
	return []string{key.ID + "#" + strconv.Itoa(key.Repeat+1), key.ID}
}

// Given returns the result that the user gave for a step, if they gave one.
func (j *Job) Given(key sim.Key) (json.RawMessage, bool) {
	if len(j.Results) == 0 {
		return nil, false // as is usual, and each replayed wait asks
	}
	for _, name := range Names(key) {
		if value, given := j.Results[name]; given {
			return value, true
		}
	}
	return nil, false
}

// A Fault makes attempts of a step fail.
type Fault struct {
	Step string // one of its [Names]
	Left int    // how many more; negative for all
}

// Fails reports whether an attempt of the step is to fail, and counts it. The
// child decides by it, and the parent keeps the same count for the next child.
func Fails(faults []*Fault, key sim.Key) bool {
	for _, f := range faults {
		if f.Left != 0 && slices.Contains(Names(key), f.Step) {
			f.Left--
			return true
		}
	}
	return false
}

// Turn returns a step's place in [Job.Turns], from 1, or 0.
func (j *Job) Turn(key sim.Key) int { return 1 + indexOf(j.Turns, key) }

func indexOf(names []string, key sim.Key) int {
	return slices.IndexFunc(names, func(name string) bool { return slices.Contains(Names(key), name) })
}
