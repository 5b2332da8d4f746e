package lessons

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"reentry/lessons/internal/query"
	"reentry/tracer"
)

// Prose is Markdown in which each {{figure}} is read from a run.
type Prose struct {
	source  string
	public  string            // the source without what is only for the terminal
	figures map[string]figure // by their text, with the braces
}

type figure struct {
	read query.Figure
	at   Position
}

var (
	figurePattern  = regexp.MustCompile(`\{\{\s*[A-Za-z][^` + "`" + `]*?\}\}`)
	unclosedFigure = regexp.MustCompile(`\{\{\s*[A-Za-z]`)
	terminalOnly   = regexp.MustCompile(`(?is)([ \t]*)\{\{\s*terminal:\s*(.*?)\s*\}\}`)
	plainNumber    = regexp.MustCompile(`^\d+(?:\.\d+)?$`)
	punctuation    = regexp.MustCompile(`[^,[:^punct:]]`) // in ASCII, apart from the comma
	backticks      = regexp.MustCompile("`+")
)

// unknownFigure stands for a figure that no run has given.
const unknownFigure = "…"

func (l *loader) prose(p passage) Prose {
	for _, found := range choicePattern.FindAllStringIndex(p.text, -1) {
		if unclosedFigure.MatchString(p.text[found[0]+2 : found[1]]) {
			l.problems.addf(p.position(found[0]), "{{go: … | js: …}} cannot hold a figure: close it before the figure")
		}
	}
	p.text = l.language.pick(p.text)
	trim := func(s string) string { return strings.TrimRight(strings.TrimLeft(s, "\n"), " \t\n") }
	if !strings.Contains(p.text, "{{") { // as for most text, and the patterns below would slow every start
		return Prose{source: trim(p.text), public: trim(p.text)}
	}
	public := terminalOnly.ReplaceAllString(p.text, "")
	p.text = terminalOnly.ReplaceAllString(p.text, "$1$2")
	prose := Prose{source: trim(p.text), public: trim(public), figures: map[string]figure{}}
	for _, s := range spans(p.text) {
		if s.isBlock() {
			continue
		}
		if open := unclosedFigure.FindStringIndex(figurePattern.ReplaceAllStringFunc(s.text, blank)); open != nil && s.fence == "" {
			l.problems.addf(p.position(s.offset+open[0]), "a figure has no closing }}")
		}
		for _, found := range figurePattern.FindAllStringIndex(s.text, -1) {
			text, at := s.text[found[0]:found[1]], p.position(s.offset+found[0])
			if read, err := query.ParseFigure(text[2 : len(text)-2]); err != nil {
				l.problems.addf(at, "in %s: %v", text, err)
			} else {
				prose.figures[text] = figure{read, at}
			}
		}
	}
	return prose
}

// Public returns the prose without its {{terminal: text}}, which names keys that a page doesn't have.
func (p Prose) Public() Prose {
	p.source = p.public
	return p
}

func blank(s string) string { return strings.Repeat(" ", len(s)) }

// Fill returns the Markdown with its figures read from t. What a run gives is
// escaped, so it stays text. While t is nil each figure is an ellipsis.
func (p Prose) Fill(t *tracer.Trace) string {
	if len(p.figures) == 0 {
		return p.source
	}
	var filled strings.Builder
	for _, s := range spans(p.source) {
		switch {
		case s.fence == "":
			filled.WriteString(p.replace(s.text, t, escapeMarkdown))
		case s.isBlock() || !figurePattern.MatchString(s.text):
			filled.WriteString(s.fence + s.text + s.fence)
		default:
			filled.WriteString(codeSpan(p.replace(s.text, t, strings.TrimSpace)))
		}
	}
	return filled.String()
}

// plain fills the figures of text that is not Markdown.
func (p Prose) plain(t *tracer.Trace) string { return p.replace(p.source, t, strings.TrimSpace) }

func (p Prose) replace(text string, t *tracer.Trace, escape func(string) string) string {
	return figurePattern.ReplaceAllStringFunc(text, func(written string) string {
		f, known := p.figures[written]
		if !known || t == nil {
			return unknownFigure
		}
		value, found := f.read(t)
		if !found {
			return "nothing"
		}
		return escape(printable(value))
	})
}

func (p Prose) check(t *tracer.Trace, problems *Problems) {
	for text, f := range p.figures {
		if _, found := f.read(t); !found {
			problems.addf(f.at, "%s matches no event", text)
		}
	}
}

// printable keeps a figure on one line, and free of escape sequences.
func printable(value string) string {
	var line strings.Builder
	for _, r := range value {
		switch {
		case unicode.IsSpace(r):
			line.WriteByte(' ')
		case unicode.IsControl(r):
			fmt.Fprintf(&line, `\x%02x`, r)
		default:
			line.WriteRune(r)
		}
	}
	return line.String()
}

func escapeMarkdown(text string) string {
	if plainNumber.MatchString(text) {
		return text
	}
	return punctuation.ReplaceAllString(strings.TrimSpace(text), `\$0`)
}

// codeSpan fences code with more backticks than it holds, since a backslash
// escapes nothing there.
func codeSpan(code string) string {
	longest := slices.Max(append(backticks.FindAllString(code, -1), ""))
	if longest != "" || code == "" {
		code = " " + code + " "
	}
	return longest + "`" + code + "`" + longest
}

// A span is a stretch of prose: code between two fences, or what lies between such.
type span struct {
	text, fence string
	offset      int
}

func (s span) isBlock() bool { return len(s.fence) >= 3 && strings.Contains(s.text, "\n") }

func spans(text string) []span {
	var all []span
	runs, done := backticks.FindAllStringIndex(text, -1), 0
	for i, opening := range runs {
		if opening[0] < done || strings.HasSuffix(text[:opening[0]], `\`) {
			continue
		}
		fence := text[opening[0]:opening[1]]
		for _, closing := range runs[i+1:] {
			if closing[1]-closing[0] == len(fence) {
				all = append(all, span{text[done:opening[0]], "", done}, span{text[opening[1]:closing[0]], fence, opening[1]})
				done = closing[1]
				break
			}
		}
	}
	return append(all, span{text[done:], "", done})
}

// CutSuggestion separates a beat's Markdown from its paragraph that begins "Try it".
func CutSuggestion(prose string) (rest, suggestion string) {
	paragraphs := strings.Split(strings.ReplaceAll(prose, "\r", ""), "\n\n")
	for i, paragraph := range slices.Backward(paragraphs) {
		if strings.HasPrefix(strings.ToLower(strings.TrimLeft(paragraph, "*_ \n")), "try it") {
			return strings.Join(slices.Delete(paragraphs, i, i+1), "\n\n"), paragraph
		}
	}
	return prose, ""
}

// ForAudience moves the beat's suggestion to the speaker's notes, since an audience has no playground.
// A question is left whole, and so is a beat that has no other text.
func (b Beat) ForAudience() Beat {
	rest, suggestion := CutSuggestion(b.Prose.source)
	if suggestion == "" || rest == "" || b.Ask != nil {
		return b
	}
	notes := Prose{source: strings.TrimSpace(b.Notes.source + "\n\n" + suggestion), figures: map[string]figure{}}
	maps.Copy(notes.figures, b.Notes.figures)
	maps.Copy(notes.figures, b.Prose.figures)
	b.Prose.source, b.Notes = rest, notes
	b.Prose.public, _ = CutSuggestion(b.Prose.public)
	return b
}
