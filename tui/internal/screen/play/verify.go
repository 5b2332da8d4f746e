package play

import (
	"reentry/sim/verify"
	"reentry/tui/internal/flow/faults"
	"reentry/tui/internal/screen"
	"reentry/tui/internal/screen/grid"
)

// verify opens the grid for the file, once any edits are saved.
func (p *playground) verify() screen.Next {
	open := func() screen.Next {
		p.grid = grid.New(p.env.Work, func() verify.Options {
			return faults.Options(p.env.Runner, p.trial.scenario())
		})
		return screen.Push(p.grid)
	}
	if p.unsaved() {
		return p.save(open)
	}
	return open()
}
