package present

import (
	"context"
	"fmt"

	tea "charm.land/bubbletea/v2"

	"reentry/lessons"
	"reentry/lessons/progress"
	"reentry/tui/internal/screen"
	"reentry/tui/internal/screen/lesson"
)

// Screens returns the presenter and, if the talk was not finished, a menu that offers to resume it.
func (p *Presenter) Screens() []screen.Screen {
	if p.Bookmark == nil || p.First != nil {
		return []screen.Screen{p}
	}
	place, in := p.Bookmark.Place(), p.talk
	var detour *lessons.Lesson
	if l, err := p.Course.Lesson(place.Lesson); err == nil && in.find(l) < 0 { // the agenda has dropped it
		in, detour = newDetour(l), l
	}
	index, ok := in.locate(place)
	if !ok {
		return []screen.Screen{p}
	}
	resume, startOver := p.jumper(detour, index), func() {}
	if p.Room != nil {
		startOver = p.Room.StartOver
	}
	menu := screen.NewMenu("This talk was not finished", []screen.Item{
		{Label: "Resume it (pgdn)", Detail: in.slides[index].name, Answer: resume},
		{Label: "Start over", Answer: startOver},
	})
	menu.Shortcuts = []screen.Command{screen.On(screen.Bind("pgdn", "resume", "pgdown", "right"), func() screen.Next { return screen.Pop(resume) })}
	return []screen.Screen{p, menu}
}

// mark saves the place whenever it changes, so that it survives a kill too.
func (p *Presenter) mark() tea.Cmd {
	place := p.talk.slide().place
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
	return new(screen.Task).Start(p.env.Work, func(context.Context) tea.Msg {
		_ = p.Bookmark.Save()
		return nil
	})
}

// AskToQuit implements [screen.QuitConfirmer].
func (p *Presenter) AskToQuit() (title, message string) {
	if message = "When you start it again, you can resume from here."; p.talk.slide().place == (progress.TalkPlace{}) {
		message = "When you start it again, it opens at the beginning."
	}
	if p.Room != nil {
		message += "\nThe room closes. If you start again soon, phones rejoin by themselves."
	}
	return "Quit the talk?", message
}

// jumper returns the action that goes to a slide of a detour or, if that is nil, of the talk.
func (p *Presenter) jumper(detour *lessons.Lesson, index int) func() tea.Cmd {
	return func() tea.Cmd {
		if p.detour = nil; detour != nil {
			p.detour = newDetour(detour)
		}
		return p.show(min(index, len(p.deck().slides)-1)) // the pack may have been saved while the menu was open
	}
}

// jumpMenu lists the talk's lessons, and then those that it leaves out or cuts short.
func (p *Presenter) jumpMenu() screen.Screen {
	var items []screen.Item
	here, whole := p.deck().slide().section, map[*lessons.Lesson]bool{}
	for i, s := range p.talk.slides {
		switch s.kind {
		case textSlide:
			items = append(items, screen.Item{Label: s.title, Detail: "slide", Current: s == p.deck().slide(), Answer: p.jumper(nil, i)})
		case heading:
			l := s.section.item.Lesson
			whole[l] = whole[l] || len(s.section.item.Beats) == len(l.Beats)
			items = append(items, screen.Item{Label: s.title, Detail: l.ID, Current: s.section == here, Answer: p.jumper(nil, i)})
		}
	}
	for _, l := range p.Course.Lessons {
		if !whole[l] {
			items = append(items, screen.Item{
				Label: l.Title, Detail: fmt.Sprintf("detour: all of %s", l.ID),
				Current: p.detour != nil && here.item.Lesson == l, Answer: p.jumper(l, 0),
			})
		}
	}
	return screen.NewMenu("Go to a lesson", append(items, screen.Item{Label: "The opening slide", Answer: p.jumper(nil, 0)}))
}

// reload continues in an edited course, from the same slide or the nearest.
func (p *Presenter) reload(saved lesson.ReloadMsg) tea.Cmd {
	if p.broken = saved.Err; p.broken != nil {
		return nil
	}
	c, agenda := saved.Course, Whole(saved.Course)
	if name := p.Agenda.Name; name != "" {
		if agenda, p.broken = c.Agenda(name); p.broken != nil {
			return nil
		}
	}
	c.Link = p.Course.Link
	p.Course, p.Agenda, p.talk = c.Including(agenda), agenda, newDeck(agenda).from(p.talk)
	if was := p.detour; was != nil {
		p.detour = nil
		if l, err := p.Course.Lesson(was.slide().section.lesson.ID); err == nil {
			p.detour = newDetour(l).from(was)
		}
	}
	return p.show(p.deck().at)
}
