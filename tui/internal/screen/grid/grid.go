// Package grid is the screen of a verify search: a grid of steps against faults, and the findings.
package grid

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"reentry/sim/verify"
	"reentry/tui/internal/flow/faults"
	"reentry/tui/internal/screen"
	"reentry/tui/internal/screen/compare"
	"reentry/tui/internal/screen/stepper"
)

// Key opens a [Screen].
var Key = screen.Bind("V", "verify: try every crash", "V")

var (
	openKey   = screen.Bind("enter", "open the run beside an uninterrupted one", "enter", "space")
	acrossKey = screen.Bind("←/→", "another fault (or h/l)", "left", "right", "h", "l")
	nextKey   = screen.Bind("n/N", "next or previous ✗", "n", "N")
	focusKey  = screen.Bind("tab", "the grid or the findings", "tab", "shift+tab")
	reportKey = screen.Bind("!", "the whole report", "!")
	stopKey   = screen.Bind("X", "stop, and see what was found", "X")
	againKey  = screen.Bind("r", "verify again", "r", "V")
)

// A Screen searches while it is open.
type Screen struct {
	work    *screen.Work
	options func() verify.Options // of the file as it is now

	*search
	running screen.Task
	filling screen.Task
}

// A search is one verification of one version of the file.
type search struct {
	opts     verify.Options
	stop     context.CancelFunc
	stopped  bool
	outdated bool

	mu    sync.Mutex
	fresh []verify.Cell // not yet on the board

	faults.Board
	report *verify.Report // nil until it ends
	err    error

	at    position
	moved bool // the user has chosen the position
}

// A position is a square of the grid or, if row is nil, a finding.
type position struct {
	row     *faults.Row
	fault   verify.Fault
	finding int
}

// New returns the screen. It asks for the options each time that it begins to search.
func New(work *screen.Work, options func() verify.Options) *Screen {
	return &Screen{work: work, options: options}
}

// Init implements [screen.Screen].
func (g *Screen) Init() tea.Cmd {
	// Cancelling the task would throw away what was found so far.
	wanted, stop := context.WithCancel(context.Background())
	s := &search{opts: g.options(), stop: stop}
	g.search, s.at.row = s, &s.Whole
	s.opts.Tried = func(cell verify.Cell) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.fresh = append(s.fresh, cell)
	}
	return tea.Batch(g.fillSoon(), g.running.Start(g.work, func(ctx context.Context) tea.Msg {
		context.AfterFunc(ctx, stop)
		report, err := verify.Run(wanted, s.opts)
		return func() {
			if s.stopped = errors.Is(err, context.Canceled); s.stopped || err == nil {
				s.report, err = &report, nil
			}
			s.err = err
			g.filling.Cancel()
			s.fill()
		}
	}))
}

// fillSoon updates the board after a short delay. A message for each schedule would draw thousands of frames.
func (g *Screen) fillSoon() tea.Cmd {
	return g.filling.After(g.work, time.Second/12, func() tea.Cmd {
		g.fill()
		return g.fillSoon()
	})
}

// Outdate ends the search, since the file has been saved again.
func (g *Screen) Outdate() {
	g.outdated = true
	g.stop()
}

// Close implements [screen.Closer].
func (g *Screen) Close() {
	g.running.Cancel()
	g.filling.Cancel()
}

// Keys implements [screen.Screen].
func (g *Screen) Keys(_ screen.Canvas, press tea.KeyPressMsg) []screen.KeyGroup {
	by := stepper.Direction(press)
	return []screen.KeyGroup{screen.Group("Verify",
		screen.On(openKey, g.open),
		screen.On(nextKey, func() { g.nextWithFinding(by < 0) }),
		screen.On(focusKey, g.switchFocus),
		screen.On(screen.When(g.report != nil, reportKey), func() screen.Screen { return screen.NewReader("Report", g.wholeReport) }),
		screen.On(screen.When(g.running.Running(), stopKey), func() { g.stop() }),
		screen.On(againKey, g.Init),
		screen.On(screen.When(g.at.row != nil, acrossKey), func() { g.enter(g.at.row, slices.Index(g.Faults(g.at.row), g.at.fault)+by) }),
	), {Bindings: screen.ListKeys()}}
}

// Update implements [screen.Screen].
func (g *Screen) Update(c screen.Canvas, msg tea.Msg) screen.Next {
	press, _ := msg.(tea.KeyPressMsg)
	if _, turned := msg.(tea.MouseWheelMsg); turned || key.Matches(press, screen.ListKeys()...) {
		g.moveVertically(msg, max(c.Height/3, 1))
	}
	return screen.Next{}
}

// fill adds the finished schedules to the board. Until the user moves the cursor, it stays on the first square with a finding.
func (s *search) fill() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, cell := range s.fresh {
		s.Add(cell)
	}
	s.fresh = nil
	if all := s.Squares(); !s.moved && len(all) > 0 {
		s.at = positionOf(all[max(slices.IndexFunc(all, hasFinding), 0)])
	}
}

func (s *search) findings() []verify.Finding {
	if s.report == nil {
		return nil
	}
	return s.report.Findings
}

func (at position) square() *faults.Square {
	if at.row == nil {
		return nil
	}
	return at.row.Squares[at.fault]
}

func positionOf(s *faults.Square) position { return position{row: s.Row, fault: s.Sample.Fault} }

func hasFinding(s *faults.Square) bool { return s != nil && s.Wrong > 0 }

func (s *search) goTo(at position) { s.at, s.moved = at, true }

func (s *search) switchFocus() {
	if s.at.row == nil {
		s.nextWithFinding(false)
	} else if len(s.findings()) > 0 {
		s.goTo(position{})
	}
}

// enter moves to a column of a row, or to the nearest one that exists.
func (s *search) enter(r *faults.Row, column int) {
	if kinds := s.Faults(r); len(kinds) > 0 {
		s.goTo(position{row: r, fault: kinds[max(min(column, len(kinds)-1), 0)]})
	}
}

// moveVertically moves through the rows, and then through the findings below them.
func (s *search) moveVertically(msg tea.Msg, page int) {
	rows := s.Rows()
	from, column := len(rows)+s.at.finding, 0
	if s.at.row != nil {
		from, column = slices.Index(rows, s.at.row), slices.Index(s.Faults(s.at.row), s.at.fault)
	}
	if to := screen.Move(msg, from, len(rows)+len(s.findings()), page); to < len(rows) {
		s.enter(rows[to], column)
	} else {
		s.goTo(position{finding: to - len(rows)})
	}
}

// nextWithFinding moves to the next square that has a finding, wrapping around at the ends.
func (s *search) nextWithFinding(backward bool) {
	all := s.Squares()
	if backward {
		slices.Reverse(all)
	}
	from := slices.Index(all, s.at.square()) + 1
	all = slices.Concat(all[from:], all[:from])
	if i := slices.IndexFunc(all, hasFinding); i >= 0 {
		s.goTo(positionOf(all[i]))
	}
}

func (g *Screen) open() screen.Screen {
	if g.at.row == nil {
		f := g.findings()[g.at.finding]
		return compare.Trial(g.work, string(f.Code), g.opts, f)
	}
	s := g.at.square()
	if s == nil {
		return nil
	}
	about := verify.Finding{Trial: s.Sample.Trial}
	if s.Wrong > 0 {
		about.Code = s.Sample.Codes[0]
	}
	g.moved = true
	return compare.Trial(g.work, s.Label(), g.opts, about)
}
