package play

import (
	"context"

	tea "charm.land/bubbletea/v2"

	"reentry/tui/internal/flow/playground"
	"reentry/tui/internal/flow/runner"
	"reentry/tui/internal/screen"
)

var functionKey = screen.Bind("F", "choose an Inngest function", "F")

// mayHaveFunctions reports whether the file is known to run in Node.
func (p *model) mayHaveFunctions() bool {
	shown := p.session.Shown.Timeline
	return runner.Choices(p.session.Err) != nil || shown != nil && shown.InNode()
}

// listFunctions loads the file again, because a save may have added functions.
func (p *model) listFunctions() tea.Cmd {
	r, s := p.env.Runner, p.session.Latest.Scenario
	return p.listing.Start(p.env.Work, func(ctx context.Context) ([]string, error) { return r.Functions(ctx, s) })
}

// offer asks which function to run, unless the keys are going to the editor.
func (p *model) offer(ids []string) screen.Next {
	if len(ids) == 0 || p.editing {
		return stay()
	}
	var items []screen.Item
	for _, id := range ids {
		choose := func() screen.Next {
			p.session.Function, p.session.Actions, p.notice = id, nil, playground.Finding{}
			return screen.Do(p.run(p.session.Latest.Program.Source))
		}
		items = append(items, screen.Item{Label: id, Current: id == p.session.Function, Answer: choice(choose)})
	}
	return screen.Push(screen.NewMenu("Which function of "+p.doc.name()+"?", items))
}
