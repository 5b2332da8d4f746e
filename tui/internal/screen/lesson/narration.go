package lesson

import (
	"slices"
	"strconv"

	"github.com/charmbracelet/x/ansi"

	"reentry/tui/internal/flow/walk"
	"reentry/tui/internal/screen"
	"reentry/tui/internal/screen/stepper"
	"reentry/tui/internal/view/markdown"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
)

// Narration returns a page's text, with its question or the marking of it.
func Narration(p walk.Page) stepper.Narration {
	content := func(t theme.Theme, width int) []string {
		lines := tell(t, p, width)
		if p.Asking() {
			lines = paragraphs(lines, slices.Concat(options(t, p.Question, width)...))
		}
		return lines
	}
	return stepper.Narration{Title: heading(p), Content: content, Event: p.Event, Line: p.Line, Engine: p.Engine, Asks: p.Asking()}
}

func heading(p walk.Page) string {
	switch {
	case p.Fit == walk.Live:
		return "Your run"
	case p.Fit == walk.Lacks:
		return "Not installed"
	case p.Fit != walk.Fits:
		return "Another run"
	case p.Title != "":
		return text.Safe(p.Title)
	case p.Asking():
		return "Predict"
	case p.Question != nil:
		return "The answer"
	}
	return "Lesson"
}

// tell returns all of the narration but a question's options.
func tell(t theme.Theme, p walk.Page, width int) []string {
	var problem []string
	if p.Err != nil {
		problem = marked(t, theme.Bad, "✗ ", p.WhyNotRun()+"\nPress r to try again.", width)
	}
	if p.Fit == walk.Live {
		return paragraphs(problem, deeds(t, p, width))
	}
	prose := markdown.Render(t, p.Prose, width)
	if p.Fit == walk.Fits {
		return paragraphs(problem, verdict(t, p, width), prose)
	}
	if p.Fit == walk.Lacks {
		return paragraphs(marked(t, theme.Warning, "⚠ ", p.Caveat+" Then press r.", width), quoted(t, p.Prose, width))
	}
	caveat := marked(t, theme.Warning, "⚠ ", p.Caveat, width)
	if p.Fit == walk.Differs && p.Changed {
		return paragraphs(problem, caveat, verdict(t, p, width), ending(t, p, width))
	}
	return paragraphs(problem, caveat, verdict(t, p, width), quoted(t, p.Prose, width))
}

// quoted sets text back, so that it does not pass for an account of this run.
func quoted(t theme.Theme, prose string, width int) []string {
	lines := markdown.Render(t, prose, max(width-2, 1))
	for i, line := range lines {
		lines[i] = t.Paint(theme.Dim, "┆ "+ansi.Strip(line))
	}
	return lines
}

func verdict(t theme.Theme, p walk.Page, width int) []string {
	q := p.Question
	if q == nil || !q.Revealed {
		return nil
	}
	line := func(role theme.Role, lead string, option int) []string {
		return text.Wrap(t.Paint(role, lead)+" "+markdown.Render(t, q.Options[option].Text, unwrapped)[0], width)
	}
	right, marked := p.Mark()
	switch {
	case q.Answer == walk.None && q.Guess != walk.None && p.Timeline == nil:
		return line(theme.Dim, "… You predicted:", q.Guess)
	case q.Answer == walk.None:
		return nil
	case right:
		return line(theme.Good, "✓ You were right:", q.Answer)
	case marked:
		return append(line(theme.Bad, "✗ You predicted:", q.Guess), line(theme.Good, "→ The run says:", q.Answer)...)
	}
	return line(theme.Accent, "→ The run says:", q.Answer)
}

// unwrapped is a width at which an option stays on one line.
const unwrapped = 1000

// options returns the lines of each of a question's options.
func options(t theme.Theme, q *walk.Question, width int) [][]string {
	blocks := make([][]string, len(q.Options))
	for i, option := range q.Options {
		mark := t.Paint(theme.Dim, " ○ ")
		if i == q.Guess {
			mark = t.Paint(theme.Accent, " ● ")
		}
		blocks[i] = text.Indent(t.Paint(theme.Key, strconv.Itoa(i+1))+mark, markdown.Render(t, option.Text, max(width-4, 1)))
		if i == q.Guess {
			for row, line := range blocks[i] {
				blocks[i][row] = t.Highlight(theme.Selection, text.Fit(line, width))
			}
		}
	}
	return blocks
}

// optionAt returns the option that is drawn on a line of the narration.
func optionAt(t theme.Theme, p walk.Page, width, line int) (option int, ok bool) {
	line -= len(tell(t, p, width)) + 1
	for i, block := range options(t, p.Question, width) {
		if 0 <= line && line < len(block) {
			return i, true
		}
		line -= len(block)
	}
	return 0, false
}

// deeds lists what has been done to a run that the learner has taken over.
func deeds(t theme.Theme, p walk.Page, width int) []string {
	done := ""
	for i, action := range p.Scenario.Actions {
		if i > 0 {
			done += t.Paint(theme.Dim, " → ")
		}
		done += t.Paint(theme.Code, text.Safe(action.Text))
	}
	return paragraphs(text.Wrap(done, width), ending(t, p, width))
}

// ending says how the run on show ended.
func ending(t theme.Theme, p walk.Page, width int) []string {
	if p.Timeline == nil {
		return nil
	}
	return text.Wrap(p.Timeline.Outcome(), width)
}

// marked returns any text in the look of a role, behind a sign.
func marked(t theme.Theme, role theme.Role, sign, message string, width int) []string {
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
		if len(lines) > 0 && len(block) > 0 {
			lines = append(lines, "")
		}
		lines = append(lines, block...)
	}
	return lines
}
