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
	section *section // nil for the opening, the closing and a text slide
	beat    int
	text    *textPage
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
	lesson    *lessons.Lesson // with only the beats to show
	full      *lessons.Lesson
	exercises bool
	number    int           // from 1
	due       time.Duration // when it should be over; zero unless it and all before it have minutes
}

// A textPage is one showing of a text slide.
type textPage struct {
	lessons.Slide
	due time.Duration // as for a section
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
	plan := func(minutes int) time.Duration {
		if planned += time.Duration(minutes) * time.Minute; !timed {
			return 0
		}
		return planned
	}
	addText := func(before int) {
		for _, s := range agenda.SlidesBefore(before) {
			page := &textPage{Slide: s}
			if s.Minutes > 0 { // otherwise it takes its time from the next lesson
				page.due = plan(s.Minutes)
			}
			d.slides = append(d.slides, slide{kind: textSlide, text: page})
		}
	}
	for i, item := range agenda.Items {
		addText(i)
		s := newSection(item)
		timed = timed && item.Minutes > 0
		s.number, s.due = i+1, plan(item.Minutes)
		d.slides = append(d.slides, s.slides()...)
	}
	addText(len(agenda.Items))
	d.slides = append(d.slides, slide{kind: closing})
	return d
}

// newDetour returns a deck of one whole lesson, with no opening or closing.
func newDetour(l *lessons.Lesson) *deck { return &deck{slides: newSection(l.Whole()).slides()} }

func newSection(item lessons.AgendaItem) *section {
	shown := *item.Lesson
	shown.Beats = nil
	for _, i := range item.Beats {
		shown.Beats = append(shown.Beats, item.Lesson.Beats[i].ForAudience())
	}
	return &section{lesson: &shown, full: item.Lesson, exercises: item.Exercises}
}

func (s *section) whole() bool { return len(s.lesson.Beats) == len(s.full.Beats) }

func (s *section) slides() []slide {
	slides := []slide{{kind: heading, section: s}}
	for i := range s.lesson.Beats {
		slides = append(slides, slide{kind: beatSlide, section: s, beat: i})
	}
	if s.exercises && len(s.lesson.Exercises) > 0 {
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
