package lessons

import (
	"cmp"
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
			l.failed(e.at, err)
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
			l.failed(e.at, err)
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

// A Slide is a page of a talk that has only text.
type Slide struct {
	Name, Title string
	Text, Notes string // Markdown
	Position    Position

	// These are set in an agenda's copy.
	Before  int // the index of the item that follows it, or the number of items
	Minutes int // 0 if the agenda does not say
}

// SlidesBefore returns the slides that come directly before an item. Those that end the talk are before len(a.Items).
func (a Agenda) SlidesBefore(item int) []Slide {
	return slices.DeleteFunc(slices.Clone(a.Slides), func(s Slide) bool { return s.Before != item })
}

// slides reads the slide blocks, and the notes that follow them.
func (l *loader) slides(blocks []block) (all []Slide) {
	l.language = cmp.Or(l.chosen, Go)
	text := func(p passage) string { return strings.TrimSpace(l.language.pick(p.text)) }
	for i, b := range blocks {
		switch {
		case b.kind == "slide":
			es := l.entries(b, "name", "title")
			s := Slide{Name: l.name(es.required("name")), Title: l.language.pick(es.required("title").value), Text: text(b.prose), Position: b.at}
			if slices.ContainsFunc(all, func(other Slide) bool { return other.Name == s.Name }) {
				l.problems.addf(b.at, "there is already a slide named %s", s.Name)
			}
			all = append(all, s)
		case b.kind == "notes" && blocks[i-1].kind == "slide": // the pack block is first
			l.noProse(b)
			all[len(all)-1].Notes = text(b.body)
		case b.kind == "notes":
			l.problems.addf(b.at, "a notes block follows a slide, and a slide has one")
		}
	}
	return all
}

// builtinPrefix marks a built-in lesson in a pack's agenda.
const builtinPrefix = "reentry/"

// shownLesson returns the lesson that an agenda names: one of c's own, or a built-in one.
func (l *loader) shownLesson(c *Course, name string) (*Lesson, error) {
	id, borrowed := strings.CutPrefix(name, builtinPrefix)
	if !borrowed || l.compiled {
		return c.Lesson(id)
	}
	if l.library == nil {
		library, err := loadBuiltin(loader{chosen: l.chosen, borrower: l.listed})
		if err != nil {
			return nil, err
		}
		l.library = library.Lessons
		for _, lesson := range l.library {
			lesson.Core = false // the pack has its own core path
		}
	}
	return find("built-in lesson", id, l.library, func(lesson *Lesson) string { return lesson.Builtin })
}

// lend adapts a built-in lesson to the pack that may show it.
func (lesson *Lesson) lend(id string) {
	lesson.Builtin = id
	if len(lesson.Exercises) > 0 {
		for _, e := range lesson.Exercises[0].Versions() {
			e.Continues = false // in the pack, an unrelated exercise may come before it
		}
	}
	for _, b := range lesson.Beats {
		if b.Ask != nil {
			b.Ask.ID = builtinPrefix + b.Ask.ID
		}
	}
}

// Including returns the course with one more part, for the built-in lessons that these agendas show. Whatever
// presents or exports an agenda can then look up its lessons, scenarios and exercises as it does the pack's own.
func (c *Course) Including(agendas ...Agenda) *Course {
	part := Part{Title: "From the reentry course"}
	for _, a := range agendas {
		for _, item := range a.Items {
			if !slices.Contains(c.Lessons, item.Lesson) && !slices.Contains(part.Lessons, item.Lesson) {
				part.Lessons = append(part.Lessons, item.Lesson)
			}
		}
	}
	if len(part.Lessons) == 0 {
		return c
	}
	wider := *c
	wider.Parts, wider.Lessons = append(slices.Clip(c.Parts), part), slices.Concat(c.Lessons, part.Lessons)
	return &wider
}

// Play returns the arguments with which a learner opens an exercise, and whether they need the pack.
func (c *Course) Play(e *Exercise) (arguments string, needsPack bool) {
	id, _, _ := strings.Cut(e.ID, "/")
	if l, err := c.Lesson(id); err == nil && l.Builtin != "" {
		return "play " + l.Builtin + "/" + e.Name, false
	}
	return "play " + e.ID, c.Pack != ""
}
