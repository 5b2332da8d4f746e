package lessons

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// A Slide is a page of a talk that has only text.
type Slide struct {
	Name, Title string
	Text, Notes string // Markdown
	Position    Position

	// These are set in an agenda's copy.
	Before  int // the index of the item that follows it, or the number of items
	Minutes int // 0 if the agenda does not say
}

// SlidesBefore returns the slides that come directly before an item. Those that end the talk are before len(a.Items).
func (a Agenda) SlidesBefore(item int) []Slide {
	return slices.DeleteFunc(slices.Clone(a.Slides), func(s Slide) bool { return s.Before != item })
}

// slides reads the slide blocks, and the notes that follow them.
func (l *loader) slides(blocks []block) (all []Slide) {
	l.language = cmp.Or(l.chosen, Go)
	text := func(p passage) string { return strings.TrimSpace(l.language.pick(p.text)) }
	for i, b := range blocks {
		switch {
		case b.kind == "slide":
			es := l.entries(b, "name", "title")
			s := Slide{Name: l.name(es.required("name")), Title: l.language.pick(es.required("title").value), Text: text(b.prose), Position: b.at}
			if slices.ContainsFunc(all, func(other Slide) bool { return other.Name == s.Name }) {
				l.problems.addf(b.at, "there is already a slide named %s", s.Name)
			}
			all = append(all, s)
		case b.kind == "notes" && blocks[i-1].kind == "slide": // the pack block is first
			l.noProse(b)
			all[len(all)-1].Notes = text(b.body)
		case b.kind == "notes":
			l.problems.addf(b.at, "a notes block follows a slide, and a slide has one")
		}
	}
	return all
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
