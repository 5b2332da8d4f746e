// Package trial tests an engine that a learner wrote on a workflow that they
// have not seen.
//
// It does not look inside the engine. It supplies the workflow and the memo, and
// records what happens to those two: a hit is a step that answered without
// calling its function, and an interrupt is one that did not return.
package trial

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// A file with an engine runs under one of these, instead of an interrupt.
const (
	Yours = "yours" // the file's own engine
	Sim   = "sim"   // package sim, on the same workflow
)

// A level is one trial. Each includes the requirements of those before it.
type level int

const (
	remembers level = iota // no step runs twice, even after a restart
	replays                // a run ends at a new step
	uncaught               // the workflow cannot catch the interrupt
	repeats                // an ID comes up twice
	overlaps               // parallel steps run at the same time
	tidy                   // nothing of an interrupted run is left
)

var names = []string{"memo", "loop", "interrupt", "ids", "parallel", "leak"}

// A Step is one call that the workflow makes.
type Step struct {
	ID     string
	Repeat int
	Value  int // what its function returns, and no other's does
}

func (s Step) String() string {
	if s.Repeat > 0 {
		return fmt.Sprintf("the second %q", s.ID)
	}
	return fmt.Sprintf("%q", s.ID)
}

// A Plan is a workflow as data, so that every language and engine runs the same one.
type Plan struct {
	Stages [][]Step // in order; the steps of one stage are parallel
	level  level
}

// Draw returns the workflow of the trial that input names, or of the last one.
// The seed decides its IDs and values.
func Draw(input json.RawMessage, seed uint64) (Plan, error) {
	name := names[tidy]
	if input != nil && json.Unmarshal(input, &name) != nil || !slices.Contains(names, strings.ToLower(name)) {
		return Plan{}, fmt.Errorf(`an engine's input names its trial: "%s"`, strings.Join(names, `", "`))
	}
	p := Plan{level: level(slices.Index(names, strings.ToLower(name)))}

	random := rand.New(rand.NewPCG(seed, 0))
	ids := strings.Fields("audit bill book count fetch label pack price quote rate scan ship sign stock tax weigh")
	idOrder, values := random.Perm(len(ids)), random.Perm(900)
	step := func(i int) Step { return Step{ID: ids[idOrder[i]], Value: 100 + values[i]} }
	first, zero, last := step(0), step(1), step(2)
	zero.Value = 0 // a result, which a careless lookup mistakes for a missing one

	p.Stages = [][]Step{{first}, {zero}, {last}}
	if p.level >= repeats {
		p.Stages[2] = []Step{{ID: first.ID, Repeat: 1, Value: last.Value}}
	}
	if p.level >= overlaps {
		p.Stages[1] = []Step{zero, step(3), step(4)}
	}
	return p, nil
}

// Starts returns how often the engine is called. Its memo lasts from one to the next.
func (p Plan) Starts() int {
	if p.level == remembers {
		return 2 // nothing else would make it enter the workflow again
	}
	return 1
}

// Catches reports whether the workflow has a recover or a catch around each step.
func (p Plan) Catches() bool { return p.level >= uncaught }
