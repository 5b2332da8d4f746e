package lesson

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"charm.land/bubbles/v2/key"
	"github.com/charmbracelet/x/ansi"

	"reentry/lessons"
	"reentry/tui/internal/flow/walk"
	"reentry/tui/internal/screen"
	"reentry/tui/internal/screen/live"
	"reentry/tui/internal/screen/stepper"
	"reentry/tui/internal/view/markdown"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
)

// View implements [screen.Screen].
func (s *Screen) View(c screen.Canvas) string {
	body := screen.Body(c)
	return screen.Page(c, s.header(c), s.stage.Stepper.View(body), Footer(c, s.broken, s.hints(body)))
}

// Footer names some keys or, if the saved pack did not load, has the first line of why.
func Footer(c screen.Canvas, broken error, keys []key.Binding) string {
	if broken == nil {
		return screen.Footer(c, keys...)
	}
	first, _, _ := strings.Cut(broken.Error(), "\n")
	more := " " + screen.Hints(c, c.Width, screen.Short(WhyKey, "more")) + " "
	return text.Spread(c.Theme.Paint(theme.Warning, " ⚠ Not reloaded: "+text.Safe(first)), more, c.Width)
}

func (s *Screen) header(c screen.Canvas) string {
	lesson := s.walk.Lesson()
	number := fmt.Sprintf("%d/%d ", slices.Index(s.course.Lessons, lesson)+1, len(s.course.Lessons))
	position := s.stage.Stepper.Position(c)
	if s.stage.Running() {
		position = c.Theme.Paint(theme.Running, "running…")
	}
	unsaved := ""
	if s.unsaved {
		unsaved = c.Theme.Paint(theme.Warning, "⚠ can't save")
	}
	return screen.Header(c, c.Theme.Paint(theme.Dim, number)+text.Safe(lesson.Title),
		s.stage.Interrupt(c), position, unsaved)
}

// Interrupt returns the fact for a header that names the interrupt. It is empty if
// there is none or it has not been taught, unless the learner chose it.
func (s *Stage) Interrupt(c screen.Canvas) string {
	name := s.interrupt
	if name != s.ownInterrupt {
		return c.Theme.Paint(theme.Dim, "interrupt ") + c.Theme.Paint(theme.Warning, text.Safe(name))
	}
	if untaught := s.Walk.Lesson().Untaught; name == "none" || slices.Contains(untaught, "interrupt") || slices.Contains(untaught, name) {
		return ""
	}
	return screen.Fact(c, "interrupt", name)
}

// hints returns the two keys that matter most now, and the glossary's. With help and quit, that makes five.
func (s *Screen) hints(body screen.Canvas) []key.Binding {
	page, next := s.stage.Page(), "next"
	switch {
	case page.Fit == walk.Live:
		next = "back to the lesson"
	case page.Asking() && page.Question.Guess == walk.None:
		next = "skip"
	case page.Asking():
		next = "reveal"
	}
	hints := screen.Enabled(
		AnswerKey(page), screen.Short(nextKey, next), s.stage.Stepper.UnhideHint(body),
		screen.When(page.Fit == walk.Live, screen.Short(live.Key, "act")), screen.Short(previousKey, "back"),
	)
	return append(hints[:2], screen.Short(screen.TermsKey, "terms"))
}

// narrate adds the place in the lesson to a page's narration.
func (s *Screen) narrate(p walk.Page) stepper.Narration {
	n := Narration(p)
	n.Note = fmt.Sprintf("beat %d/%d", s.walk.Index()+1, len(s.walk.Lesson().Beats))
	return n
}

// Narration returns a page's text, formatted for the terminal.
func Narration(p walk.Page) stepper.Narration {
	content := func(t theme.Theme, width int) []string {
		return append(body(t, p, width), slices.Concat(options(t, p, width)...)...)
	}
	title := text.Safe(cmp.Or(p.Narration().Title, "Lesson"))
	return stepper.Narration{Title: title, Content: content, Event: p.Event, Line: p.Line, Engine: p.Engine, Asks: p.Asking()}
}

// body returns the narration without a question's options.
func body(t theme.Theme, p walk.Page, width int) []string {
	n := p.Narration()
	var failure, verdict, actions []string
	if n.Failure != "" {
		failure = marked(t, theme.Bad, "✗ ", n.Failure+"\nPress r to try again.", width)
	}
	if p.Fit == walk.Lacks {
		n.Caveat += " Then press r."
	}
	for _, v := range n.Verdict {
		const unwrapped = 1000 // a width at which an option stays on one line
		verdict = append(verdict, text.Wrap(t.Paint(v.Role, v.Sign+" "+v.Lead)+" "+markdown.Render(t, v.Option, unwrapped)[0], width)...)
	}
	prose := markdown.Render(t, n.Prose, width)
	if n.Quoted { // so that it does not look like a description of this run
		prose = nil
		for _, line := range markdown.Render(t, n.Prose, max(width-2, 1)) {
			prose = append(prose, t.Paint(theme.Dim, "┆ "+ansi.Strip(line)))
		}
	}
	for _, action := range n.Actions {
		actions = append(actions, t.Paint(theme.Code, text.Safe(action)))
	}
	return paragraphs(failure, marked(t, theme.Warning, "⚠ ", n.Caveat, width), append(verdict, prose...),
		text.Wrap(strings.Join(actions, t.Paint(theme.Dim, " → ")), width), text.Wrap(n.Outcome, width))
}

// options returns the lines of each of a question's options.
func options(t theme.Theme, p walk.Page, width int) (blocks [][]string) {
	for i, option := range p.Narration().Options {
		mark := t.Paint(theme.Dim, " ○ ")
		if i == p.Question.Guess {
			mark = t.Paint(theme.Accent, " ● ")
		}
		blocks = append(blocks, text.Indent(t.Paint(theme.Key, lessons.Letter(i))+mark, markdown.Render(t, option, max(width-4, 1))))
		if i == p.Question.Guess {
			for row, line := range blocks[i] {
				blocks[i][row] = t.Highlight(theme.Selection, text.Fit(line, width))
			}
		}
	}
	return blocks
}

// marked returns a message in a role's style, after a sign.
func marked(t theme.Theme, role theme.Role, sign, message string, width int) []string {
	if message == "" {
		return nil
	}
	return screen.Repaint(t, role, text.Indent(sign, screen.Prose(message, max(width-text.Width(sign), 1))))
}

// paragraphs joins the blocks that are not empty, with a blank line between.
func paragraphs(blocks ...[]string) []string {
	var lines []string
	for _, block := range blocks {
		if strings.Join(block, "") == "" {
			continue
		}
		if len(lines) > 0 {
			lines = append(lines, "")
		}
		lines = append(lines, block...)
	}
	return lines
}
