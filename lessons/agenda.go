package lessons

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// An Agenda is a path through the course for a talk or a workshop.
type Agenda struct {
	Name    string
	Title   string
	About   string // Markdown
	Minutes int
	Items   []AgendaItem
	Slides  []Slide // in order
}

// An AgendaItem is one lesson in an agenda.
type AgendaItem struct {
	Lesson    *Lesson
	Beats     []int // indexes into Lesson.Beats, in order; a question always comes with its answer
	Minutes   int   // 0 if the agenda does not say
	Exercises bool  // they follow the beats
}

func (l *loader) addAgenda(c *Course, b block, slides []Slide) {
	es := l.entries(b, "name", "title", "minutes", "show", "slide")
	name := es.required("name")
	agenda := Agenda{
		Name: l.name(name), Title: es.required("title").value,
		About: strings.TrimSpace(b.prose.text), Minutes: es.number(es.required("minutes")),
	}
	if _, err := c.Agenda(agenda.Name); err == nil {
		l.problems.addf(name.at, "there is already an agenda named %s", agenda.Name)
	}
	planned := 0
	for _, e := range es.lines {
		switch e.key {
		case "show":
			if item, ok := l.agendaItem(c, e); ok {
				agenda.Items = append(agenda.Items, item)
				planned += item.Minutes
			}
		case "slide":
			words, minutes := cutMinutes(e.words())
			slide, err := find("slide", strings.Join(words, " "), slides, func(s Slide) string { return s.Name })
			if err != nil {
				l.problems.addf(e.at, "%v", err)
			}
			slide.Before, slide.Minutes = len(agenda.Items), minutes
			agenda.Slides = append(agenda.Slides, slide)
			planned += minutes
		}
	}
	if len(es.all("show")) == 0 {
		l.problems.addf(b.at, "this agenda block needs a show")
	}
	if agenda.Minutes > 0 && planned > agenda.Minutes {
		l.problems.addf(b.at, "the items add up to %d minutes, and the agenda has %d", planned, agenda.Minutes)
	}
	c.Agendas = append(c.Agendas, agenda)
}

var (
	minutesPattern = regexp.MustCompile(`^(\d{1,4})m$`)
	rangePattern   = regexp.MustCompile(`^(\d{1,4})(?:-(\d{1,4}))?$`)
)

// cutMinutes removes a time, such as 5m, from the words that follow a name.
func cutMinutes(words []string) (rest []string, minutes int) {
	for i, word := range words {
		if match := minutesPattern.FindStringSubmatch(word); match != nil && i > 0 {
			minutes, _ = strconv.Atoi(match[1])
		} else {
			rest = append(rest, word)
		}
	}
	return rest, minutes
}

// agendaItem reads "LESSON [LABEL | N | N-M]... [exercises] [MINUTESm]".
func (l *loader) agendaItem(c *Course, e entry) (AgendaItem, bool) {
	words, minutes := cutMinutes(e.words())
	id, rest, _ := strings.Cut(strings.Join(words, " "), " ")
	lesson, err := l.shownLesson(c, id)
	if err != nil {
		if !l.listed[id] { // else it has a problem of its own
			l.problems.addf(e.at, "%v", err)
		}
		return AgendaItem{}, false
	}
	item := AgendaItem{Lesson: lesson, Minutes: minutes}
	for word := range strings.FieldsSeq(rest) {
		chosen := lesson.choose(word)
		switch {
		case len(chosen) > 0:
		case word == "exercises":
			if item.Exercises = true; len(lesson.Exercises) == 0 {
				l.problems.addf(e.at, "%s has no exercises", id)
			}
		default:
			l.problems.addf(e.at, "%q is neither a label in %s nor within its %d beats", word, id, len(lesson.Beats))
		}
		item.Beats = append(item.Beats, chosen...)
	}
	if len(item.Beats) == 0 {
		item.Beats = lesson.Whole().Beats
	}
	slices.Sort(item.Beats)
	item.Beats = slices.Compact(item.Beats)
	item.Exercises = item.Exercises || len(item.Beats) == len(lesson.Beats)
	return item, true
}

// Whole returns the item that shows every beat of a lesson.
func (l *Lesson) Whole() AgendaItem {
	item := AgendaItem{Lesson: l, Exercises: true}
	for i := range l.Beats {
		item.Beats = append(item.Beats, i)
	}
	return item
}

// choose returns the beats that have a label, or are in a range counted from 1.
func (l *Lesson) choose(word string) []int {
	first, last := 0, 0
	if match := rangePattern.FindStringSubmatch(word); match != nil {
		first, _ = strconv.Atoi(match[1])
		last, _ = strconv.Atoi(match[2])
		if last = max(first, last); last > len(l.Beats) {
			return nil
		}
	}
	var chosen []int
	for i, b := range l.Beats {
		if inRange := first <= i+1 && i+1 <= last; !inRange && !slices.Contains(b.Labels, word) {
			continue
		}
		chosen = append(chosen, i)
		if b.Ask != nil && i+1 < len(l.Beats) {
			chosen = append(chosen, i+1)
		}
		if b.Reveal != nil {
			chosen = append(chosen, i-1)
		}
	}
	return chosen
}
