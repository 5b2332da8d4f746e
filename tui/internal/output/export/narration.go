package export

import (
	"fmt"
	"html"
	"html/template"
	"slices"
	"strings"

	"reentry/lessons"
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

// narration returns a page's text as HTML.
func narration(p walk.Page) string {
	var b strings.Builder
	element := func(format, content string) {
		if content != "" {
			fmt.Fprintf(&b, format, content)
		}
	}
	n := p.PublicNarration()
	element("<h2>%s</h2>", escaped(n.Title))
	element(`<p class="red" lang="en">✗ %s</p>`, escaped(n.Failure))
	element(`<p class="yellow" lang="en">⚠ %s</p>`, escaped(n.Caveat))
	for _, v := range n.Verdict {
		fmt.Fprintf(&b, `<p class="verdict"><b class="%s" lang="en">%s %s</b> %s</p>`, v.Role.Classes(), v.Sign, v.Lead, markdown.InlineHTML(v.Option))
	}
	if n.Quoted {
		element("<blockquote>%s</blockquote>", markdown.HTML(n.Prose))
	} else {
		b.WriteString(markdown.HTML(n.Prose))
	}
	element("<p><code>%s</code></p>", escaped(strings.Join(n.Actions, " → ")))
	element(`<p lang="en">%s</p>`, escaped(n.Outcome))
	options := ""
	for i, option := range n.Options {
		options += fmt.Sprintf(`<button type="button" class="option" data-option="%d" aria-pressed="%t"><kbd>%s</kbd> <span>%s</span></button>`,
			i, i == p.Question.Guess, lessons.Letter(i), markdown.InlineHTML(option))
	}
	element(`<div class="options">%s</div>`, options)
	return b.String()
}

// proseOf returns a page's text as Markdown, without its title.
func proseOf(p walk.Page) string {
	n := p.PublicNarration()
	prose := strings.TrimSpace(n.Prose)
	if n.Quoted {
		prose = n.Caveat + "\n\n> " + strings.ReplaceAll(prose, "\n", "\n> ")
	}
	for _, v := range slices.Backward(n.Verdict) {
		prose = fmt.Sprintf("**%s** %s\n\n%s", v.Lead, v.Option, prose)
	}
	if p.Asking() {
		prose = "**Predict.**\n\n" + prose + "\n"
	}
	for i, option := range n.Options {
		prose += fmt.Sprintf("\n- **%s.** %s", lessons.Letter(i), option)
	}
	return strings.Join(text.SafeLines(prose), "\n")
}

func escaped(s string) string { return html.EscapeString(text.Safe(s)) }
