package present

import (
	"cmp"
	"fmt"
	"html"
	"html/template"
	"path/filepath"
	"slices"
	"strings"

	"reentry/lessons"
	"reentry/tui/internal/output/export"
	"reentry/tui/internal/screen"
	"reentry/tui/internal/view/markdown"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
)

// A card is a slide with only text. Its parts are in order of importance.
type card struct {
	label, title string
	parts        []part
}

// A part has any of these, in this order. All but markdown are plain text.
type part struct {
	strong, plain, markdown string
	list, commands          []string
}

func (p *Presenter) card() card {
	s := p.deck().slide()
	switch s.kind {
	case opening:
		var contents part
		for _, item := range p.Agenda.Items {
			contents.list = append(contents.list, item.Lesson.Title)
		}
		return card{"reentry", p.Agenda.Title, []part{{markdown: p.Course.About}, contents}}
	case closing:
		return card{"The end", p.Agenda.Title, []part{
			{strong: "To install it", markdown: export.Install(p.Course)},
			{plain: "Then take every lesson at your own pace:", commands: p.command("", p.Course.Pack != "")},
		}}
	case textSlide:
		return textCard(p.Agenda, s.title, s.prose)
	case practice:
		var parts []part
		for _, e := range s.section.lesson.Exercises {
			parts = append(parts, part{strong: e.Title, commands: p.command(p.Course.Play(e))})
		}
		return card{s.section.lesson.Title, "Your turn", append(parts, part{markdown: s.section.lesson.Exercises[0].Task})}
	}
	label := "A detour"
	if p.detour == nil {
		label = fmt.Sprintf("%d of %d", s.section.number, len(p.Agenda.Items))
	}
	return card{label, cmp.Or(s.title, s.section.lesson.ID), []part{{plain: s.prose}}}
}

// command returns what the audience should type, in the folder that has their copy of the pack.
func (p *Presenter) command(arguments string, needsPack bool) []string {
	if needsPack && p.Course.Dir != "" {
		arguments += " --pack " + filepath.Base(p.Course.Dir)
	}
	return []string{"reentry " + strings.TrimSpace(arguments)}
}

func textCard(a lessons.Agenda, title, text string) card {
	return card{a.Title, title, []part{{markdown: text}}}
}

// OverfullSlides reports each text slide that would be cut off on the screen for which lessons are written.
func OverfullSlides(c *lessons.Course) (problems lessons.Problems) {
	body := screen.Body(screen.Canvas{Width: 80, Height: 24})
	for _, a := range c.Agendas {
		for _, s := range a.Slides {
			p := lessons.Problem{Position: s.Position, Text: "this slide does not fit on a screen of 80x24: shorten it, or split it in two"}
			if len(textCard(a, s.Title, s.Text).draw(body)) > body.Height && !slices.Contains(problems, p) {
				problems = append(problems, p)
			}
		}
	}
	return problems
}

// draw puts the card in the middle of the canvas, and leaves out the parts that don't fit.
func (k card) draw(c screen.Canvas) []string {
	t, width := c.Theme, max(min(c.Width-6, readable), min(c.Width, 10))
	lines := []string{t.Paint(theme.Accent, text.Truncate(text.Safe(k.label), width)), ""}
	lines = append(lines, screen.Repaint(t, theme.Title, screen.Prose(k.title, width))...)
	lines = append(lines, t.Paint(theme.Accent, text.Repeat("━", text.Widest(lines[2:]))))
	for i, each := range k.parts {
		if part := each.draw(t, width); len(part) > 0 && (i == 0 || len(lines)+1+len(part) <= c.Height) {
			lines = slices.Concat(lines, []string{""}, part)
		}
	}
	above := make([]string, max(c.Height-len(lines), 0)*2/5)
	return append(above, text.Indent(text.Spaces((c.Width-text.Widest(lines))/2), lines)...)
}

func (p part) draw(t theme.Theme, width int) (lines []string) {
	if p.strong != "" {
		lines = screen.Repaint(t, theme.Strong, screen.Prose(p.strong, width))
	}
	if p.plain != "" {
		lines = append(lines, screen.Prose(p.plain, width)...)
	}
	lines = append(lines, markdown.Render(t, p.markdown, width)...)
	for i, item := range p.list {
		lines = append(lines, text.Truncate(t.Paint(theme.Dim, fmt.Sprintf("%2d  ", i+1))+text.Safe(item), width))
	}
	for _, command := range p.commands {
		lines = append(lines, text.Hang(t.Paint(theme.Dim, "  $ "), t.Paint(theme.Code, text.Safe(command)), width)...)
	}
	return lines
}

// html returns the card for a phone, whose page has the title already.
func (k card) html() template.HTML {
	tag := func(name, content string) string {
		if content == "" {
			return ""
		}
		return fmt.Sprintf("<%s>%s</%[1]s>", name, content)
	}
	plain := func(name string, texts ...string) (all string) {
		for _, s := range texts {
			all += tag(name, html.EscapeString(text.Safe(s)))
		}
		return all
	}
	content := plain("h2", k.label)
	for _, p := range k.parts {
		content += plain("h3", p.strong) + plain("p", p.plain) + markdown.HTML(p.markdown) + tag("ol", plain("li", p.list...)) + plain("pre", p.commands...)
	}
	return template.HTML(content)
}
