package lessons

import (
	"path"
	"slices"
	"strings"
)

// A Lesson is a walk, beat by beat, through one or more real runs.
type Lesson struct {
	ID        string
	Title     string
	Summary   string     // one line of plain text
	Scenarios []Scenario // at least one; the first is the main one
	Beats     []Beat     // at least one
	Exercises []*Exercise
}

// Locate returns the index of the beat with that ID, or of the first that took
// its place. If there is none, it returns the nearest there is to index.
func (l *Lesson) Locate(id string, index int) int {
	if i := slices.IndexFunc(l.Beats, func(b Beat) bool { return b.Is(id) }); i >= 0 {
		return i
	}
	return max(0, min(index, len(l.Beats)-1))
}

// lesson returns nil if too little of the lesson loads to be of use.
func (l *loader) lesson(dir string, listed Position) *Lesson {
	name := path.Join(dir, lessonName)
	blocks := l.blocks(name, listed, "lesson", "scenario", "beat", "predict", "reveal", "notes")
	head, ok := l.opening(name, blocks, "lesson")
	if !ok {
		return nil
	}
	l.noProse(head)
	es := l.entries(head, "title", "summary")
	lesson := &Lesson{ID: strings.ToLower(dir), Title: es.required("title").value, Summary: es.optional("summary").value}
	l.addScenarios(lesson, dir, blocks)
	if len(lesson.Scenarios) == 0 || lesson.Scenarios[0].Name != lesson.ID {
		l.problems.addf(head.at, "the lesson needs a main scenario: a ```scenario block with no name")
		return nil
	}
	l.addBeats(lesson, dir, blocks)
	if len(lesson.Beats) == 0 {
		l.problems.addf(head.at, "the lesson needs a ```beat block")
		return nil
	}
	l.addExercises(lesson, path.Join(dir, "exercises"))
	return lesson
}
