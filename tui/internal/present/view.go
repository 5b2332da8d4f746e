package present

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"charm.land/bubbles/v2/key"

	"reentry/tui/internal/lesson"
	"reentry/tui/internal/markdown"
	"reentry/tui/internal/screen"
	"reentry/tui/internal/text"
	"reentry/tui/internal/theme"
	"reentry/tui/internal/walk"
)

// readable is the most cells that a line of prose should take.
const readable = 76

// View implements [screen.Screen].
func (p *Presenter) View(c screen.Canvas) string {
	body := screen.Body(c)
	if !p.telling() {
		return screen.Page(c, "", p.card(body), screen.Footer(c, p.hints()...))
	}
	return screen.Page(c, p.header(c), p.lesson.Stage().Stepper.View(body), screen.Footer(c, p.hints()...))
}

func (p *Presenter) header(c screen.Canvas) string {
	s, stage := p.deck().slide(), p.lesson.Stage()
	_, interrupt := walk.Interrupts(stage.Page().Scenario)
	if stage.Running() {
		return screen.Header(c, text.Safe(s.stop.lesson.Title), c.Theme.Paint(theme.Running, "running…"), p.count(c))
	}
	return screen.Header(c, text.Safe(s.stop.lesson.Title), screen.Fact(c, "interrupt", interrupt), p.count(c))
}

func (p *Presenter) count(c screen.Canvas) string {
	if p.detour != nil {
		return c.Theme.Paint(theme.Dim, "detour")
	}
	return c.Theme.Paint(theme.Dim, fmt.Sprintf("%d/%d", p.talk.at+1, len(p.talk.slides)))
}

func (p *Presenter) hints() []key.Binding {
	next := screen.Short(nextKey, "next")
	switch kind := p.deck().slide().kind; {
	case kind == closing:
		next = screen.Short(previousKey, "back")
	case kind == telling && p.acted():
		next = screen.Short(nextKey, "back to the lesson")
	}
	return []key.Binding{next, p.returnKey(), screen.Short(jumpKey, "lessons"), screen.When(p.lesson != nil, lesson.PlaygroundKey)}
}

// card returns a slide of words alone, in the middle of the canvas. Its parts are
// in order of importance, and those that don't fit are left out.
func (p *Presenter) card(c screen.Canvas) string {
	t, width := c.Theme, max(min(c.Width-6, readable), min(c.Width, 10))
	label, title, parts := p.cardText(t, width)
	lines := []string{t.Paint(theme.Accent, text.Truncate(text.Safe(label), width)), ""}
	lines = append(lines, painted(t, theme.Title, screen.Prose(title, width))...)
	lines = append(lines, t.Paint(theme.Accent, text.Repeat("━", text.Widest(lines[2:]))))
	for i, part := range parts {
		if len(part) > 0 && (i == 0 || len(lines)+1+len(part) <= c.Height) {
			lines = slices.Concat(lines, []string{""}, part)
		}
	}
	above := make([]string, max(c.Height-len(lines), 0)*2/5)
	return strings.Join(append(above, text.Indent(text.Spaces((c.Width-text.Widest(lines))/2), lines)...), "\n")
}

func (p *Presenter) cardText(t theme.Theme, width int) (label, title string, parts [][]string) {
	agenda, s := p.talk.agenda, p.deck().slide()
	switch s.kind {
	case opening:
		return "reentry", agenda.Title, [][]string{markdown.Render(t, p.course.About, width), p.contents(t, width)}
	case closing:
		return "The end", agenda.Title, [][]string{slices.Concat(screen.Prose("Take every lesson at your own pace:", width), p.command(t, width, ""))}
	case practice:
		for _, e := range s.stop.lesson.Exercises {
			parts = append(parts, slices.Concat(painted(t, theme.Strong, screen.Prose(e.Title, width)), p.command(t, width, " play "+e.ID)))
		}
		return s.stop.lesson.Title, "Your turn", append(parts, markdown.Render(t, s.stop.lesson.Exercises[0].Task, width))
	}
	if label = "A detour"; p.detour == nil {
		label = fmt.Sprintf("%d of %d", s.stop.number, len(agenda.Items))
	}
	return label, cmp.Or(s.stop.lesson.Title, s.stop.lesson.ID), [][]string{screen.Prose(s.stop.lesson.Summary, width)}
}

func (p *Presenter) contents(t theme.Theme, width int) []string {
	var lines []string
	for i, item := range p.talk.agenda.Items {
		lines = append(lines, text.Truncate(t.Paint(theme.Dim, fmt.Sprintf("%2d  ", i+1))+text.Safe(item.Lesson.Title), width))
	}
	return lines
}

// command returns what the room should type, beside their own copy of a pack.
func (p *Presenter) command(t theme.Theme, width int, rest string) []string {
	if p.course.Dir != "" {
		rest += " --pack " + filepath.Base(p.course.Dir)
	}
	return text.Hang(t.Paint(theme.Dim, "  $ "), t.Paint(theme.Code, text.Safe("reentry"+rest)), width)
}
