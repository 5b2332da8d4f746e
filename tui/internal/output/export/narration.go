package export

import (
	"fmt"
	"html"
	"html/template"
	"strings"

	"reentry/tui/internal/flow/walk"
	"reentry/tui/internal/view/markdown"
	"reentry/tui/internal/view/text"
)

// Beat returns a page as HTML for a phone, to go with [Style]: its text, a
// button for each option of a question, and its panes at its event.
func Beat(p walk.Page) template.HTML {
	content := `<div class="narration">` + narration(p) + "</div>"
	if p.Timeline != nil {
		m := newMarkup()
		content += `<div class="panes">` + m.html(m.panes(beatOf(p, record("", p.Timeline)), p.Event, shape{rows: mostRows})) + "</div>"
	}
	return template.HTML(content)
}

// narration returns a page's text, with its question or the marking of it.
func narration(p walk.Page) string {
	var b strings.Builder
	if title := heading(p); title != "" {
		b.WriteString("<h2>" + escaped(title) + "</h2>")
	}
	if p.Err != nil { // which may name the speaker's own files
		b.WriteString(`<p class="red" lang="en">✗ This could not be run.</p>`)
	}
	if p.Fit == walk.Lacks { // its caveat is advice for whoever runs the lesson, not for a reader
		b.WriteString(`<p class="yellow" lang="en">⚠ This needs Node or a package, which was not installed. Here is the code, without its run.</p>`)
	} else if p.Fit != walk.Fits {
		b.WriteString(`<p class="yellow" lang="en">⚠ ` + escaped(p.Caveat) + "</p>")
	}
	b.WriteString(verdict(p))
	switch {
	case p.Fit == walk.Fits:
		b.WriteString(markdown.HTML(p.Prose))
	case p.Fit == walk.Other || !p.Changed:
		b.WriteString("<blockquote>" + markdown.HTML(p.Prose) + "</blockquote>")
	case p.Timeline != nil:
		b.WriteString(`<p lang="en">` + escaped(p.Timeline.Outcome()) + "</p>")
	}
	if p.Asking() {
		b.WriteString(`<div class="options">`)
		for i, option := range p.Question.Options {
			fmt.Fprintf(&b, `<button type="button" class="option" data-option="%d" aria-pressed="%t"><kbd>%d</kbd> <span>%s</span></button>`,
				i, i == p.Question.Guess, i+1, markdown.InlineHTML(option.Text))
		}
		b.WriteString("</div>")
	}
	return b.String()
}

func heading(p walk.Page) string {
	switch {
	case p.Fit == walk.Lacks:
		return "Not run"
	case p.Fit != walk.Fits:
		return "Another run"
	case p.Title != "" || p.Question == nil:
		return p.Title
	case p.Asking():
		return "Predict"
	}
	return "The answer"
}

func verdict(p walk.Page) string {
	q := p.Question
	if q == nil || q.Answer == walk.None {
		return ""
	}
	line := func(hue, lead string, option int) string {
		return fmt.Sprintf(`<p class="verdict"><b class="%s" lang="en">%s</b> %s</p>`, hue, lead, markdown.InlineHTML(q.Options[option].Text))
	}
	switch right, marked := p.Mark(); {
	case right:
		return line("green", "✓ You were right:", q.Answer)
	case marked:
		return line("red", "✗ You predicted:", q.Guess) + line("green", "→ The run says:", q.Answer)
	}
	return line("blue", "→ The run says:", q.Answer)
}

func escaped(s string) string { return html.EscapeString(text.Safe(s)) }
