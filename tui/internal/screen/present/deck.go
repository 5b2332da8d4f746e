package present

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"reentry/lessons"
	"reentry/lessons/progress"
	"reentry/tui/internal/screen"
	"reentry/tui/internal/screen/lesson"
)

// A deck is the slides of a talk, and the current one.
type deck struct {
	slides []slide
	at     int
}

type slide struct {
	kind    kind
	section *section // nil for the opening, the closing and a text slide
	beat    int
	name    string             // in the notes, and in the offer to resume
	place   progress.TalkPlace // zero for the opening and the closing, which need no resuming
	due     time.Duration      // when it or its lesson should be over; zero unless all before it have minutes

	title        string
	prose, notes string // Markdown; a beat has its own
}

type kind uint8

const (
	opening   kind = iota
	heading        // a lesson's title
	beatSlide      // a beat
	practice       // a lesson's exercises
	textSlide
	closing
)

// A section is the slides of one lesson in the talk.
type section struct {
	item   lessons.AgendaItem
	lesson *lessons.Lesson // with only the beats to show
	number int             // from 1; zero on a detour
}

// Whole returns the agenda that shows all of a course.
func Whole(c *lessons.Course) lessons.Agenda {
	agenda := lessons.Agenda{Title: c.Title}
	for _, l := range c.Lessons {
		agenda.Items = append(agenda.Items, l.Whole())
	}
	return agenda
}

func newDeck(agenda lessons.Agenda) *deck {
	notes := strings.TrimSpace(agenda.About + "\n\nThe timer starts when you leave this slide.")
	d := &deck{slides: []slide{{kind: opening, name: "Opening", notes: notes}}}
	var planned time.Duration
	timed := true
	plan := func(minutes int) time.Duration {
		if planned += time.Duration(minutes) * time.Minute; !timed || minutes == 0 {
			return 0 // a text slide with no minutes takes its time from the next lesson
		}
		return planned
	}
	addText := func(before int) {
		for _, s := range agenda.SlidesBefore(before) {
			d.add("slide/"+s.Name, plan(s.Minutes), slide{kind: textSlide, name: s.Title, title: s.Title, prose: s.Text, notes: s.Notes})
		}
	}
	for i, item := range agenda.Items {
		addText(i)
		timed = timed && item.Minutes > 0
		d.add(item.Lesson.ID, plan(item.Minutes), slidesOf(item, i+1)...)
	}
	addText(len(agenda.Items))
	d.slides = append(d.slides, slide{kind: closing, name: "The end"})
	return d
}

// newDetour returns a deck of one whole lesson, with no opening or closing.
func newDetour(l *lessons.Lesson) *deck {
	d := &deck{}
	d.add(l.ID, 0, slidesOf(l.Whole(), 0)...)
	return d
}

// add appends one showing of a lesson or a text slide, whose places are saved under id.
func (d *deck) add(id string, due time.Duration, slides ...slide) {
	turn := 0
	for _, earlier := range d.slides {
		if earlier.place.Lesson == id {
			turn = earlier.place.Turn + 1
		}
	}
	for i, s := range slides {
		s.due, s.place = due, progress.TalkPlace{Lesson: id, Turn: turn, Slide: i, Beat: s.place.Beat}
		d.slides = append(d.slides, s)
	}
}

func slidesOf(item lessons.AgendaItem, number int) []slide {
	l := *item.Lesson
	l.Beats = nil
	s := &section{item, &l, number}
	slides := []slide{{kind: heading, section: s, name: l.ID + ": " + l.Title, title: l.Title, prose: l.Summary}}
	for i, index := range item.Beats {
		l.Beats = append(l.Beats, item.Lesson.Beats[index].ForAudience())
		name := fmt.Sprintf("%s: beat %d/%d", l.ID, i+1, len(item.Beats))
		slides = append(slides, slide{kind: beatSlide, section: s, beat: i, name: name, place: progress.TalkPlace{Beat: l.Beats[i].ID}})
	}
	if !item.Exercises || len(l.Exercises) == 0 {
		return slides
	}
	last := slide{kind: practice, section: s, beat: len(l.Beats) - 1, name: l.ID + ": exercises"}
	for _, e := range l.Exercises {
		last.prose += fmt.Sprintf("**%s**\n\n%s\n\n", e.Title, e.Task)
		last.notes += e.Explanation + "\n\n"
	}
	last.notes += "Press x to do it with the audience."
	return append(slides, last)
}

func (d *deck) slide() slide { return d.slides[d.at] }

func (d *deck) has(index int) bool { return 0 <= index && index < len(d.slides) }

// find returns the first slide of a lesson, or -1.
func (d *deck) find(l *lessons.Lesson) int {
	return slices.IndexFunc(d.slides, func(s slide) bool { return s.section != nil && s.section.item.Lesson == l })
}

// locate returns the slide at a place, or the nearest in its lesson. It is not ok if that is gone.
func (d *deck) locate(place progress.TalkPlace) (index int, ok bool) {
	for i, s := range d.slides {
		if place.Lesson != "" && s.place.Lesson == place.Lesson && s.place.Turn <= place.Turn && s.place.Slide <= place.Slide {
			index, ok = i, true
		}
	}
	if s := d.slides[index]; ok && s.section != nil && place.Beat != "" {
		index += 1 + s.section.lesson.Locate(place.Beat, place.Slide-1) - s.place.Slide
	}
	return index, ok
}

// from moves a deck to the position of its previous version.
func (d *deck) from(was *deck) *deck {
	var found bool
	if d.at, found = d.locate(was.slide().place); !found {
		d.at = min(was.at, len(d.slides)-1)
	}
	if was.slide().kind == closing {
		d.at = len(d.slides) - 1
	}
	return d
}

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
