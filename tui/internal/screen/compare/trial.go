package compare

import (
	"context"
	"fmt"
	"slices"

	"reentry/sim/verify"
	"reentry/tracer"
	"reentry/tui/internal/screen"
	"reentry/tui/internal/view/align"
	"reentry/tui/internal/view/pane"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
	"reentry/tui/internal/view/timeline"
)

// Trial returns the screen that shows a trial beside an uninterrupted run. If the finding
// has a code, it opens at the first difference that it causes, preferring the finding's line.
func Trial(work *screen.Work, label string, opts verify.Options, about verify.Finding) *Pair {
	p := newPair(work, Subject{Title: opts.Program.File, Runs: []Run{{Label: label}, {Label: "uninterrupted"}}}, 0, 1)
	p.fixed = func(ctx context.Context) (*alignment, error) {
		shown, err := verify.Show(ctx, opts, about.Trial, about.Code)
		if err != nil {
			return nil, err
		}
		return alignShowing(shown, about), nil
	}
	return p
}

func alignShowing(shown verify.Showing, about verify.Finding) *alignment {
	both := newAlignment([2]*timeline.Timeline{timeline.New(shown.Trace), timeline.New(shown.Reference)}, rowsOf(shown.Marks()))
	both.ofTrial = true
	i := slices.IndexFunc(shown.Findings, func(f verify.Finding) bool {
		return f.Code == about.Code && f.File == about.File && f.Line == about.Line
	})
	if i < 0 {
		i = slices.IndexFunc(shown.Findings, func(f verify.Finding) bool { return f.Code == about.Code })
	}
	if i < 0 {
		if about.Code != "" {
			both.found = fmt.Sprintf("%s could not be reproduced in %d tries.", about.Code, shown.Repeats)
		}
		return both
	}
	f := shown.Findings[i]
	both.found = timeline.LineIn(f.File, f.Line) + ": " + f.Text
	if len(shown.Findings) > 1 { // the first difference may belong to another finding
		both.opens = max(both.first, slices.IndexFunc(both.rows, func(r align.Row) bool {
			return r.Differs && r.Moved[0] && f.IsAt(shown.Trace.At(int(r.At[0])))
		}))
	}
	return both
}

func rowsOf(marks [2][]verify.Mark) []align.Row {
	var ids [2][]align.Mark
	for side := range marks {
		for _, mark := range marks[side] {
			ids[side] = append(ids[side], align.Mark(mark.ID))
		}
	}
	rows := align.Marks(ids)
	for i, r := range rows {
		rows[i].Differs = r.Moved[0] && marks[0][r.At[0]].Differs || r.Moved[1] && marks[1][r.At[1]].Differs
	}
	return rows
}

// relevantPanes returns the panes that show how a trial differed, the most useful first.
func (a *alignment) relevantPanes() []pane.Name {
	if r := a.rows[max(a.opens, 0)]; r.Moved[0] && a.sides[0].Trace().At(int(r.At[0])).Kind == tracer.Effect {
		return []pane.Name{pane.World, pane.Code, pane.Runs, pane.Memo}
	}
	return []pane.Name{pane.Code, pane.Memo, pane.Runs}
}

// found draws a trial's finding, cut to a few rows.
func (p *Pair) found(c screen.Canvas) []string {
	if p.both == nil || p.both.found == "" {
		return nil
	}
	lines := text.Hang(" "+c.Theme.Paint(theme.Bad, "✗")+" ", text.Safe(p.both.found), c.Width-1)
	if most := c.Height / 6; len(lines) > most {
		if lines = lines[:most]; most > 0 {
			lines[most-1] = text.Truncate(lines[most-1], c.Width-3) + " …"
		}
	}
	return lines
}
