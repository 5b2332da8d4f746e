// Package compare shows runs of one workflow side by side: two that step
// together, or all of them in a matrix. Every run is made when its screen opens.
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

	"reentry/lessons"
	"reentry/sim/lab"
	"reentry/tracer"
	"reentry/tui/internal/flow/walk"
	"reentry/tui/internal/screen"
	"reentry/tui/internal/screen/stepper"
	"reentry/tui/internal/view/pane"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
	"reentry/tui/internal/view/timeline"
)

// The keys that open a [Subject.Menu] and a [Subject.Matrix].
var (
	Key       = screen.Bind("c", "compare two runs", "c")
	MatrixKey = screen.Bind("m", "matrix of interrupts", "m")
)

// A run is one way to run a workflow.
type run struct {
	label    string
	scenario lessons.Scenario
}

// A Subject is a workflow and the ways to run it.
type Subject struct {
	work    *screen.Work
	runner  lessons.Runner
	title   string
	runs    []run // at least one
	engines bool  // the runs differ in their engine, whose source then matters most
	current int   // the one on the screen beneath
}

// Interrupts returns the subject that runs a scenario under each of its interrupts.
func Interrupts(work *screen.Work, title string, s lessons.Scenario, r lessons.Runner) Subject {
	subject := Subject{work: work, runner: r, title: title}
	names, current := walk.Interrupts(s)
	if len(names) == 0 {
		subject.Twin(s)
		return subject
	}
	subject.current, subject.engines = slices.Index(names, current), lab.IsEngine(s.Program)
	for _, s.Interrupt = range names {
		subject.runs = append(subject.runs, run{s.Interrupt, s})
	}
	return subject
}

// Twin adds the same workflow in the other language, or on another engine.
func (s *Subject) Twin(twin lessons.Scenario) { s.runs = append(s.runs, run{language(twin), twin}) }

// Runtimes returns the screen that compares a run on goja with the same run in Node.
func Runtimes(work *screen.Work, title string, onGoja, inNode lessons.Scenario, r lessons.Runner) *Pair {
	return Subject{work: work, runner: r, title: title, runs: []run{{"goja", onGoja}, {"Node", inNode}}}.pair(1)
}

// pair returns the screen for the current run and another.
func (s Subject) pair(other int) *Pair { return &Pair{Subject: s, chosen: [2]int{s.current, other}} }

func language(s lessons.Scenario) string {
	switch {
	case s.Runtime == lab.Node:
		return cmp.Or(s.Package, "Node")
	case lab.Language(s.Program.File) == "js":
		return "JavaScript"
	}
	return "Go"
}

func (s Subject) execute(ctx context.Context, r run) (*timeline.Timeline, error) {
	r.scenario.Lines = false // watching variables would change what is compared
	return walk.Timelines(s.runner)(ctx, r.scenario)
}

// Menu asks which run to compare with the current one, and opens the pair.
func (s Subject) Menu() screen.Screen {
	if len(s.runs) < 2 {
		return screen.Notice("Compare", "Nothing interrupts this program and it has no version in another language, so there is no other run to compare it with.")
	}
	var items []screen.Item
	for i, other := range s.runs {
		if i != s.current {
			items = append(items, screen.Item{Label: other.label, Answer: func() screen.Screen { return s.pair(i) }})
		}
	}
	items = append(items, screen.Item{Label: "all of them", Detail: "in a matrix", Answer: s.Matrix})
	return screen.NewMenu("Compare "+s.runs[s.current].label+" with", items)
}

// outcome returns how a trace ends, in a sign and a word.
func outcome(t theme.Theme, trace *tracer.Trace) string {
	switch trace.Summary.Outcome {
	case tracer.Completed:
		return t.Paint(theme.Good, "✓ completed")
	case tracer.Waiting:
		return t.Paint(theme.Parked, "◷ waiting")
	case "":
		return t.Paint(theme.Warning, "⚠ cut off")
	default:
		return t.Paint(theme.Bad, "✗ "+text.Safe(string(trace.Summary.Outcome)))
	}
}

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
			f.saved = e.Value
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
