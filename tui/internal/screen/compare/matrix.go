package compare

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"reentry/tracer"
	"reentry/tui/internal/screen"
	"reentry/tui/internal/screen/stepper"
	"reentry/tui/internal/view/pane"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
	"reentry/tui/internal/view/timeline"
)

// A matrix is the screen that shows a row for each way to run a workflow. Its cursor is on the current run.
type matrix struct {
	Subject
	entries []entry // one for each run
}

type entry struct {
	task  screen.Task
	found *summary // nil until the run is made
	err   error
}

var (
	openKey  = screen.Bind("enter", "open the run", "enter", "space")
	againKey = screen.Bind("r", "run them again", "r")
)

// Matrix returns the screen that shows all the runs in a table.
func (s Subject) Matrix() screen.Screen { return &matrix{s, make([]entry, len(s.runs))} }

// Init implements [screen.Screen].
func (m *matrix) Init() tea.Cmd {
	subject, cmds := m.Subject, []tea.Cmd{} // a copy, because the cursor moves while the runs are made
	for i, r := range m.runs {
		e := &m.entries[i]
		e.found, e.err = nil, nil
		cmds = append(cmds, e.task.Start(m.work, func(ctx context.Context) tea.Msg {
			found, err := summarize(subject.execute(ctx, r))
			return func() { e.found, e.err = found, err }
		}))
	}
	return tea.Batch(cmds...)
}

// Close implements [screen.Closer].
func (m *matrix) Close() {
	for i := range m.entries {
		m.entries[i].task.Cancel()
	}
}

// Keys implements [screen.Screen].
func (m *matrix) Keys(screen.Canvas, tea.KeyPressMsg) []screen.KeyGroup {
	keys := screen.Group("Matrix", screen.On(openKey, m.open), screen.On(Key, m.Menu), screen.On(againKey, m.Init))
	keys.Bindings = append([]key.Binding{screen.UpKey, screen.DownKey}, keys.Bindings...)
	return []screen.KeyGroup{keys}
}

// Update implements [screen.Screen].
func (m *matrix) Update(_ screen.Canvas, msg tea.Msg) screen.Next {
	m.current = screen.Move(msg, m.current, len(m.entries), len(m.entries))
	if click, ok := msg.(tea.MouseClickMsg); ok {
		if row := click.Y - firstRow; row == m.current {
			return screen.Push(m.open())
		} else if 0 <= row && row < len(m.entries) {
			m.current = row
		}
	}
	return screen.Next{}
}

func (m *matrix) open() screen.Screen {
	if found := m.entries[m.current].found; found != nil {
		return stepper.NewViewer(m.title+": "+m.runs[m.current].label, found.timeline)
	}
	return nil
}

// A summary is what the matrix shows about one run.
type summary struct {
	timeline  *timeline.Timeline
	panes     *pane.Set
	saved     string // what the workflow returned, or else the last result that was saved
	swallowed bool
	unwound   int  // how many runs ended, and so ran their defers
	collected bool // the collector was forced, so what is left is known
}

func summarize(t *timeline.Timeline, err error) (*summary, error) {
	if err != nil {
		return nil, err
	}
	f, trace := &summary{timeline: t, panes: pane.New(t)}, t.Trace()
	entered := map[int]int{} // the goroutine of each run
	unwound, thrown := map[int]bool{}, trace.Header.Language == "js" && trace.Header.Interrupt == "panic"
	for _, e := range trace.All() {
		switch {
		case e.Kind == tracer.Enter:
			entered[e.Run] = e.Goroutine
		case e.Kind == tracer.Return, e.Kind == tracer.Exited && e.Goroutine == entered[e.Run], e.Kind == tracer.Interrupt && thrown:
			unwound[e.Run] = true
		case e.Kind == tracer.MemoSave && e.State != tracer.StateError:
			f.saved = e.found
		case e.Kind == tracer.Warning && e.Code == tracer.CodeSwallowed:
			f.swallowed = true
		case e.Kind == tracer.GC && e.State == tracer.StateForced:
			f.collected = true
		}
	}
	f.unwound, f.saved = len(unwound), cmp.Or(string(trace.Summary.Result), f.saved)
	return f, nil
}

// headings take two lines, so that six columns fit in 80 cells.
var headings = [2][]string{
	{"", "result, and", "", "defers", "promises", "goroutines"},
	{"", "last saved", "swallowed", "ran in", "finalized", "left"},
}

const (
	resultColumn = 1
	firstRow     = 2 + len(headings) // below the header and the border
)

// View implements [screen.Screen].
func (m *matrix) View(c screen.Canvas) string {
	height := len(headings) + len(m.entries) + 2
	columns, _ := text.Inside(c.Width, height)
	body := text.Box{Title: "One workflow, run each way just now", Focused: true}.Draw(c.Theme, m.table(c.Theme, columns), c.Width, height)
	body = append(body, m.preview(c.Rows(screen.Body(c).Height-height))...)
	running := ""
	if slices.ContainsFunc(m.entries, func(e entry) bool { return e.task.Running() }) {
		running = c.Theme.Paint(theme.Running, "running…")
	}
	return screen.Page(c,
		screen.Header(c, c.Theme.Paint(theme.Dim, "Matrix ")+text.Safe(m.title), running),
		body,
		screen.Footer(c, screen.Bind("↑/↓", "choose", "up"), screen.Short(openKey, "open"), screen.Short(Key, "compare"),
			screen.Short(againKey, "run again"), screen.BackKey))
}

func (m *matrix) table(t theme.Theme, width int) []string {
	var rows [][]string
	for _, heading := range headings {
		rows = append(rows, screen.Repaint(t, theme.Dim, slices.Clone(heading)))
	}
	for i, e := range m.entries {
		rows = append(rows, append([]string{t.Paint(theme.Strong, text.Safe(m.runs[i].label))}, cells(t, e)...))
	}
	widths := columnWidths(rows, width-2)
	lines := make([]string, len(rows))
	for i, row := range rows {
		line := ""
		for column, cell := range row {
			line += text.Fit(text.Truncate(cell, widths[column]-1), widths[column])
		}
		lines[i] = screen.Row(t, strings.TrimRight(line, " "), width, i-len(headings) == m.current)
	}
	return lines
}

// columnWidths shrinks the result column if the table is too wide, and otherwise spreads the spare width.
func columnWidths(rows [][]string, width int) []int {
	widths, spare := make([]int, len(headings[0])), width+1 // the last column needs no gap
	for column := range widths {
		for _, row := range rows {
			if column < len(row) {
				widths[column] = max(widths[column], text.Width(row[column])+2)
			}
		}
		spare -= widths[column]
	}
	if spare < 0 {
		const leastResult = 8
		widths[resultColumn] = max(widths[resultColumn]+spare, leastResult)
		return widths
	}
	const mostPadding = 8
	for column := range widths {
		widths[column] += min(spare/len(widths), mostPadding)
	}
	return widths
}

func cells(t theme.Theme, e entry) []string {
	f := e.found
	switch {
	case e.err != nil:
		return []string{t.Paint(theme.Bad, "✗ not run")}
	case f == nil:
		return []string{t.Paint(theme.Dim, "running…")}
	}
	trace := f.timeline.Trace()
	sum, none := trace.Summary, t.Paint(theme.Dim, "n/a")
	result, swallowed, finalized, left := outcome(t, trace), "no", none, none
	if f.saved != "" && sum.Outcome == tracer.Completed {
		result = t.Paint(theme.Good, "✓ ") + timeline.Excerpt(f.saved, 200)
	}
	if f.swallowed {
		swallowed = t.Paint(theme.Bad, "⚠ yes")
	}
	if f.collected {
		gone := f.timeline.End().PromisesGone()
		if finalized = fmt.Sprintf("%d of %d", sum.Finalized, sum.Promises-gone); gone > 0 {
			finalized += t.Paint(theme.Dim, fmt.Sprintf(", %d gone", gone))
		}
		if whose := f.timeline.Collector(); whose == "" {
			left = strconv.Itoa(sum.GoroutinesLeft)
		} else {
			finalized += t.Paint(theme.Dim, " "+whose)
		}
	}
	if sum.GoroutinesLeft > 0 {
		left = t.Paint(theme.Leaked, fmt.Sprintf("⚠ %d", sum.GoroutinesLeft))
	}
	return []string{result, swallowed, fmt.Sprintf("%d of %d runs", f.unwound, sum.Runs), finalized, left}
}

// preview draws the end of the selected run.
func (m *matrix) preview(c screen.Canvas) []string {
	e := &m.entries[m.current]
	switch {
	case e.err != nil:
		return screen.Paragraph(c, e.err.Error())
	case e.found == nil || c.Height < 3:
		return nil
	}
	set, plan := e.found.panes, pane.Plan{Panes: []pane.Name{pane.Runs}}
	for _, name := range slices.Concat([]pane.Name{pane.Output, pane.Warnings}, set.Defaults()) {
		if slices.Contains(set.Defaults(), name) && !slices.Contains(plan.Panes, name) {
			plan.Panes = append(plan.Panes, name)
		}
	}
	return text.Paint(c.Theme, set.Picture(set.Arrange(plan, c.Width, c.Height), e.found.timeline.Len()-1, pane.View{}))
}
