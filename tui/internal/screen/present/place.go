package present

import (
	"context"
	"slices"

	tea "charm.land/bubbletea/v2"

	"reentry/lessons/progress"
	"reentry/tui/internal/screen"
)

// headings returns the first slide of each turn that a lesson has.
func (d *deck) headings(lesson string) (indexes []int) {
	for i, s := range d.slides {
		if s.kind == heading && s.stop.lesson.ID == lesson {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// place names the slide on show. The closing is like the opening: there is nothing to go on with.
func (d *deck) place() progress.TalkPlace {
	s := d.slide()
	if s.stop == nil {
		return progress.TalkPlace{}
	}
	id, first := s.stop.lesson.ID, slices.Index(d.slides, slide{kind: heading, stop: s.stop})
	place := progress.TalkPlace{Lesson: id, Turn: slices.Index(d.headings(id), first), Slide: d.at - first}
	if s.kind == telling {
		place.Beat = s.stop.lesson.Beats[s.beat].ID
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
	stop := d.slides[first].stop
	if place.Beat != "" {
		return first + 1 + stop.lesson.Locate(place.Beat, place.Slide-1), true
	}
	return first + max(min(place.Slide, len(stop.slides())-1), 0), true
}

// Screens returns the presenter and, if the talk was left half way, the offer to go on from there.
func (p *Presenter) Screens() []screen.Screen {
	if p.Bookmark == nil || p.First != nil {
		return []screen.Screen{p}
	}
	at, ok := p.talk.locate(p.Bookmark.Place())
	if !ok {
		return []screen.Screen{p}
	}
	return []screen.Screen{p, screen.NewMenu("This talk was left half way", []screen.Item{
		{Label: "Go on from there", Detail: p.talk.slides[at].place(), Answer: jumpMsg{slide: at}},
		{Label: "Start over", Answer: jumpMsg{}},
	})}
}

// mark saves the place whenever it changes, so that it outlasts a kill too.
func (p *Presenter) mark() tea.Cmd {
	place := p.talk.place()
	if p.Bookmark == nil || place == p.marked {
		return nil
	}
	p.marked = place
	p.Bookmark.Move(place)
	// A failure is not for the room to see. Whoever made the bookmark saves it last, and says so.
	return p.marking.Start(p.env.Work, func(context.Context) (struct{}, error) { return struct{}{}, p.Bookmark.Save() })
}

// AskToQuit implements [screen.Keeper].
func (p *Presenter) AskToQuit() (title, message string) {
	if message = "When you start it again, you can go on from here."; p.talk.slide().stop == nil {
		message = "When you start it again, it opens at its beginning."
	}
	if p.Room != nil {
		message += "\nThe room's address and its votes end with it."
	}
	return "Quit the talk?", message
}
