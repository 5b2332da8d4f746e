// Package progress remembers how far a learner has come.
//
// A change takes effect in memory at once, and [Store.Save] puts it on disk.
// Nothing here ever stops the course: a store that cannot save goes on in
// memory, and says why in [Store.Notice].
package progress

import (
	"path/filepath"
	"slices"

	"reentry/lessons"
)

// Visit records that the learner is at a beat, and has seen it.
func (s *Store) Visit(l *lessons.Lesson, beat int) {
	lesson, id := l.ID, l.Beats[beat].ID
	s.change(func(r *record) {
		p := r.Lessons[lesson]
		p.Beat, p.Index, p.Seen = id, beat, with(p.Seen, id)
		r.Lesson, r.Lessons[lesson] = lesson, p
	})
}

// Last returns the lesson of the last visited beat, or nil if the course no longer has it.
func (s *Store) Last(c *lessons.Course) *lessons.Lesson {
	r := s.now.Load()
	id := r.Lessons[r.Lesson].Beat
	for _, l := range c.Lessons {
		if slices.ContainsFunc(l.Beats, func(b lessons.Beat) bool { return b.Is(id) }) {
			return l
		}
	}
	l, _ := c.Lesson(r.Lesson)
	return l
}

// Place returns the beat at which the learner left a lesson, or 0.
func (s *Store) Place(l *lessons.Lesson) int {
	if p, visited := s.now.Load().Lessons[l.ID]; visited {
		return l.Locate(p.Beat, p.Index)
	}
	// They may have stopped at a beat that has moved here from another lesson.
	stoppedAt := func(former lessons.FormerBeat) bool { return s.now.Load().Lessons[former.Lesson].Beat == former.ID }
	return max(0, slices.IndexFunc(l.Beats, func(b lessons.Beat) bool { return slices.ContainsFunc(b.Was, stoppedAt) }))
}

// Seen returns how many of a lesson's present beats the learner has visited.
func (s *Store) Seen(l *lessons.Lesson) int {
	stored, seen := s.now.Load().Lessons, 0
	sawFormer := func(former lessons.FormerBeat) bool { return slices.Contains(stored[former.Lesson].Seen, former.ID) }
	for _, b := range l.Beats {
		if slices.Contains(stored[l.ID].Seen, b.ID) || slices.ContainsFunc(b.Was, sawFormer) {
			seen++
		}
	}
	return seen
}

// Predict records the option that the learner chose.
func (s *Store) Predict(p *lessons.Prediction, option int) {
	id, text := p.ID, p.Options[option].Text
	s.change(func(r *record) { r.Predictions[id] = text })
}

// Predicted returns the option that the learner chose, if the prediction still offers it. Only a run can
// say whether it was right.
func (s *Store) Predicted(p *lessons.Prediction) (option int, ok bool) {
	option = slices.IndexFunc(p.Options, func(o lessons.Option) bool { return o.Is(s.now.Load().Predictions[p.ID]) })
	return option, option >= 0
}

// Pass records that an answer to the exercise has passed.
func (s *Store) Pass(e *lessons.Exercise) {
	s.changeExercise(e.ID, func(p *exerciseRecord) { p.Passed = true })
}

// Passed reports whether an answer to the exercise has ever passed.
func (s *Store) Passed(e *lessons.Exercise) bool { return s.now.Load().Exercises[e.ID].Passed }

// ShowHints records that the learner has seen the exercise's first n hints.
func (s *Store) ShowHints(e *lessons.Exercise, n int) {
	s.changeExercise(e.ID, func(p *exerciseRecord) { p.Hints = max(p.Hints, n) })
}

// Hints returns how many of the exercise's hints the learner has seen.
func (s *Store) Hints(e *lessons.Exercise) int {
	return max(0, min(s.now.Load().Exercises[e.ID].Hints, len(e.Hints)))
}

func (s *Store) changeExercise(id string, edit func(*exerciseRecord)) {
	s.change(func(r *record) {
		p := r.Exercises[id]
		edit(&p)
		r.Exercises[id] = p
	})
}

// Warned reports whether the learner has been told that the pack in this
// folder runs its code.
func Warned(home string, pack *lessons.Course) bool {
	return slices.Contains(open(home, warnedFile).now.Load().Warned, pack.Dir)
}

// MarkWarned records that they have been.
func MarkWarned(home string, pack *lessons.Course) error {
	s := open(home, warnedFile)
	s.change(func(r *record) { r.Warned = with(r.Warned, pack.Dir) })
	return s.Save()
}

const warnedFile = "warned.json"

func with(set []string, member string) []string {
	if slices.Contains(set, member) {
		return set
	}
	return append(slices.Clip(set), member)
}

// The learner's language is the same in every course, so it has a file of its own.
const learnerFile = "learner.json"

// Language returns the language that the learner last chose, or "". It creates nothing.
func Language(home string) lessons.Language {
	r, err := read(filepath.Join(home, "progress", learnerFile))
	if home == "" || err != nil {
		return ""
	}
	language, _ := lessons.ParseLanguage(string(r.Language))
	return language
}

// RememberLanguage stores the learner's language. If that fails, they are asked again.
func RememberLanguage(home string, l lessons.Language) {
	s := open(home, learnerFile)
	s.change(func(r *record) { r.Language = l })
	_ = s.Save()
}

// Language returns the language in which the learner is taking the course, or "".
func (s *Store) Language() lessons.Language { return *s.language.Load() }

// Switch returns the course in another language, and remembers the choice.
func (s *Store) Switch(c *lessons.Course, l lessons.Language) (*lessons.Course, error) {
	c, err := c.In(l)
	if err != nil {
		return nil, err
	}
	RememberLanguage(s.home, l)
	s.language.Store(&l)
	return c, nil
}

// Newcomer reports whether the learner has yet to open a lesson or work on an exercise.
func (s *Store) Newcomer() bool {
	return len(s.now.Load().Lessons) == 0 && len(s.now.Load().Exercises) == 0
}
