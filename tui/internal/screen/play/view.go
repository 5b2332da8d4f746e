package play

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"reentry/tui/internal/flow/playground"
	"reentry/tui/internal/screen"
	"reentry/tui/internal/screen/editor"
	"reentry/tui/internal/view/markdown"
	"reentry/tui/internal/view/pane"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
	"reentry/tui/internal/view/timeline"
)

// An area is a part of the screen. One with no height is not shown.
type area struct{ x, y, width, height int }

func (a area) contains(m tea.Mouse) bool {
	return a.x <= m.X && m.X < a.x+a.width && a.y <= m.Y && m.Y < a.y+a.height
}

// on returns the canvas of the area.
func (a area) on(c screen.Canvas) screen.Canvas {
	c.Width, c.Height = a.width, a.height
	return c
}

// cut takes rows off the top of a.
func (a *area) cut(rows int) area {
	top := *a
	top.height = max(min(rows, a.height), 0)
	a.y, a.height = a.y+top.height, a.height-top.height
	return top
}

// A layout has the editor over its report, and the task over the trace. The
// second pair is on the right of a wide screen, and else below.
type layout struct {
	suggestion, editor, report, task, trace area
	wide                                    bool
}

const (
	wideFrom   = 120 // columns
	leastTrace = 8   // rows: three runs in their box, a sentence and the scrubber
	leastTask  = 5
)

// arrange lays the screen out, and gives the editor its size.
func (p *model) arrange(c screen.Canvas) layout {
	rest := area{y: 1, width: c.Width, height: screen.Body(c).Height}
	if p.stepper.Zoomed() && !p.editing {
		return layout{trace: rest}
	}
	at := layout{suggestion: rest.cut(len(p.viewSuggestion(c)))}
	switch {
	case c.Width >= wideFrom:
		left := rest
		left.width = min(max(c.Width/2, 72), 100)
		rest.x, rest.width, at.wide = left.width, c.Width-left.width, true
		at.editor = left.cut(left.height - len(p.report(c.Theme, left.width, left.height/3)))
		at.report = left
	default:
		report := len(p.report(c.Theme, c.Width, max(rest.height/5, 1)))
		at.editor = rest.cut(rest.height - report - p.below(c, rest.height-report))
		at.report = rest.cut(report)
	}
	at.task = rest.cut(p.taskRows(c, rest))
	at.trace = rest
	p.editor.SetSize(text.Inside(at.editor.width, at.editor.height))
	return at
}

// below returns how many of the rows go under the editor of a narrow screen.
// The focused part gets more.
func (p *model) below(c screen.Canvas, rows int) int {
	share := rows * 3 / 5
	if p.editing {
		share = rows * 2 / 5
	}
	if p.editing && share < leastTask {
		return 0
	}
	if e := p.exercise; e != nil && !e.behind {
		if task := e.height(c.Theme, c.Width); task+leastTrace > share || !p.hasTrace() {
			return min(task, share)
		}
	}
	return share
}

// taskRows shares an area between the task and the trace, or gives it to one.
func (p *model) taskRows(c screen.Canvas, room area) int {
	if p.exercise == nil {
		return 0
	}
	wanted := p.exercise.height(c.Theme, room.width)
	switch rows := min(wanted, room.height/2); {
	case !p.hasTrace(): // the task gets all of it
	case room.height-wanted >= leastTrace:
		return wanted
	case rows >= 2*leastTask:
		return rows
	case p.exercise.behind:
		return 0
	}
	return room.height
}

// View implements [screen.Screen].
func (p *model) View(c screen.Canvas) string {
	at := p.arrange(c)
	first := slices.Concat(p.viewEditor(at.editor.on(c)),
		text.Block(p.report(c.Theme, at.report.width, at.report.height), at.report.width, at.report.height))
	var second []string
	if at.task.height > 0 {
		second = p.exercise.view(at.task.on(c))
	}
	second = append(second, p.viewTrace(at.trace.on(c))...)
	body := slices.Concat(first, second)
	if at.wide {
		body = text.Beside(first, second)
	}
	body = slices.Concat(p.viewSuggestion(c)[:at.suggestion.height], body)
	return screen.Page(c, p.header(c), body, p.footer(c, at))
}

func (p *model) header(c screen.Canvas) string {
	state := ""
	switch {
	case p.running():
		state = c.Theme.Paint(theme.Running, "running"+text.Fit(strings.Repeat(".", 1+p.ticks%3), 3))
	case p.session.Stale():
		state = c.Theme.Paint(theme.Warning, "⚠ stale")
	case p.exercise == nil:
		state = p.stepper.Position(c)
	}
	title := text.Safe(p.session.Title)
	if p.exercise != nil && p.exercise.Passed() {
		title += " " + c.Theme.Paint(theme.Good, "✓")
	}
	if p.exercise != nil {
		return screen.Header(c, title, screen.Fact(c, "interrupt", p.session.Interrupt), state)
	}
	return screen.Header(c, title, screen.Fact(c, "interrupt", p.session.InForce),
		screen.Fact(c, "function", timeline.Excerpt(p.session.Function, 24)), screen.Fact(c, "collector", p.stepper.Timeline.Collector()), state)
}

func (p *model) viewEditor(c screen.Canvas) []string {
	if c.Height == 0 {
		return nil
	}
	if p.inAnotherFile() {
		return text.Paint(c.Theme, p.stepper.Panes.Draw(pane.Code, p.stepper.Event, c.Width, c.Height, pane.View{}))
	}
	box := text.Box{Title: text.Safe(p.doc.name()), Note: "enter to edit", Focused: p.editing}
	if path := text.Safe(p.doc.path); text.Width(path) < c.Width-20 {
		box.Title = path
	}
	if p.unsaved() {
		box.Title += c.Theme.Paint(theme.Warning, " ● unsaved")
	}
	if p.editing {
		line, column := p.editor.Cursor()
		box.Note = fmt.Sprintf("editing  %d:%d", line, column)
	}
	return box.Draw(c.Theme, p.editor.View(c.Theme, p.marks(), p.editing), c.Width, c.Height)
}

// inAnotherFile reports whether an imported file replaces the editor, because the
// current event is in it. The last event, where a trace opens, always shows the editor.
func (p *model) inAnotherFile() bool {
	t, event := p.stepper.Timeline, p.stepper.Event
	return !p.editing && p.session.Err == nil && event < t.Len()-1 && t.At(event).Code().Imported != ""
}

// marks flags the lines of the current event, of the goroutines that are parked
// at it, and of the findings.
func (p *model) marks() map[int]editor.Mark {
	marks := map[int]editor.Mark{}
	if shown := p.session.Shown; !p.session.Stale() && shown.InProgram(p.stepper.Event) {
		state, moved := shown.Timeline.At(p.stepper.Event), playground.MapLines(shown.Program.Source, p.editor.Text())
		for line := 1; line <= strings.Count(shown.Program.Source, "\n")+1; line++ {
			if parked, _ := state.ParkedOn("", line); parked > 0 {
				marks[moved(line)] = editor.Parked
			}
		}
		marks[p.currentLine()] = editor.Current
	}
	for _, f := range p.findings() {
		mark := editor.Warning
		if f.Level == playground.Error {
			mark = editor.Error
		}
		marks[f.Line] = max(marks[f.Line], mark)
	}
	return marks
}

// currentLine returns the editor's line for the current event, or 0.
func (p *model) currentLine() int {
	shown, event := p.session.Shown, p.stepper.Event
	if !shown.InProgram(event) || shown.Timeline.At(event).Event.File != "" {
		return 0
	}
	return playground.MapLines(shown.Program.Source, p.editor.Text())(shown.Timeline.At(event).Event.Line)
}

func (p *model) viewTrace(c screen.Canvas) []string {
	switch {
	case c.Height == 0:
		return nil
	case p.session.Shown.Timeline == nil:
		columns, _ := text.Inside(c.Width, c.Height)
		waiting := text.Wrap(c.Theme.Paint(theme.Dim, "The trace will be here once the file has run."), max(columns, 1))
		return text.Box{Title: "Trace"}.Draw(c.Theme, waiting, c.Width, c.Height)
	}
	lines := text.Block(p.stepper.View(c), c.Width, c.Height)
	if !p.session.Stale() {
		return lines
	}
	screen.Repaint(c.Theme, theme.Dim, lines)
	const label = " stale: from the last version that ran "
	if room := c.Width - text.Width(label) - 2; room > 0 {
		lines[0] = text.Cut(lines[0], 0, room) + c.Theme.Paint(theme.Warning, label) + text.Cut(lines[0], c.Width-2, c.Width)
	}
	return lines
}

// viewSuggestion draws what the lesson said to try, in at most a fifth of the screen.
func (p *model) viewSuggestion(c screen.Canvas) (lines []string) {
	if p.session.Suggestion == "" {
		return nil
	}
	for _, line := range markdown.Render(c.Theme, p.session.Suggestion, max(c.Width-4, 1)) {
		lines = append(lines, text.Fit(c.Theme.Paint(theme.Accent, " ▌ ")+line, c.Width))
	}
	return lines[:min(len(lines), c.Height/5)]
}

var levelStyles = [...]struct {
	glyph string
	role  theme.Role
}{
	playground.Info: {"·", theme.Accent}, playground.Success: {"✓", theme.Good}, playground.Warning: {"▲", theme.Warning}, playground.Error: {"✗", theme.Bad},
}

func drawFinding(t theme.Theme, f playground.Finding, width int) []string {
	switch f.Next {
	case playground.RunAgain:
		f.Text += " Press r to go back to it."
	case playground.ChooseFunction:
		f.Label = "F chooses a function"
	}
	const longest = 2000 // a panic's message may be megabytes
	style, lead := levelStyles[f.Level], text.Safe(f.Lead())
	if lead != "" {
		lead = t.Paint(style.role, lead+":") + " "
	}
	body := strings.Join(text.SafeLines(strings.ToValidUTF8(f.Text[:min(len(f.Text), longest)], "")), "\n")
	return text.Hang(t.Paint(style.role, style.glyph)+" ", lead+body, width)
}

func (p *model) inform(message string) { p.notice = playground.Finding{Text: message} }

// complain reports any error, and stays on this screen.
func (p *model) complain(err error) screen.Next {
	if err != nil {
		p.notice = playground.Finding{Level: playground.Error, Text: err.Error()}
	}
	return stay()
}

// findings returns the whole report, the most important entry first.
func (p *model) findings() (all []playground.Finding) {
	if p.notice.Text != "" {
		all = append(all, p.notice)
	}
	if p.outside != nil {
		all = append(all, playground.Finding{Level: playground.Warning, Label: "Changed outside", Text: "the trace is of that version, and your edits are still here. ctrl+s lets you choose."})
	}
	if p.running() && (p.ticks > 1 || p.session.Shown.Timeline == nil) {
		all = append(all, playground.Finding{Text: p.status()})
	} else {
		all = append(all, p.session.Report(p.editor.Text())...)
	}
	if i := slices.IndexFunc(all, func(f playground.Finding) bool { return f.Next == playground.Continue }); i >= 0 && p.offersNext() {
		keys := "Space"
		if p.editing {
			keys = "Esc, then Space,"
		}
		all[i].Text += fmt.Sprintf(" Press %s for %s.", keys, p.exercise.Next())
	}
	if p.watchErr != nil && p.doc.exists {
		all = append(all, playground.Finding{Level: playground.Warning, Text: fmt.Sprintf("Saves from other editors are not detected (%v). Press r after you save.", p.watchErr)})
	}
	return all
}

// visit sends the cursor to the next finding that has a line, if there is one.
func (p *model) visit() bool {
	all := p.findings()
	for n := range all {
		if i := (p.visited + 1 + n) % len(all); all[i].Line > 0 {
			p.visited = i
			p.editor.GoTo(all[i].Line, all[i].Column)
			return true
		}
	}
	return false
}

// report returns the findings in at most rows lines. If they do not fit, it
// starts at the one last visited.
func (p *model) report(t theme.Theme, width, rows int) []string {
	var lines []string
	top := 0
	for i, f := range p.findings() {
		if i == p.visited {
			top = len(lines)
		}
		lines = append(lines, drawFinding(t, f, max(width-2, 1))...)
	}
	if len(lines) > rows && rows > 0 {
		lines = lines[min(top, len(lines)-rows):][:rows]
		more := "  " + t.Paint(theme.Key, "!") + t.Paint(theme.Dim, " more")
		if p.editing {
			more = "  " + t.Paint(theme.Key, "esc !") + t.Paint(theme.Dim, " more")
		}
		lines[rows-1] = text.Spread(lines[rows-1], more, width-2)
	}
	return text.Indent(" ", lines[:min(len(lines), max(rows, 0))])
}

func (p *model) fullReport() screen.Screen {
	return screen.NewReader("Report", func(t theme.Theme, width int) []string {
		var lines []string
		for _, f := range append(p.findings(), playground.Finding{Label: "File", Text: p.doc.path}) {
			lines = append(lines, drawFinding(t, f, min(width, 100))...)
		}
		return lines
	})
}
