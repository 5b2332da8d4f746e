package play

import (
	"context"

	tea "charm.land/bubbletea/v2"

	"reentry/tui/internal/flow/runner"
	"reentry/tui/internal/screen"
)

var functionKey = screen.Bind("F", "choose an Inngest function", "F")

// mayHaveFunctions reports whether the file is known to run in Node.
func (p *playground) mayHaveFunctions() bool {
	shown := p.trial.shown.timeline
	return runner.Choices(p.trial.err) != nil || shown != nil && shown.InNode()
}

// listFunctions has the file loaded afresh, since a save may have added some.
func (p *playground) listFunctions() tea.Cmd {
	r, s := p.env.Runner, p.trial.asked.scenario
	return p.listing.Start(p.env.Work, func(ctx context.Context) ([]string, error) { return r.Functions(ctx, s) })
}

// offer asks which function to run, unless the keys are going to the editor.
func (p *playground) offer(ids []string) screen.Next {
	if len(ids) == 0 || p.editing {
		return stay()
	}
	var items []screen.Item
	for _, id := range ids {
		choose := func(p *playground) screen.Next {
			p.trial.function, p.trial.acts, p.notice = id, nil, finding{}
			return screen.Do(p.run(p.trial.asked.program.Source))
		}
		items = append(items, screen.Item{Label: id, Current: id == p.trial.function, Answer: choice{choose}})
	}
	return screen.Push(screen.NewMenu("Which function of "+p.doc.name()+"?", items))
}
