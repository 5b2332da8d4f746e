package present

import (
	"context"
	"slices"

	tea "charm.land/bubbletea/v2"

	"reentry/lessons/progress"
	"reentry/tui/internal/screen"
)

// headings returns the first slide of each of a lesson's sections.
func (d *deck) headings(lesson string) (indexes []int) {
	for i, s := range d.slides {
		if s.kind == heading && s.section.lesson.ID == lesson {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// place identifies the current slide. It is zero for the opening and the closing, which need no resuming.
func (d *deck) place() progress.TalkPlace {
	s := d.slide()
	if s.section == nil {
		return progress.TalkPlace{}
	}
	id, first := s.section.lesson.ID, slices.Index(d.slides, slide{kind: heading, section: s.section})
	place := progress.TalkPlace{Lesson: id, Turn: slices.Index(d.headings(id), first), Slide: d.at - first}
	if s.kind == beatSlide {
		place.Beat = s.section.lesson.Beats[s.beat].ID
	}
	return place
}

// locate returns the slide at a place, or the nearest in its lesson. It is not ok if that is gone.
func (d *deck) locate(place progress.TalkPlace) (index int, ok bool) {
	turns := d.headings(place.Lesson)
	if len(turns) == 0 {
		return 0, false
	}
	first := turns[max(min(place.Turn, len(turns)-1), 0)]
	section := d.slides[first].section
	if place.Beat != "" {
		return first + 1 + section.lesson.Locate(place.Beat, place.Slide-1), true
	}
	return first + max(min(place.Slide, len(section.slides())-1), 0), true
}

// Screens returns the presenter and, if the talk was not finished, a menu that offers to resume it.
func (p *Presenter) Screens() []screen.Screen {
	if p.Bookmark == nil || p.First != nil {
		return []screen.Screen{p}
	}
	at, ok := p.talk.locate(p.Bookmark.Place())
	if !ok {
		return []screen.Screen{p}
	}
	return []screen.Screen{p, screen.NewMenu("This talk was not finished", []screen.Item{
		{Label: "Resume it", Detail: p.talk.slides[at].place(), Answer: jumpMsg{slide: at}},
		{Label: "Start over", Answer: jumpMsg{}},
	})}
}

// mark saves the place whenever it changes, so that it survives a kill too.
func (p *Presenter) mark() tea.Cmd {
	place := p.talk.place()
	if p.Bookmark == nil || place == p.marked {
		return nil
	}
	p.marked = place
	p.Bookmark.Move(place)
	// The audience should not see a failure. The bookmark's owner saves it again at the end, and reports one.
	return p.marking.Start(p.env.Work, func(context.Context) (struct{}, error) { return struct{}{}, p.Bookmark.Save() })
}

// AskToQuit implements [screen.QuitConfirmer].
func (p *Presenter) AskToQuit() (title, message string) {
	if message = "When you start it again, you can resume from here."; p.talk.slide().section == nil {
		message = "When you start it again, it opens at the beginning."
	}
	if p.Room != nil {
		message += "\nThe room's address will section working, and its votes will be lost."
	}
	return "Quit the talk?", message
}
