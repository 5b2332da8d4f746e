package lessons

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// A Lesson is a walk, beat by beat, through one or more real runs.
type Lesson struct {
	ID        string
	Builtin   string // its ID in the built-in course, if a pack has borrowed it
	Title     string
	Summary   string     // one line of plain text
	Core      bool       // it is on the path that a beginner takes first
	Minutes   int        // 0 if the lesson does not say
	Teaches   []string   // the glossary terms that it introduces, in lower case
	Untaught  []string   // the terms that only later lessons teach
	Scenarios []Scenario // at least one; the first is the main one
	Beats     []Beat     // at least one
	Exercises []*Exercise

	source   string
	language Language // that it was read in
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
	base := l.baseLanguage(blocks)
	l.language = cmp.Or(l.chosen, base)
	es := l.entries(head, "title", "summary", "core", "minutes", "teaches").in(l.language)
	lesson := &Lesson{
		ID: strings.ToLower(dir), Title: es.required("title").value, Summary: es.optional("summary").value,
		Core: es.flag("core"), Minutes: es.number(es.optional("minutes")), source: l.files[name], language: l.language,
	}
	for l.borrower[lesson.ID] {
		lesson.ID = "reentry-" + lesson.ID
	}
	for _, e := range es.all("teaches") {
		for term := range strings.SplitSeq(strings.ToLower(e.value), ",") {
			lesson.Teaches = append(lesson.Teaches, strings.TrimSpace(term))
		}
	}
	l.addScenarios(lesson, dir, blocks)
	if len(lesson.Scenarios) == 0 || lesson.Scenarios[0].Name != lesson.ID {
		l.problems.addf(head.at, "the lesson needs a main scenario: a ```scenario block with no name")
		return nil
	}
	l.addBeats(lesson, dir, blocks, base)
	if len(lesson.Beats) == 0 {
		l.problems.addf(head.at, "the lesson needs a ```beat block")
		return nil
	}
	l.addExercises(lesson, path.Join(dir, "exercises"))
	if l.borrower != nil {
		lesson.lend(dir)
	}
	return lesson
}

func (l *Lesson) bilingual() bool { return prefixPattern.MatchString(l.source) }
