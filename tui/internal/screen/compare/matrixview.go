package compare

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"reentry/tui/internal/screen"
	"reentry/tui/internal/screen/stepper"
	"reentry/tui/internal/view/pane"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
	"reentry/tui/internal/view/timeline"
)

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
func (m *Matrix) View(c screen.Canvas) string {
	height := len(headings) + len(m.entries) + 2
	columns, _ := text.Inside(c.Width, height)
	body := text.Box{Title: "One workflow, run each way just now", Focused: true}.Draw(c.Theme, m.table(c.Theme, columns), c.Width, height)
	body = append(body, m.preview(c.Rows(screen.Body(c).Height-height))...)
	running := ""
	if m.running() {
		running = c.Theme.Paint(theme.Running, "running…")
	}
	return screen.Page(c,
		screen.Header(c, c.Theme.Paint(theme.Dim, "Matrix ")+text.Safe(m.subject.Title), running),
		strings.Join(body, "\n"),
		screen.Footer(c, screen.Bind("↑/↓", "choose", "up"), screen.Short(openKey, "open"), screen.Short(Key, "compare"),
			screen.Short(againKey, "run again"), screen.BackKey))
}

func (m *Matrix) table(t theme.Theme, width int) []string {
	var rows [][]string
	for _, heading := range headings {
		row := slices.Clone(heading)
		for i := range row {
			row[i] = t.Paint(theme.Dim, row[i])
		}
		rows = append(rows, row)
	}
	for i, e := range m.entries {
		rows = append(rows, append([]string{t.Paint(theme.Strong, text.Safe(m.subject.Runs[i].Label))}, cells(t, e)...))
	}
	widths := columnWidths(rows, width-2)
	lines := make([]string, len(rows))
	for i, row := range rows {
		line := ""
		for column, cell := range row {
			line += text.Fit(text.Truncate(cell, widths[column]-1), widths[column])
		}
		lines[i] = screen.Row(t, strings.TrimRight(line, " "), width, i-len(headings) == m.cursor)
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
	f := e.Value
	switch {
	case e.Err != nil:
		return []string{t.Paint(theme.Bad, "✗ not run")}
	case f == nil:
		return []string{t.Paint(theme.Dim, "running…")}
	}
	trace := f.timeline.Trace()
	sum, none := trace.Summary, t.Paint(theme.Dim, "n/a")
	result, swallowed, finalized, left := stepper.Outcome(t, trace), "no", none, none
	if f.saved != "" && f.completed() {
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
func (m *Matrix) preview(c screen.Canvas) []string {
	e := &m.entries[m.cursor]
	switch {
	case e.Err != nil:
		return text.Indent(" ", screen.Prose(e.Err.Error(), max(c.Width-2, 1)))
	case e.Value == nil || c.Height < 3:
		return nil
	}
	set, plan := e.Value.panes, pane.Plan{Panes: []pane.Name{pane.Runs}}
	for _, name := range slices.Concat([]pane.Name{pane.Output, pane.Warnings}, set.Defaults()) {
		if slices.Contains(set.Defaults(), name) && !slices.Contains(plan.Panes, name) {
			plan.Panes = append(plan.Panes, name)
		}
	}
	return text.Paint(c.Theme, set.Picture(set.Arrange(plan, c.Width, c.Height), e.Value.timeline.Len()-1, pane.View{}))
}
