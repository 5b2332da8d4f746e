package present

import (
	"context"
	"slices"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"reentry/lessons/progress"
	"reentry/tui/internal/screen"
)

// starts returns the name under which a place is saved, if s is a lesson's heading or a text slide.
func (s slide) starts() string {
	switch s.kind {
	case heading:
		return s.section.lesson.ID
	case textSlide:
		return "slide/" + s.text.Name
	}
	return ""
}

// headings returns the first slide of each showing of a lesson, or of a text slide.
func (d *deck) headings(name string) (indexes []int) {
	for i, s := range d.slides {
		if name != "" && s.starts() == name {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// place identifies the current slide. It is zero for the opening and the closing, which need no resuming.
func (d *deck) place() progress.TalkPlace {
	s := d.slide()
	if s.kind == textSlide {
		return progress.TalkPlace{Lesson: s.starts(), Turn: slices.Index(d.headings(s.starts()), d.at)}
	}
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
	if section == nil {
		return first, true
	}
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
	place, in, resume := p.Bookmark.Place(), p.talk, jumpMsg{}
	if l, err := p.Course.Lesson(place.Lesson); err == nil && in.find(l) < 0 { // the agenda has dropped it
		in, resume.detour = newDetour(l), l
	}
	var ok bool
	if resume.slide, ok = in.locate(place); !ok {
		return []screen.Screen{p}
	}
	return []screen.Screen{p, resumeMenu{screen.NewMenu("This talk was not finished", []screen.Item{
		{Label: "Resume it (pgdn)", Detail: in.slides[resume.slide].place(), Answer: resume},
		{Label: "Start over", Answer: startOverMsg{}},
	})}}
}

type startOverMsg struct{}

// A resumeMenu takes a clicker's forward key as its choice.
type resumeMenu struct{ *screen.Menu }

func (m resumeMenu) Update(c screen.Canvas, msg tea.Msg) screen.Next {
	if press, ok := msg.(tea.KeyPressMsg); ok && key.Matches(press, nextKey, rightKey) {
		msg = tea.KeyPressMsg{Code: tea.KeyEnter}
	}
	return m.Menu.Update(c, msg)
}

// mark saves the place whenever it changes, so that it survives a kill too.
func (p *Presenter) mark() tea.Cmd {
	place := p.talk.place()
	if p.Bookmark == nil || place == p.marked {
		return nil
	}
	p.marked = place
	p.Bookmark.Move(place)
	return p.save()
}

// save stores the place and the room.
func (p *Presenter) save() tea.Cmd {
	if p.Bookmark == nil {
		return nil
	}
	// The audience should not see a failure. The bookmark's owner saves it again at the end, and reports one.
	return p.marking.Start(p.env.Work, func(context.Context) (struct{}, error) { return struct{}{}, p.Bookmark.Save() })
}

// AskToQuit implements [screen.QuitConfirmer].
func (p *Presenter) AskToQuit() (title, message string) {
	if message = "When you start it again, you can resume from here."; p.talk.place() == (progress.TalkPlace{}) {
		message = "When you start it again, it opens at the beginning."
	}
	if p.Room != nil {
		message += "\nThe room closes. If you start again soon, phones rejoin by themselves."
	}
	return "Quit the talk?", message
}
