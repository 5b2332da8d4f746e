package compare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"
	"golang.org/x/sync/errgroup"

	"reentry/lessons"
	"reentry/sim/verify"
	"reentry/tracer"
	"reentry/tui/internal/screen"
	"reentry/tui/internal/screen/stepper"
	"reentry/tui/internal/view/align"
	"reentry/tui/internal/view/pane"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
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

// heights divides the room between the panes and the log of events. Above them are the
// names of the runs, and below them a sentence, any finding and the scrubber.
func (p *Pair) heights(c screen.Canvas) (panes, log int) {
	room := max(screen.Body(c).Height-3-len(p.found(c)), 0)
	if log = min(5, room); p.only == "" && !p.engines {
		log = max(log, min(room*2/5, 18))
	}
	return room - log, log
}

// half returns the width of one side.
func half(c screen.Canvas, side int) int { return (c.Width + side) / 2 }

// View implements [screen.Screen].
func (p *Pair) View(c screen.Canvas) string {
	position := c.Theme.Paint(theme.Running, "running…")
	body := []string{p.name(c, 0) + p.name(c, 1)}
	switch {
	case p.err != nil:
		position = ""
		body = append(append(body, ""), screen.Paragraph(c, p.err.Error())...)
	case p.both != nil && len(p.both.rows) > 0:
		panes, log := p.heights(c)
		position = screen.Fact(c, "event", fmt.Sprintf("%d/%d", p.row+1, len(p.both.rows)))
		body = slices.Concat(body,
			text.Beside(p.panes(c, 0, panes), p.panes(c, 1, panes)),
			p.log(c, log),
			[]string{" " + p.sentence(c.Theme)},
			p.found(c),
			[]string{" " + p.scrubber(c.Theme, c.Width-2)})
	}
	return screen.Page(c,
		screen.Header(c, c.Theme.Paint(theme.Dim, "Compare ")+text.Safe(p.title), position),
		body,
		screen.Footer(c, screen.Short(stepper.EventKey, "event"), screen.Short(differenceKey, "difference"), screen.Short(onlyKey, "pane"),
			screen.BackKey, p.ifOtherRuns(screen.Short(sideKey, "change")), p.ifOtherRuns(screen.Short(MatrixKey, "matrix"))))
}

// name draws a side's heading: its run and the outcome.
func (p *Pair) name(c screen.Canvas, side int) string {
	name := " " + c.Theme.Paint(theme.Title, text.Safe(p.runs[p.chosen[side]].label))
	if p.both != nil {
		t := p.both.sides[side].Trace()
		name += "  " + outcome(c.Theme, t)
		if left := t.Summary.GoroutinesLeft; left > 0 {
			name += c.Theme.Paint(theme.Leaked, fmt.Sprintf("  %d leaked", left))
		}
		if whose := p.both.sides[side].Collector(); whose != "" {
			name += c.Theme.Paint(theme.Dim, "  "+whose+" collector")
		}
	}
	return text.Fit(name, half(c, side))
}

func (p *Pair) panes(c screen.Canvas, side, height int) []string {
	if height == 0 {
		return nil
	}
	set, event := p.both.sets[side], int(p.both.rows[p.row].At[side])
	draw := func(height int, names ...pane.Name) []string {
		return text.Paint(c.Theme, set.Picture(set.Arrange(pane.Plan{Panes: names}, half(c, side), height), event, pane.View{}))
	}
	// The lanes have the same height on both sides. Below them, each side shows its own trace's panes.
	const leastBelow = 6
	lanes := max(p.both.sets[0].Height(pane.Runs, half(c, 0)), p.both.sets[1].Height(pane.Runs, half(c, 1)))
	if p.only == "" && p.both.ofTrial {
		return draw(height, p.both.relevantPanes()...)
	}
	if p.only != "" || height-lanes < leastBelow {
		return draw(height, cmp.Or(p.only, pane.Runs))
	}
	others := slices.DeleteFunc(set.Defaults(), func(name pane.Name) bool { return name == pane.Runs })
	if p.engines {
		others = []pane.Name{pane.Code}
	}
	return slices.Concat(draw(lanes, pane.Runs), draw(height-lanes, others...))
}

// log draws the rows around the current one, with a sign between the sides.
func (p *Pair) log(c screen.Canvas, height int) []string {
	columns, rows := text.Inside(c.Width, height)
	first := screen.Window(p.row, len(p.both.rows), rows)
	var lines []string
	for i := first; i < min(first+rows, len(p.both.rows)); i++ {
		sign := c.Theme.Paint(theme.Border, "│")
		if p.both.rows[i].Differs {
			sign = c.Theme.Paint(theme.Warning, "≠")
		}
		line := text.Fit(p.logEntry(c.Theme, i, 0), max(half(c, 0)-5, 0)) + " " + sign + " " + p.logEntry(c.Theme, i, 1)
		if i == p.both.first {
			line = text.Spread(line, c.Theme.Paint(theme.Warning, " ◀ first"), columns-2)
		}
		lines = append(lines, screen.Row(c.Theme, line, columns, i == p.row))
	}
	return text.Box{Title: "Events"}.Draw(c.Theme, lines, c.Width, height)
}

// logEntry describes one side's event in a row. Future events are dimmed.
func (p *Pair) logEntry(t theme.Theme, row, side int) string {
	r := p.both.rows[row]
	if !r.Moved[side] {
		return ""
	}
	e := p.both.sides[side].Trace().At(int(r.At[side]))
	kind, detail := strings.ReplaceAll(string(e.Kind), "_", " "), " "+text.Safe(details(e))
	if row > p.row {
		return t.Paint(theme.Dim, kind+detail)
	}
	return t.Paint(pane.RoleOf(e), kind) + detail
}

func details(e tracer.Event) string {
	var words []string
	switch e.Kind {
	case tracer.Enter:
		return strings.TrimSpace(fmt.Sprintf("run %d %s", e.Run, e.Function))
	case tracer.Parked, tracer.Exited:
		if words = []string{"", string(e.State)}; e.Goroutine != 0 { // JavaScript has none
			words[0] = fmt.Sprintf("g%d", e.Goroutine)
		}
	case tracer.Warning, tracer.Crash, tracer.Stop:
		return string(e.Code)
	case tracer.Interrupt:
		return e.Step
	case tracer.Held:
		return timeline.PathOf(e)
	case tracer.Defer, tracer.Recover:
		words = []string{"in", e.Text, string("(" + e.State + ")")}
	case tracer.Deploy:
		return e.Text
	case tracer.Effect, tracer.EffectLoad:
		words = []string{e.Text, e.Value, string(e.State)}
	default:
		words = []string{e.Step, string(e.State), e.Value, e.Text}
	}
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " ")
}

func (p *Pair) sentence(t theme.Theme) string {
	switch first := p.both.first; {
	case first < 0 && p.both.ofTrial:
		return t.Paint(theme.Good, "Apart from replaying, the two runs do the same.")
	case first < 0:
		return t.Paint(theme.Good, "The two runs do the same, event for event.")
	case p.row < first:
		return fmt.Sprintf("The same so far. They first differ at event %d.", first+1)
	case p.row == first:
		return t.Paint(theme.Warning, "≠ They first differ here.")
	case p.both.rows[p.row].Differs:
		return fmt.Sprintf("They differ here. They first differed at event %d.", first+1)
	default:
		return fmt.Sprintf("The same again. They first differed at event %d.", first+1)
	}
}

func (p *Pair) scrubber(t theme.Theme, width int) string {
	cell := func(row int) int { return row * (width - 1) / max(len(p.both.rows)-1, 1) }
	here := cell(p.row)
	bar := t.Paint(theme.Accent, text.Repeat("━", here)+"●") + t.Paint(theme.Border, text.Repeat("─", width-here-1))
	if first := cell(p.both.first); p.both.first >= 0 && first != here && width > 0 {
		bar = text.Cut(bar, 0, first) + t.Paint(theme.Warning, "≠") + text.Cut(bar, first+1, width)
	}
	return bar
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
