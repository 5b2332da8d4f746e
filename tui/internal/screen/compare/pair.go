package compare

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"reentry/lessons"
	"reentry/tui/internal/screen"
	"reentry/tui/internal/screen/stepper"
	"reentry/tui/internal/view/align"
	"reentry/tui/internal/view/pane"
	"reentry/tui/internal/view/timeline"
)

// A Pair is the screen on which two runs step together.
type Pair struct {
	work    *screen.Work
	subject Subject
	chosen  [2]int // among the subject's runs
	// If set, it makes both runs, and there are no others to choose.
	fixed func(context.Context) (*alignment, error)

	task screen.Task[*alignment]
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

// sideMsg is a choice of another run for one side.
type sideMsg struct{ side, run int }

// onlyMsg is a choice from the menu of panes.
type onlyMsg pane.Name

var (
	differenceKey = screen.Bind("d/D", "next or previous difference", "d", "D", "space", "backspace", "pgdown", "pgup")
	sideKey       = screen.Bind("1/2", "change the left or right run", "1", "2")
	onlyKey       = screen.Bind("v", "view one pane of each", "v")
)

// newPair returns the screen for two of a subject's runs.
func newPair(work *screen.Work, s Subject, left, right int) *Pair {
	return &Pair{work: work, subject: s, chosen: [2]int{left, right}}
}

// Init implements [screen.Screen].
func (p *Pair) Init() tea.Cmd {
	p.both, p.err = nil, nil
	if p.fixed != nil {
		return p.task.Start(p.work, p.fixed)
	}
	runs := [2]Run{p.subject.Runs[p.chosen[0]], p.subject.Runs[p.chosen[1]]}
	return p.task.Start(p.work, func(ctx context.Context) (*alignment, error) { return runBoth(ctx, runs) })
}

func runBoth(ctx context.Context, runs [2]Run) (*alignment, error) {
	var (
		sides   [2]*timeline.Timeline
		errs    [2]error
		running sync.WaitGroup
	)
	for side, run := range runs {
		running.Go(func() {
			var err error
			if sides[side], err = run.timeline(ctx); errors.As(err, new(*lessons.LackError)) {
				errs[side] = err
			} else if err != nil {
				errs[side] = fmt.Errorf("%s could not be run: %w", run.Label, err)
			}
		})
	}
	running.Wait()
	if err := errors.Join(errs[:]...); err != nil {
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
func (p *Pair) Keys() []screen.KeyGroup {
	return []screen.KeyGroup{{Title: "Compare", Bindings: []key.Binding{
		stepper.EventKey, stepper.EndsKey, differenceKey, p.ifOtherRuns(sideKey), onlyKey, p.ifOtherRuns(MatrixKey),
	}}}
}

// ifOtherRuns enables a key only if the subject has other runs to choose from.
func (p *Pair) ifOtherRuns(b key.Binding) key.Binding { return screen.When(p.fixed == nil, b) }

// Update implements [screen.Screen].
func (p *Pair) Update(c screen.Canvas, msg tea.Msg) screen.Next {
	if result, ok := p.task.Finished(msg); ok {
		if p.both, p.err = result.Value, result.Err; p.err == nil {
			p.seek(p.both.opens)
		}
	}
	switch msg := msg.(type) {
	case tea.KeyPressMsg:
		return p.press(msg)
	case tea.MouseMsg:
		p.mouse(c, msg)
	case sideMsg:
		p.chosen[msg.side] = msg.run
		return screen.Do(p.Init())
	case onlyMsg:
		p.only = pane.Name(msg)
	}
	return screen.Next{}
}

func (p *Pair) press(press tea.KeyPressMsg) screen.Next {
	switch {
	case key.Matches(press, p.ifOtherRuns(sideKey)):
		side, _ := screen.Digit(press, len(p.chosen))
		return screen.Push(p.sideMenu(side))
	case key.Matches(press, p.ifOtherRuns(MatrixKey)):
		return screen.Replace(NewMatrix(p.work, p.subject))
	case p.both == nil:
	case key.Matches(press, onlyKey):
		return screen.Push(p.paneMenu())
	case key.Matches(press, differenceKey):
		p.seekDifference(slices.Contains([]string{"D", "backspace", "pgup"}, press.String()))
	case key.Matches(press, screen.UpKey, screen.DownKey):
		p.seek(screen.Move(press, p.row, len(p.both.rows), 1))
	default:
		row, _ := stepper.Step(press, p.row, len(p.both.rows))
		p.seek(row)
	}
	return screen.Next{}
}

func (p *Pair) mouse(c screen.Canvas, msg tea.MouseMsg) {
	if p.both == nil {
		return
	}
	at, l := msg.Mouse(), p.arrange(c)
	if wheel, ok := msg.(tea.MouseWheelMsg); ok {
		p.seek(p.row + screen.Wheel(wheel))
	} else if at.Button == tea.MouseLeft && at.Y == c.Height-2 {
		p.seek((at.X - 1) * (len(p.both.rows) - 1) / max(c.Width-3, 1))
	} else if _, ok := msg.(tea.MouseClickMsg); ok && l.logTop <= at.Y && at.Y < l.logTop+l.logRows {
		p.seek(screen.Window(p.row, len(p.both.rows), l.logRows) + at.Y - l.logTop)
	}
}

func (p *Pair) seek(row int) { p.row = max(min(row, len(p.both.rows)-1), 0) }

// seekDifference goes to the start of the next or previous range of rows that differ, or to the end if there is none.
func (p *Pair) seekDifference(backward bool) {
	rows, by := p.both.rows, 1
	if backward {
		by = -1
	}
	row := p.row + by
	for 0 < row && row < len(rows) && (!rows[row].Differs || rows[row-1].Differs) {
		row += by
	}
	p.seek(row)
}

func (p *Pair) sideMenu(side int) screen.Screen {
	var items []screen.Item
	for i, run := range p.subject.Runs {
		items = append(items, screen.Item{Label: run.Label, Current: i == p.chosen[side], Answer: sideMsg{side, i}})
	}
	return screen.NewMenu([]string{"On the left", "On the right"}[side], items)
}

func (p *Pair) paneMenu() screen.Screen {
	items := []screen.Item{{Label: "all that fit", Current: p.only == "", Answer: onlyMsg("")}}
	useful := slices.Concat(p.both.sets[0].Defaults(), p.both.sets[1].Defaults(), p.both.sets[0].Extras(), p.both.sets[1].Extras())
	for _, name := range lessons.Panes() {
		if slices.Contains(useful, name) {
			items = append(items, screen.Item{Label: string(name), Current: name == p.only, Answer: onlyMsg(name)})
		}
	}
	return screen.NewMenu("View of each run", items)
}
