package present

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"reentry/lessons"
	"reentry/lessons/progress"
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
