package present

import (
	"cmp"
	"context"
	"fmt"

	"charm.land/bubbles/v2/key"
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
	place, in, resume := p.Bookmark.Place(), p.talk, jumpMsg{}
	if l, err := p.Course.Lesson(place.Lesson); err == nil && in.find(l) < 0 { // the agenda has dropped it
		in, resume.detour = newDetour(l), l
	}
	var ok bool
	if resume.slide, ok = in.locate(place); !ok {
		return []screen.Screen{p}
	}
	return []screen.Screen{p, resumeMenu{screen.NewMenu("This talk was not finished", []screen.Item{
		{Label: "Resume it (pgdn)", Detail: in.slides[resume.slide].name, Answer: resume},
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
	return p.marking.Start(p.env.Work, func(context.Context) (struct{}, error) { return struct{}{}, p.Bookmark.Save() })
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

// A jumpMsg is a choice of a slide of the talk, or else of a lesson for a detour.
type jumpMsg struct {
	slide  int
	detour *lessons.Lesson
}

func (p *Presenter) jump(to jumpMsg) tea.Cmd {
	if p.detour = nil; to.detour != nil {
		p.detour = newDetour(to.detour)
	}
	return p.show(min(to.slide, len(p.deck().slides)-1)) // the pack may have been saved while the menu was open
}

// jumpMenu lists the talk's lessons, and then those that it leaves out or cuts short.
func (p *Presenter) jumpMenu() screen.Screen {
	var items []screen.Item
	here, whole := p.deck().slide().section, map[*lessons.Lesson]bool{}
	for i, s := range p.talk.slides {
		switch s.kind {
		case textSlide:
			items = append(items, screen.Item{Label: s.title, Detail: "slide", Current: s == p.deck().slide(), Answer: jumpMsg{slide: i}})
		case heading:
			l := s.section.item.Lesson
			whole[l] = whole[l] || len(s.section.item.Beats) == len(l.Beats)
			items = append(items, screen.Item{Label: s.title, Detail: l.ID, Current: s.section == here, Answer: jumpMsg{slide: i}})
		}
	}
	for _, l := range p.Course.Lessons {
		if !whole[l] {
			items = append(items, screen.Item{
				Label: l.Title, Detail: fmt.Sprintf("detour: all of %s", l.ID),
				Current: p.detour != nil && here.item.Lesson == l, Answer: jumpMsg{detour: l},
			})
		}
	}
	return screen.NewMenu("Go to a lesson", append(items, screen.Item{Label: "The opening slide", Answer: jumpMsg{}}))
}

func (p *Presenter) watch() tea.Cmd {
	if p.Reloader == nil {
		return nil
	}
	return p.reloading.Start(p.env.Work, p.Reloader)
}

func (p *Presenter) reloaded(saved screen.Result[lesson.ReloadMsg]) tea.Cmd {
	switch p.broken = cmp.Or(saved.Err, saved.Value.Err); {
	case saved.Err != nil: // the watch itself has failed
		return nil
	case p.broken != nil:
		return p.watch()
	}
	return tea.Batch(p.reload(saved.Value.Course), p.watch())
}

// reload continues in an edited course, from the same slide or the nearest.
func (p *Presenter) reload(c *lessons.Course) tea.Cmd {
	agenda := Whole(c)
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
