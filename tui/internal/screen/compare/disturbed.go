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

// Disturbed returns the screen for a trial beside the run that nothing interrupted.
// It opens where they part over the finding, if that has a code, and prefers its line.
func Disturbed(work *screen.Work, label string, opts verify.Options, about verify.Finding) *Pair {
	p := newPair(work, Subject{Title: opts.Program.File, Runs: []Run{{Label: label}, {Label: "undisturbed"}}}, 0, 1)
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
	traces := [2]*tracer.Trace{shown.Trace, shown.Straight}
	both := newAlignment([2]*timeline.Timeline{timeline.New(traces[0]), timeline.New(traces[1])}, alignDeeds(traces, shown.Findings))
	both.disturbed = true
	i := slices.IndexFunc(shown.Findings, func(f verify.Finding) bool {
		return f.Code == about.Code && f.File == about.File && f.Line == about.Line
	})
	if i < 0 {
		i = slices.IndexFunc(shown.Findings, func(f verify.Finding) bool { return f.Code == about.Code })
	}
	if i < 0 {
		if about.Code != "" {
			both.found = fmt.Sprintf("%s did not show again in %d runs.", about.Code, shown.Repeats)
		}
		return both
	}
	f := shown.Findings[i]
	both.found = timeline.LineIn(f.File, f.Line) + ": " + f.Text
	if len(shown.Findings) > 1 { // they may first part over another
		both.opens = max(both.first, slices.IndexFunc(both.rows, func(r align.Row) bool {
			return r.Differs && r.Moved[0] && isAt(traces[0].At(int(r.At[0])), f)
		}))
	}
	return both
}

// A deed is what an event does, with a count of the same deeds before it.
type deed struct {
	kind               tracer.Kind
	step               string
	repeat             int
	state, text, value string
	count              int
}

// landmarks are the kinds of event that keep two runs level. The rest come with every replay.
var landmarks = []tracer.Kind{tracer.MemoMiss, tracer.StepRun, tracer.StepFail, tracer.MemoSave, tracer.Effect, tracer.Return}

// alignDeeds pairs a disturbed run with a straight one. The first is entered again,
// hits its memo, executes a step twice and finishes branches in another order, all
// by right. They part only where one does something that counts, and the other never does.
func alignDeeds(traces [2]*tracer.Trace, findings []verify.Finding) []align.Row {
	deeds, done := [2][]deed{}, [2]map[deed]bool{{}, {}}
	for side, trace := range traces {
		times, saved := map[deed]int{}, map[deed]string{}
		for _, e := range trace.All() {
			d, step := deedOf(e, findings), deed{step: e.Step, repeat: e.Repeat}
			switch e.Kind {
			case tracer.MemoSave:
				saved[step] = e.Value
			case tracer.MemoHit:
				d.value = saved[step]
			}
			times[d]++
			d.count = times[d] - 1
			deeds[side], done[side][d] = append(deeds[side], d), true
		}
	}
	var marks [2][]align.Mark
	var parts [2][]bool
	names := map[deed]align.Mark{}
	for side, trace := range traces {
		marks[side], parts[side] = make([]align.Mark, trace.Len()), make([]bool, trace.Len())
		for i, e := range trace.All() {
			d := deeds[side][i]
			if e.Kind == tracer.Deploy {
				clear(parts[side]) // the old code had its own way
			}
			parts[side][i] = !done[1-side][d] && counts(e, d, findings, done[1-side])
			if done[1-side][d] && slices.Contains(landmarks, e.Kind) || parts[side][i] {
				if names[d] == align.Ignored {
					names[d] = align.Mark(len(names) + 1)
				}
				marks[side][i] = names[d]
			}
		}
	}
	rows := align.Marks(marks)
	for i, r := range rows {
		rows[i].Differs = r.Moved[0] && parts[0][r.At[0]] || r.Moved[1] && parts[1][r.At[1]]
	}
	return rows
}

// blamed reports whether a finding says that an event's line gives other values. Elsewhere
// they are no difference, for a step may return the time or a random number.
func blamed(e tracer.Event, findings []verify.Finding) bool {
	return slices.ContainsFunc(findings, func(f verify.Finding) bool { return isAt(e, f) && f.Code != tracer.CodeRepeatedEffect })
}

func isAt(e tracer.Event, f verify.Finding) bool { return e.File == f.File && e.Line == f.Line }

func deedOf(e tracer.Event, findings []verify.Finding) deed {
	d := deed{kind: e.Kind, step: e.Step, repeat: e.Repeat}
	switch e.Kind {
	case tracer.Effect: // the service does not know which step called it
		if d = (deed{kind: e.Kind, state: string(e.State), text: e.Text}); blamed(e, findings) {
			d.value = e.Value
		}
	case tracer.MemoSave, tracer.Return, tracer.Print:
		d.text, d.value = e.Text, e.Value
	case tracer.Warning, tracer.Crash:
		d.state = string(e.Code)
	}
	return d
}

// counts reports whether a deed that the other run lacks is a difference.
func counts(e tracer.Event, d deed, findings []verify.Finding, other map[deed]bool) bool {
	switch e.Kind {
	case tracer.Effect:
		return e.State == tracer.StateDone
	case tracer.MemoMiss, tracer.Return:
		return d.count == 0
	case tracer.Overruled:
		return blamed(e, findings)
	case tracer.MemoHit:
		d.kind = tracer.MemoSave
		return blamed(e, findings) && d.count == 0 && !other[d]
	case tracer.Crash:
		return e.Code != tracer.CodeKilled
	case tracer.Warning:
		return slices.ContainsFunc(findings, func(f verify.Finding) bool { return f.Code == e.Code })
	}
	return false
}

// telling returns the panes that show what a disturbed run did otherwise, the most telling first.
func (a *alignment) telling() []pane.Name {
	if r := a.rows[max(a.opens, 0)]; r.Moved[0] && a.sides[0].Trace().At(int(r.At[0])).Kind == tracer.Effect {
		return []pane.Name{pane.World, pane.Code, pane.Runs, pane.Memo}
	}
	return []pane.Name{pane.Code, pane.Memo, pane.Runs}
}

// found draws what is wrong with a disturbed run, in the few rows that it may have.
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
