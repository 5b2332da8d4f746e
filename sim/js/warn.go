package js

import (
	"fmt"

	"reentry/sim"
	"reentry/tracer"
)

type warning struct {
	code string
	line int
}

// warn records a warning about s, once for each line.
func (d *driver) warn(code string, s *step, text string) {
	if d.warned[warning{code, s.line}] {
		return
	}
	if d.warned == nil {
		d.warned = map[warning]bool{}
	}
	d.warned[warning{code, s.line}] = true
	e := s.event(tracer.Warning)
	e.Code, e.Text = code, text
	d.emit(e)
}

// mostFruitlessRuns is how many runs in a row may stray from the one before,
// with none getting further, before the workflow is given up.
const mostFruitlessRuns = 100

// history is what the driver compares one run with the next by.
type history struct {
	asked, askedBefore []request
	mostHits           int
	fruitless          int
}

type request struct {
	key  sim.Key
	line int
}

// compareWithLastRun warns if r left out a step that the run before asked for.
// It returns an error once the workflow shows no sign of ever finishing.
func (d *driver) compareWithLastRun(r *run) error {
	h := &d.history
	earlier := h.askedBefore
	h.askedBefore, h.asked = h.asked, nil
	if r.swallowed {
		h.askedBefore = nil // it took a path that replay will not
	}
	if r.hits > h.mostHits {
		h.mostHits, h.fruitless = r.hits, 0
	}
	for _, before := range earlier {
		if r.asked[before.key.ID] > before.key.Repeat {
			continue
		}
		d.warn("nondeterminism", &step{run: r, key: before.key, line: before.line}, fmt.Sprintf(
			"Run %d asked for step %q, and run %d did not. Keep the time and randomness inside steps, and out of their IDs.",
			r.number-1, before.key.ID, r.number))
		if h.fruitless++; h.fruitless >= mostFruitlessRuns {
			return fmt.Errorf("the workflow can never finish: %d runs in a row asked for other steps than the run before", h.fruitless)
		}
		return nil
	}
	h.fruitless = 0
	return nil
}
