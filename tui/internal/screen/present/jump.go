package present

import (
	"fmt"

	tea "charm.land/bubbletea/v2"

	"reentry/lessons"
	"reentry/tui/internal/screen"
)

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
			items = append(items, screen.Item{Label: s.text.Title, Detail: "slide", Current: s == p.deck().slide(), Answer: jumpMsg{slide: i}})
		case heading:
			whole[s.section.full] = whole[s.section.full] || s.section.whole()
			items = append(items, screen.Item{Label: s.section.lesson.Title, Detail: s.section.lesson.ID, Current: s.section == here, Answer: jumpMsg{slide: i}})
		}
	}
	for _, l := range p.Course.Lessons {
		if !whole[l] {
			items = append(items, screen.Item{
				Label: l.Title, Detail: fmt.Sprintf("detour: all of %s", l.ID),
				Current: p.detour != nil && here.full == l, Answer: jumpMsg{detour: l},
			})
		}
	}
	return screen.NewMenu("Go to a lesson", append(items, screen.Item{Label: "The opening slide", Answer: jumpMsg{}}))
}
