package present

import (
	tea "charm.land/bubbletea/v2"

	"reentry/lessons"
	"reentry/tui/internal/screen"
	"reentry/tui/internal/screen/lesson"
)

func (p *Presenter) watch() tea.Cmd {
	if p.Reloader == nil {
		return nil
	}
	return p.reloading.Start(p.env.Work, p.Reloader)
}

func (p *Presenter) reloaded(saved screen.Result[lesson.ReloadMsg]) tea.Cmd {
	if p.broken = saved.Err; p.broken != nil {
		return nil
	}
	if p.broken = saved.Value.Err; p.broken != nil {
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

// from moves a deck to the position of its previous version.
func (d *deck) from(was *deck) *deck {
	var found bool
	if d.at, found = d.locate(was.place()); !found {
		d.at = min(was.at, len(d.slides)-1)
	}
	if was.slide().kind == closing {
		d.at = len(d.slides) - 1
	}
	return d
}
