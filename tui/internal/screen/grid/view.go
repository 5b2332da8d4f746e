package grid

import (
	"fmt"
	"slices"
	"strings"

	"reentry/sim/verify"
	"reentry/tui/internal/flow/faults"
	"reentry/tui/internal/screen"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
	"reentry/tui/internal/view/timeline"
)

// View implements [screen.Screen].
func (g *Screen) View(c screen.Canvas) string {
	running, found := g.running.Running(), len(g.findings()) > 0
	title := c.Theme.Paint(theme.Dim, "Verify ") + text.Safe(g.opts.Program.File)
	if g.opts.Old != nil {
		title += c.Theme.Paint(theme.Dim, ", deployed over the old code")
	}
	turn := "findings"
	if g.at.row == nil {
		turn = "grid"
	}
	return screen.Page(c, screen.Header(c, title, g.state(c.Theme)), g.draw(c), screen.Footer(c,
		screen.When(g.Tried > 0, screen.Short(openKey, "open")), screen.When(running, screen.Short(stopKey, "stop")),
		screen.When(found, screen.Short(nextKey, "next ✗")), screen.When(found, screen.Short(focusKey, turn)),
		screen.When(!running, screen.Short(againKey, "again")), screen.BackKey, screen.When(g.report != nil, screen.Short(reportKey, "report"))))
}

func (g *Screen) state(t theme.Theme) string {
	count := timeline.Number(g.Tried) + " of " + timeline.Number(g.Planned)
	switch {
	case g.outdated:
		return t.Paint(theme.Warning, "⚠ stale")
	case g.stopped:
		return t.Paint(theme.Warning, "stopped at "+count)
	case g.err != nil:
		return ""
	case g.report != nil:
		return timeline.Number(g.Tried) + t.Paint(theme.Dim, " schedules")
	case g.Tried == 0:
		return t.Paint(theme.Running, "starting…")
	}
	const width = 12
	done := width * g.Tried / g.Planned
	return t.Paint(theme.Running, text.Repeat("━", done)) + t.Paint(theme.Border, text.Repeat("─", width-done)) + " " + count
}

// draw lays out the body: a caution, the grid, the findings, and what was covered.
func (g *Screen) draw(c screen.Canvas) []string {
	t, room := c.Theme, screen.Body(c).Height
	if g.err != nil {
		return slices.Concat([]string{"", " " + t.Paint(theme.Bad, "✗ Not verified"), ""}, screen.Paragraph(c, g.err.Error()))
	}
	caution := t.Paint(theme.Dim, faults.Caution+" They send and write nothing.")
	if g.outdated {
		caution = t.Paint(theme.Warning, "The file was saved, so this search is of an older version. r verifies it again.")
	}
	var covered []string
	if g.report != nil {
		covered = screen.Paragraph(c, g.report.Summary())
	}
	columns, _ := text.Inside(c.Width, room)
	const minFindings = 7                           // rows
	gridFrame := 2 + len(g.drawGrid(c, columns, 0)) // all its rows but the steps'
	room -= 1 + len(covered)
	findings, chosen := g.drawFindings(t, columns)
	steps := max(min(len(g.Steps), room-gridFrame-min(max(len(findings)+2, minFindings), max(room/3, minFindings))), min(len(g.Steps), 3))
	grid := text.Box{Title: "Steps against faults", Note: g.legend(t, steps), Focused: g.at.row != nil}.Draw(t, g.drawGrid(c, columns, steps), c.Width, steps+gridFrame)

	below := max(room-steps-gridFrame, 0)
	_, rows := text.Inside(c.Width, below)
	box := text.Box{Title: "Findings", Focused: g.at.row == nil}
	if found := len(g.findings()); found > 0 {
		box.Detail = text.In(theme.Bad, fmt.Sprint(" ✗ ", found))
	}
	if len(findings) > rows {
		box.Note = t.Paint(theme.Key, "!") + " more"
	}
	if box.Focused {
		box.Note = strings.TrimSpace(fmt.Sprintf("%d of %d  %s", g.at.finding+1, len(g.findings()), box.Note))
	}
	top := max(min(chosen, len(findings)-rows), 0) // the chosen finding is first, unless that would leave rows empty
	return slices.Concat([]string{" " + caution}, grid, box.Draw(t, findings[top:], c.Width, below), covered)
}

func (s *search) legend(t theme.Theme, shown int) string {
	legend := t.Paint(theme.Bad, "✗") + " went wrong  " + t.Paint(theme.Saved, "○") + " nothing found  · not tried"
	if shown < len(s.Steps) {
		first := s.firstStep(shown)
		legend += fmt.Sprintf("  ↑/↓ %d-%d of %d", first+1, first+shown, len(s.Steps))
	}
	return legend
}

func (s *search) firstStep(shown int) int {
	at := slices.Index(s.Steps, s.at.row)
	if at < 0 {
		at = len(s.Steps) // the cursor left them by the last
	}
	return screen.Window(at, len(s.Steps), shown)
}

// heading splits a fault's name over two lines. Neighboring columns share the first.
func heading(fault verify.Fault) (group, name string) {
	space := strings.Index(string(fault), " ")
	return string(fault[:max(space, 0)]), string(fault[space+1:])
}

func (s *search) drawGrid(c screen.Canvas, width, shown int) (lines []string) {
	const wholeName, roomy = "whole run", 30
	t, kinds, spare := c.Theme, s.Faults(nil), width
	widths := make([]int, len(kinds))
	for i, fault := range kinds {
		_, name := heading(fault)
		widths[i] = text.Width(name) + 1
		spare -= widths[i]
	}
	names := len(wholeName) + 1
	for _, r := range s.Steps {
		names = max(names, min(text.Width(text.Safe(r.Step))+2, spare, 32))
	}
	for i := range widths {
		widths[i] += max(min((spare-names)/len(widths), 10-widths[i]), 0)
	}

	groups, heads, span := text.Spaces(names), text.Spaces(names), 0
	for i, fault := range kinds {
		group, name := heading(fault)
		heads, span = heads+text.Center(name, widths[i]), span+widths[i]
		if i+1 == len(kinds) || !strings.HasPrefix(string(kinds[i+1]), group+" ") {
			groups, span = groups+brace(t, group, span), 0
		}
	}
	lines = []string{groups, t.Paint(theme.Dim, heads)}

	for _, r := range s.Steps[s.firstStep(shown):][:shown] {
		line := s.rowName(t, r, text.Safe(r.Step), names)
		for i, fault := range kinds {
			line += text.Center(s.sign(t, position{row: r, fault: fault}), widths[i])
		}
		lines = append(lines, line)
	}
	line := s.rowName(t, &s.Whole, wholeName, names)
	for _, fault := range s.Faults(&s.Whole) {
		at := position{row: &s.Whole, fault: fault}
		line += s.sign(t, at) + t.Paint(theme.Dim, fmt.Sprintf("%s (%d)  ", fault, at.square().Tried))
	}
	if lines = append(lines, strings.TrimRight(line, " ")); c.Height >= roomy {
		lines = append(lines, t.Paint(theme.Border, text.Repeat("┄", width)))
	}
	what, trial := s.explain(t)
	lines = append(lines, what, t.Paint(theme.Dim, text.Safe(faults.Actions(trial))))
	return lines
}

// brace sets a group's name over its columns.
func brace(t theme.Theme, group string, width int) string {
	rule := width - text.Width(group) - 4
	if group == "" || rule < 2 {
		return t.Paint(theme.Dim, text.Center(group, width))
	}
	return " " + t.Paint(theme.Border, text.Repeat("─", rule/2)) + " " + t.Paint(theme.Strong, group) + " " + t.Paint(theme.Border, text.Repeat("─", rule-rule/2)) + " "
}

func (s *search) rowName(t theme.Theme, r *faults.Row, name string, width int) string {
	role := theme.Text
	if r == s.at.row {
		role = theme.Accent
	} else if r == &s.Whole {
		role = theme.Dim
	}
	return text.Fit(t.Paint(role, text.Truncate(name, width-1)), width)
}

func look(s *faults.Square) (role theme.Role, sign string) {
	switch {
	case s == nil:
		return theme.Border, "·"
	case s.Wrong > 0:
		return theme.Bad, "✗"
	}
	return theme.Saved, "○"
}

// sign draws a square in three cells. Brackets are the cursor, so that it needs no color.
func (s *search) sign(t theme.Theme, at position) string {
	sign := t.Paint(look(at.square()))
	if at != s.at {
		return " " + sign + " "
	}
	return t.Highlight(theme.Selection, t.Paint(theme.Accent, "[")+sign+t.Paint(theme.Accent, "]"))
}

var meanings = map[verify.Fault]string{
	verify.KillBefore:  "Killed before %s runs",
	verify.KillBetween: "Killed after %s runs, before it is saved",
	verify.KillAfter:   "Killed after %s is saved",
	verify.FailOnce:    "The first attempt at %s fails",
	verify.FailAlways:  "Every attempt at %s fails",
	verify.EventEarly:  "The event comes before %s waits",
	verify.EventLate:   "The event comes after %s timed out",
	verify.EventNever:  "The event for %s never comes",
	verify.Reordered:   "Of the parallel steps, %s finishes first",
	verify.Deployed:    "The old code stops at %s, and the new code continues",
	verify.Replayed:    "The workflow is replayed",
	verify.MovedClock:  "It is replayed at another time",
	verify.Combined:    "Two or three faults at once",
}

// explain says what the cursor is on, and returns the trial that Enter opens.
func (s *search) explain(t theme.Theme) (string, verify.Trial) {
	if s.at.row == nil {
		f := s.findings()[s.at.finding]
		return "The smallest run that shows " + t.Paint(theme.Bad, text.Safe(string(f.Code))) + ":", f.Trial
	}
	square := s.at.square()
	if square == nil {
		return t.Paint(theme.Dim, "No such schedule has been run."), verify.Trial{}
	}
	role, _ := look(square)
	step := t.Paint(theme.Code, text.Truncate(text.Safe(s.at.row.Step), 20))
	return strings.Replace(meanings[s.at.fault], "%s", step, 1) + ": " + t.Paint(role, text.Safe(square.Verdict())), square.Sample.Trial
}

// drawFindings also returns the line where the chosen finding starts.
func (s *search) drawFindings(t theme.Theme, width int) (lines []string, chosen int) {
	width = max(min(width, 110), 1)
	dim := func(remark string) []string { return screen.Repaint(t, theme.Dim, screen.Prose(remark, width)) }
	if s.report == nil {
		return dim("They are listed when the search ends, one for each cause."), 0
	}
	for i, f := range s.report.Findings {
		at, head := position{finding: i}, t.Paint(theme.Bad, timeline.LineIn(f.File, f.Line)+", "+text.Safe(string(f.Code)))
		head = text.Spread(head, t.Paint(theme.Dim, "lesson: ")+f.Lesson(), width-2)
		if at == s.at {
			chosen = len(lines)
		}
		lines = slices.Concat(lines, []string{screen.Row(t, head, width, at == s.at)}, text.Hang("  ", text.Safe(f.Text), width))
	}
	if len(s.report.Findings) == 0 {
		lines = append(lines, "None in the schedules that were tried.")
	}
	for _, note := range faults.Notes(*s.report) {
		lines = append(lines, dim(note)...)
	}
	return lines, chosen
}

func (s *search) wholeReport(t theme.Theme, width int) []string {
	findings, _ := s.drawFindings(t, width)
	return slices.Concat(findings, []string{""}, screen.Prose(s.report.Summary(), max(min(width, 110), 1)))
}
