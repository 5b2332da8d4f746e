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
