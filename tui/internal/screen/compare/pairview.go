package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"reentry/tracer"
	"reentry/tui/internal/screen"
	"reentry/tui/internal/screen/stepper"
	"reentry/tui/internal/view/pane"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
	"reentry/tui/internal/view/timeline"
)

// A pairLayout divides the height. From the top: the names of the runs, their
// panes, the log of events in a box, a sentence, any finding and the scrubber.
type pairLayout struct {
	widths          [2]int
	panes, log      int // heights
	logTop, logRows int // of the log's content, on the screen
}

func (p *Pair) arrange(c screen.Canvas) pairLayout {
	room := max(screen.Body(c).Height-3-len(p.found(c)), 0)
	l := pairLayout{widths: [2]int{c.Width / 2, c.Width - c.Width/2}, log: min(max(room*2/5, 5), 18, room)}
	if p.only != "" || p.subject.Engines {
		l.log = min(5, room)
	}
	l.panes = room - l.log
	_, l.logRows = text.Inside(c.Width, l.log)
	l.logTop = 2 + l.panes + (l.log-l.logRows)/2
	return l
}

// View implements [screen.Screen].
func (p *Pair) View(c screen.Canvas) string {
	l, position := p.arrange(c), c.Theme.Paint(theme.Running, "running…")
	body := []string{p.name(c, 0, l.widths[0]) + p.name(c, 1, l.widths[1])}
	switch {
	case p.err != nil:
		position = ""
		body = append(append(body, ""), text.Indent(" ", screen.Prose(p.err.Error(), max(c.Width-2, 1)))...)
	case p.both != nil && len(p.both.rows) > 0:
		position = screen.Fact(c, "event", fmt.Sprintf("%d/%d", p.row+1, len(p.both.rows)))
		body = slices.Concat(body,
			text.Beside(p.panes(c, 0, l), p.panes(c, 1, l)),
			p.log(c, l),
			[]string{" " + p.sentence(c.Theme)},
			p.found(c),
			[]string{" " + p.scrubber(c.Theme, c.Width-2)})
	}
	return screen.Page(c,
		screen.Header(c, c.Theme.Paint(theme.Dim, "Compare ")+text.Safe(p.subject.Title), position),
		strings.Join(body, "\n"),
		screen.Footer(c, screen.Short(stepper.EventKey, "event"), screen.Short(differenceKey, "difference"), screen.Short(onlyKey, "pane"),
			screen.BackKey, p.ifOtherRuns(screen.Short(sideKey, "change")), p.ifOtherRuns(screen.Short(MatrixKey, "matrix"))))
}

// name draws a side's heading: its run and the outcome.
func (p *Pair) name(c screen.Canvas, side, width int) string {
	name := " " + c.Theme.Paint(theme.Title, text.Safe(p.subject.Runs[p.chosen[side]].Label))
	if p.both != nil {
		t := p.both.sides[side].Trace()
		name += "  " + stepper.Outcome(c.Theme, t)
		if left := t.Summary.GoroutinesLeft; left > 0 {
			name += c.Theme.Paint(theme.Leaked, fmt.Sprintf("  %d leaked", left))
		}
		if whose := p.both.sides[side].Collector(); whose != "" {
			name += c.Theme.Paint(theme.Dim, "  "+whose+" collector")
		}
	}
	return text.Fit(name, width)
}

func (p *Pair) panes(c screen.Canvas, side int, l pairLayout) []string {
	if l.panes == 0 {
		return nil
	}
	set, event := p.both.sets[side], int(p.both.rows[p.row].At[side])
	width := l.widths[side]
	draw := func(height int, names ...pane.Name) []string {
		return text.Paint(c.Theme, set.Picture(set.Arrange(pane.Plan{Panes: names}, width, height), event, pane.View{}))
	}
	// The lanes have the same height on both sides. Below them, each side shows its own trace's panes.
	const leastBelow = 6
	lanes := max(p.both.sets[0].Height(pane.Runs, l.widths[0]), p.both.sets[1].Height(pane.Runs, l.widths[1]))
	if p.only == "" && p.both.ofTrial {
		return draw(l.panes, p.both.relevantPanes()...)
	}
	if p.only != "" || l.panes-lanes < leastBelow {
		return draw(l.panes, cmp.Or(p.only, pane.Runs))
	}
	others := slices.DeleteFunc(set.Defaults(), func(name pane.Name) bool { return name == pane.Runs })
	if p.subject.Engines {
		others = []pane.Name{pane.Code}
	}
	return slices.Concat(draw(lanes, pane.Runs), draw(l.panes-lanes, others...))
}

// log draws the rows around the current one, with a sign between the sides.
func (p *Pair) log(c screen.Canvas, l pairLayout) []string {
	columns, _ := text.Inside(c.Width, l.log)
	half := max(l.widths[0]-5, 0)
	first := screen.Window(p.row, len(p.both.rows), l.logRows)
	var lines []string
	for i := first; i < min(first+l.logRows, len(p.both.rows)); i++ {
		sign := c.Theme.Paint(theme.Border, "│")
		if p.both.rows[i].Differs {
			sign = c.Theme.Paint(theme.Warning, "≠")
		}
		line := text.Fit(p.logEntry(c.Theme, i, 0), half) + " " + sign + " " + p.logEntry(c.Theme, i, 1)
		if i == p.both.first {
			line = text.Spread(line, c.Theme.Paint(theme.Warning, " ◀ first"), columns-2)
		}
		lines = append(lines, screen.Row(c.Theme, line, columns, i == p.row))
	}
	return text.Box{Title: "Events"}.Draw(c.Theme, lines, c.Width, l.log)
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
