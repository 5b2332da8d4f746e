package walk

import (
	"slices"

	"reentry/lessons"
	"reentry/lessons/progress"
)

// A Visit is what a lesson hands to the playground.
type Visit struct {
	Scenario   lessons.Scenario
	Suggestion string // what the lesson says to try, in Markdown; may be empty
	Early      bool   // hide what a garbage collection finds, because it would spoil a later lesson
}

// Visit returns what the playground needs to open this beat's code.
func (w *Walk) Visit(course *lessons.Course, p *progress.Store) Visit {
	_, suggestion := lessons.CutSuggestion(w.Page().Prose)
	return Visit{Scenario: w.Scenario(), Suggestion: suggestion, Early: Early(course, w.lesson, p)}
}

// Early reports whether a lesson comes before the first lesson about garbage
// collection, and the learner has not finished that one.
func Early(course *lessons.Course, l *lessons.Lesson, p *progress.Store) bool {
	first := slices.IndexFunc(course.Lessons, func(l *lessons.Lesson) bool {
		return slices.ContainsFunc(l.Beats, func(b lessons.Beat) bool {
			return slices.Contains(b.Panes, lessons.PanePromises) || slices.Contains(b.Panes, lessons.PaneHolders)
		})
	})
	own := slices.IndexFunc(course.Lessons, func(other *lessons.Lesson) bool { return other.ID == l.ID })
	return own < first && p.Seen(course.Lessons[first]) < len(course.Lessons[first].Beats)
}

// Start returns the beat where the learner left a lesson, or the first if they finished it.
func Start(p *progress.Store, lesson *lessons.Lesson) int {
	if place := p.Place(lesson); place < len(lesson.Beats)-1 || p.Seen(lesson) < len(lesson.Beats) {
		return place
	}
	return 0
}

// LanguageQuestion is the one question of the first launch.
const LanguageQuestion = "Which language do you want to read the code in?"

// CoreEnding returns what to tell a learner at the end of the core path, or "" after any other lesson.
func CoreEnding(course *lessons.Course, l *lessons.Lesson, p *progress.Store) string {
	switch {
	case !course.EndsCore(l):
		return ""
	case slices.ContainsFunc(course.Lessons, func(l *lessons.Lesson) bool { return l.Core && p.Seen(l) < len(l.Beats) }):
		return "This is the end of the core path"
	}
	return "You have finished the core path"
}
