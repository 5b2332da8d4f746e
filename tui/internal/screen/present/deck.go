package present

import (
	"slices"
	"time"

	"reentry/lessons"
)

// A deck is the slides of a talk, and the current one.
type deck struct {
	agenda lessons.Agenda
	slides []slide
	at     int
}

type slide struct {
	kind    kind
	section *section // nil for the opening and the closing
	beat    int
}

type kind uint8

const (
	opening   kind = iota
	heading        // a lesson's title
	beatSlide      // a beat
	practice       // a lesson's exercises
	closing
)

// A section is the slides of one lesson in the talk.
type section struct {
	lesson *lessons.Lesson // with only the beats to show
	full   *lessons.Lesson
	number int           // from 1
	due    time.Duration // when it should be over; zero unless it and all before it have minutes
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
	d := &deck{agenda: agenda, slides: []slide{{kind: opening}}}
	var planned time.Duration
	timed := true
	for i, item := range agenda.Items {
		s := newSection(item)
		s.number = i + 1
		planned += time.Duration(item.Minutes) * time.Minute
		if timed = timed && item.Minutes > 0; timed {
			s.due = planned
		}
		d.slides = append(d.slides, s.slides()...)
	}
	d.slides = append(d.slides, slide{kind: closing})
	return d
}

// newDetour returns a deck of one whole lesson, with no opening or closing.
func newDetour(l *lessons.Lesson) *deck { return &deck{slides: newSection(l.Whole()).slides()} }

func newSection(item lessons.AgendaItem) *section {
	shown := *item.Lesson
	shown.Beats = nil
	for _, i := range item.Beats {
		shown.Beats = append(shown.Beats, item.Lesson.Beats[i])
	}
	return &section{lesson: &shown, full: item.Lesson}
}

func (s *section) whole() bool { return len(s.lesson.Beats) == len(s.full.Beats) }

func (s *section) slides() []slide {
	slides := []slide{{kind: heading, section: s}}
	for i := range s.lesson.Beats {
		slides = append(slides, slide{beatSlide, s, i})
	}
	if s.whole() && len(s.lesson.Exercises) > 0 {
		slides = append(slides, slide{kind: practice, section: s})
	}
	return slides
}

func (d *deck) slide() slide { return d.slides[d.at] }

func (d *deck) has(index int) bool { return 0 <= index && index < len(d.slides) }

// find returns the first slide of a lesson, or -1.
func (d *deck) find(l *lessons.Lesson) int {
	return slices.IndexFunc(d.slides, func(s slide) bool { return s.section != nil && s.section.full == l })
}
