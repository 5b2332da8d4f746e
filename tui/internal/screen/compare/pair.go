package compare

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"
	"golang.org/x/sync/errgroup"

	"reentry/lessons"
	"reentry/sim/verify"
	"reentry/tui/internal/screen"
	"reentry/tui/internal/screen/stepper"
	"reentry/tui/internal/view/align"
	"reentry/tui/internal/view/pane"
	"reentry/tui/internal/view/timeline"
)

// A Pair is the screen on which two runs step together.
type Pair struct {
	Subject
	chosen [2]int // among the subject's runs
	// If set, it makes both runs, and there are no others to choose.
	fixed func(context.Context) (*alignment, error)

	task screen.Task
	both *alignment // nil until the runs are made
	err  error
	row  int
	only pane.Name // the one pane to show of each side; empty for all that fit
}

// An alignment is two runs, row by row.
type alignment struct {
	sides [2]*timeline.Timeline
	sets  [2]*pane.Set
	rows  []align.Row
	first int // the first row that differs, or -1
	opens int // the row to begin at

	ofTrial bool   // the left run had faults injected, so replaying is not a difference
	found   string // the finding to show below the log
}

var (
	differenceKey = screen.Bind("d/D", "next or previous difference", "d", "D", "space", "backspace", "pgdown", "pgup")
	sideKey       = screen.Bind("1/2", "change the left or right run", "1", "2")
	onlyKey       = screen.Bind("v", "view one pane of each", "v")
)

// Init implements [screen.Screen].
func (p *Pair) Init() tea.Cmd {
	p.both, p.err = nil, nil
	runBoth, chosen := p.fixed, p.chosen
	if runBoth == nil {
		runBoth = func(ctx context.Context) (*alignment, error) { return p.runBoth(ctx, chosen) }
	}
	return p.task.Start(p.work, func(ctx context.Context) tea.Msg {
		both, err := runBoth(ctx)
		return func() {
			if p.both, p.err = both, err; err == nil {
				p.seek(both.opens)
			}
		}
	})
}

func (s Subject) runBoth(ctx context.Context, chosen [2]int) (*alignment, error) {
	var sides [2]*timeline.Timeline
	var running errgroup.Group
	for side, i := range chosen {
		running.Go(func() (err error) {
			if sides[side], err = s.execute(ctx, s.runs[i]); err != nil && !errors.As(err, new(*lessons.LackError)) {
				return fmt.Errorf("%s could not be run: %w", s.runs[i].label, err)
			}
			return err
		})
	}
	if err := running.Wait(); err != nil {
		return nil, err
	}
	return newAlignment(sides, align.Traces(sides[0].Trace(), sides[1].Trace())), nil
}

func newAlignment(sides [2]*timeline.Timeline, rows []align.Row) *alignment {
	first := slices.IndexFunc(rows, func(r align.Row) bool { return r.Differs })
	return &alignment{sides: sides, sets: [2]*pane.Set{pane.New(sides[0]), pane.New(sides[1])}, rows: rows, first: first, opens: first}
}

// Close implements [screen.Closer].
func (p *Pair) Close() { p.task.Cancel() }

// Keys implements [screen.Screen].
func (p *Pair) Keys(_ screen.Canvas, press tea.KeyPressMsg) []screen.KeyGroup {
	by, ready := stepper.Direction(press), p.both != nil
	return []screen.KeyGroup{screen.Group("Compare",
		screen.On(screen.When(ready, stepper.EventKey), func() { p.seek(p.row + by) }),
		screen.On(screen.When(ready, stepper.EndsKey), func() { p.seek(by * len(p.both.rows)) }),
		screen.On(screen.When(ready, differenceKey), func() { p.seekDifference(by) }),
		screen.On(p.ifOtherRuns(sideKey), func() screen.Screen { return p.sideMenu(press) }),
		screen.On(screen.When(ready, onlyKey), p.paneMenu),
		screen.On(p.ifOtherRuns(MatrixKey), func() screen.Next { return screen.Replace(p.Matrix()) }))}
}

// ifOtherRuns enables a key only if the subject has other runs to choose from.
func (p *Pair) ifOtherRuns(b key.Binding) key.Binding { return screen.When(p.fixed == nil, b) }

// Update implements [screen.Screen].
func (p *Pair) Update(c screen.Canvas, msg tea.Msg) screen.Next {
	if p.both != nil {
		p.row = screen.Move(msg, p.row, len(p.both.rows), 1)
		if mouse, ok := msg.(tea.MouseMsg); ok && mouse.Mouse().Button == tea.MouseLeft && mouse.Mouse().Y == c.Height-2 { // on the scrubber
			p.seek((mouse.Mouse().X - 1) * (len(p.both.rows) - 1) / max(c.Width-3, 1))
		}
	}
	return screen.Next{}
}

func (p *Pair) seek(row int) { p.row = max(min(row, len(p.both.rows)-1), 0) }

// seekDifference goes to the start of the next or previous range of rows that differ, or to the end if there is none.
func (p *Pair) seekDifference(by int) {
	rows, row := p.both.rows, p.row+by
	for 0 < row && row < len(rows) && (!rows[row].Differs || rows[row-1].Differs) {
		row += by
	}
	p.seek(row)
}

func (p *Pair) sideMenu(press tea.KeyPressMsg) screen.Screen {
	side, _ := screen.Digit(press, len(p.chosen))
	var items []screen.Item
	for i, r := range p.runs {
		items = append(items, screen.Item{Label: r.label, Current: i == p.chosen[side], Answer: func() tea.Cmd {
			p.chosen[side] = i
			return p.Init()
		}})
	}
	return screen.NewMenu([]string{"On the left", "On the right"}[side], items)
}

func (p *Pair) paneMenu() screen.Screen {
	items := []screen.Item{{Label: "all that fit", Current: p.only == "", Answer: func() { p.only = "" }}}
	useful := slices.Concat(p.both.sets[0].Defaults(), p.both.sets[1].Defaults(), p.both.sets[0].Extras(), p.both.sets[1].Extras())
	for _, name := range pane.Names() {
		if slices.Contains(useful, name) {
			items = append(items, screen.Item{Label: string(name), Current: name == p.only, Answer: func() { p.only = name }})
		}
	}
	return screen.NewMenu("View of each run", items)
}

// Trial returns the screen that shows a trial beside an uninterrupted run. If the finding
// has a code, it opens at the first difference that it causes, preferring the finding's line.
func Trial(work *screen.Work, label string, opts verify.Options, about verify.Finding) *Pair {
	p := Subject{work: work, title: opts.Program.File, runs: []run{{label: label}, {label: "uninterrupted"}}}.pair(1)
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
