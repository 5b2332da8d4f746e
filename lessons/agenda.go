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
}

// An AgendaItem is one lesson in an agenda.
type AgendaItem struct {
	Lesson  *Lesson
	Beats   []int // indexes into Lesson.Beats, in order; a question always comes with its answer
	Minutes int   // 0 if the agenda does not say
}

func (l *loader) addAgenda(c *Course, b block) {
	es := l.entries(b, "name", "title", "minutes", "show")
	name := es.required("name")
	agenda := Agenda{
		Name: l.name(name), Title: es.required("title").value,
		About: strings.TrimSpace(b.prose.text), Minutes: es.number(es.required("minutes")),
	}
	if _, err := c.Agenda(agenda.Name); err == nil {
		l.problems.addf(name.at, "there is already an agenda named %s", agenda.Name)
	}
	planned := 0
	for _, e := range es.all("show") {
		if item, ok := l.agendaItem(c, e); ok {
			agenda.Items = append(agenda.Items, item)
			planned += item.Minutes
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

// agendaItem reads "LESSON [LABEL | N | N-M]... [MINUTESm]".
func (l *loader) agendaItem(c *Course, e entry) (AgendaItem, bool) {
	id, rest, _ := strings.Cut(strings.Join(e.words(), " "), " ")
	lesson, err := c.Lesson(id)
	if err != nil {
		if !l.listed[id] { // else it has a problem of its own
			l.problems.addf(e.at, "%v", err)
		}
		return AgendaItem{}, false
	}
	item := AgendaItem{Lesson: lesson}
	for word := range strings.FieldsSeq(rest) {
		if match := minutesPattern.FindStringSubmatch(word); match != nil {
			item.Minutes, _ = strconv.Atoi(match[1])
			continue
		}
		chosen := lesson.choose(word)
		if len(chosen) == 0 {
			l.problems.addf(e.at, "%q is neither a label in %s nor within its %d beats", word, id, len(lesson.Beats))
		}
		item.Beats = append(item.Beats, chosen...)
	}
	if len(item.Beats) == 0 {
		item.Beats = lesson.Whole().Beats
	}
	slices.Sort(item.Beats)
	item.Beats = slices.Compact(item.Beats)
	return item, true
}

// Whole returns the item that shows every beat of a lesson.
func (l *Lesson) Whole() AgendaItem {
	item := AgendaItem{Lesson: l}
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
