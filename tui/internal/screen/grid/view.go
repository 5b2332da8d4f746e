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

// A picture is lines of text, and where each position is drawn on them.
type picture struct {
	lines  []string
	places []place
}

type place struct {
	position
	x, y, width int
}

// mark records a position on the line that will be added next.
func (p *picture) mark(at position, x, width int) {
	p.places = append(p.places, place{at, x, len(p.lines), width})
}

// frame adds another picture below, in a box, from its line top on.
func (p *picture) frame(c screen.Canvas, box text.Box, inner picture, top int) {
	_, rows := text.Inside(c.Width, c.Height)
	for _, at := range inner.places {
		if top <= at.y && at.y < top+rows {
			p.places = append(p.places, place{at.position, at.x + 2, at.y - top + len(p.lines) + 1, at.width})
		}
	}
	p.lines = append(p.lines, box.Draw(c.Theme, inner.lines[top:], c.Width, c.Height)...)
}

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
	return screen.Page(c, screen.Header(c, title, g.state(c.Theme)), strings.Join(g.draw(c).lines, "\n"), screen.Footer(c,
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
func (g *Screen) draw(c screen.Canvas) (p picture) {
	t, room := c.Theme, screen.Body(c).Height
	prose := func(s string) []string { return text.Indent(" ", screen.Prose(s, max(c.Width-2, 1))) }
	p.lines = []string{" " + t.Paint(theme.Dim, faults.Caution+" They send and write nothing.")}
	if g.outdated {
		p.lines[0] = " " + t.Paint(theme.Warning, "The file was saved, so this search is of an older version. r verifies it again.")
	}
	if g.err != nil {
		p.lines = slices.Concat([]string{"", " " + t.Paint(theme.Bad, "✗ Not verified"), ""}, prose(g.err.Error()))
		return p
	}
	var covered []string
	if g.report != nil {
		covered = prose(g.report.Summary())
	}
	columns, _ := text.Inside(c.Width, room)
	const minFindings = 7                                 // rows
	gridFrame := 2 + len(g.drawGrid(c, columns, 0).lines) // all its rows but the steps'
	room -= 1 + len(covered)
	findings := g.drawFindings(t, columns)
	steps := max(min(len(g.Steps), room-gridFrame-min(max(len(findings.lines)+2, minFindings), max(room/3, minFindings))), min(len(g.Steps), 3))
	p.frame(c.Rows(steps+gridFrame), text.Box{Title: "Steps against faults", Note: g.legend(t, steps), Focused: g.at.row != nil}, g.drawGrid(c, columns, steps), 0)

	below := c.Rows(room - steps - gridFrame)
	_, rows := text.Inside(below.Width, below.Height)
	box, top := text.Box{Title: "Findings", Focused: g.at.row == nil}, 0
	if found := len(g.findings()); found > 0 {
		box.Detail = text.In(theme.Bad, fmt.Sprint(" ✗ ", found))
	}
	if len(findings.lines) > rows {
		box.Note = t.Paint(theme.Key, "!") + " more"
	}
	if i := slices.IndexFunc(findings.places, func(at place) bool { return at.position == g.at }); i >= 0 {
		top = max(min(findings.places[i].y, len(findings.lines)-rows), 0) // the chosen finding is first, unless that would leave rows empty
		box.Note = strings.TrimSpace(fmt.Sprintf("%d of %d  %s", g.at.finding+1, len(g.findings()), box.Note))
	}
	p.frame(below, box, findings, top)
	p.lines = append(p.lines, covered...)
	return p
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

func (s *search) drawGrid(c screen.Canvas, width, shown int) (p picture) {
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
	p.lines = []string{groups, t.Paint(theme.Dim, heads)}

	for _, r := range s.Steps[s.firstStep(shown):][:shown] {
		line := s.rowName(t, r, text.Safe(r.Step), names)
		for i, fault := range kinds {
			p.mark(position{row: r, fault: fault}, text.Width(line), widths[i])
			line += text.Center(s.sign(t, position{row: r, fault: fault}), widths[i])
		}
		p.lines = append(p.lines, line)
	}
	line := s.rowName(t, &s.Whole, wholeName, names)
	for _, fault := range s.Faults(&s.Whole) {
		at := position{row: &s.Whole, fault: fault}
		square := s.sign(t, at) + t.Paint(theme.Dim, fmt.Sprintf("%s (%d)  ", fault, at.square().Tried))
		p.mark(at, text.Width(line), text.Width(square))
		line += square
	}
	if p.lines = append(p.lines, strings.TrimRight(line, " ")); c.Height >= roomy {
		p.lines = append(p.lines, t.Paint(theme.Border, text.Repeat("┄", width)))
	}
	what, trial := s.explain(t)
	p.lines = append(p.lines, what, t.Paint(theme.Dim, text.Safe(faults.Actions(trial))))
	return p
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

func (s *search) drawFindings(t theme.Theme, width int) (p picture) {
	width = max(min(width, 110), 1)
	dim := func(remark string) []string { return screen.Repaint(t, theme.Dim, screen.Prose(remark, width)) }
	if s.report == nil {
		return picture{lines: dim("They are listed when the search ends, one for each cause.")}
	}
	for i, f := range s.report.Findings {
		at, head := position{finding: i}, t.Paint(theme.Bad, timeline.LineIn(f.File, f.Line)+", "+text.Safe(string(f.Code)))
		head = text.Spread(head, t.Paint(theme.Dim, "lesson: ")+f.Lesson(), width-2)
		for _, line := range append([]string{screen.Row(t, head, width, at == s.at)}, text.Hang("  ", text.Safe(f.Text), width)...) {
			p.mark(at, 0, width)
			p.lines = append(p.lines, line)
		}
	}
	if len(s.report.Findings) == 0 {
		p.lines = append(p.lines, "None in the schedules that were tried.")
	}
	for _, note := range faults.Notes(*s.report, s.opts) {
		p.lines = append(p.lines, dim(note)...)
	}
	return p
}

func (s *search) wholeReport(t theme.Theme, width int) []string {
	return slices.Concat(s.drawFindings(t, width).lines, []string{""}, screen.Prose(s.report.Summary(), max(min(width, 110), 1)))
}
