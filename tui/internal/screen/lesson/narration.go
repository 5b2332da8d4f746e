package lesson

import (
	"cmp"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"reentry/lessons"
	"reentry/tui/internal/flow/walk"
	"reentry/tui/internal/screen"
	"reentry/tui/internal/screen/stepper"
	"reentry/tui/internal/view/markdown"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
)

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
	if n.Quoted {
		prose = quoted(t, n.Prose, width)
	}
	for _, action := range n.Actions {
		actions = append(actions, t.Paint(theme.Code, text.Safe(action)))
	}
	return paragraphs(failure, marked(t, theme.Warning, "⚠ ", n.Caveat, width), append(verdict, prose...),
		text.Wrap(strings.Join(actions, t.Paint(theme.Dim, " → ")), width), text.Wrap(n.Outcome, width))
}

// quoted dims and indents text, so that it does not look like a description of this run.
func quoted(t theme.Theme, prose string, width int) []string {
	lines := markdown.Render(t, prose, max(width-2, 1))
	for i, line := range lines {
		lines[i] = t.Paint(theme.Dim, "┆ "+ansi.Strip(line))
	}
	return lines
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

// optionAt returns the option that is drawn on a line of the narration.
func optionAt(t theme.Theme, p walk.Page, width, line int) (option int, ok bool) {
	line -= len(body(t, p, width))
	for i, block := range options(t, p, width) {
		if 0 <= line && line < len(block) {
			return i, true
		}
		line -= len(block)
	}
	return 0, false
}

// marked returns a message in a role's style, after a sign.
func marked(t theme.Theme, role theme.Role, sign, message string, width int) []string {
	if message == "" {
		return nil
	}
	lines := text.Indent(sign, screen.Prose(message, max(width-text.Width(sign), 1)))
	for i, line := range lines {
		lines[i] = t.Paint(role, line)
	}
	return lines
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
