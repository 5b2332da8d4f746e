package lessons

import (
	"slices"
	"strings"
)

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
