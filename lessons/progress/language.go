package progress

import (
	"path/filepath"

	"reentry/lessons"
)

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
func (s *Store) Language() lessons.Language {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.language
}

// Switch returns the course in another language, and remembers the choice.
func (s *Store) Switch(c *lessons.Course, l lessons.Language) (*lessons.Course, error) {
	c, err := c.In(l)
	if err != nil {
		return nil, err
	}
	RememberLanguage(s.home, l)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.language = l
	return c, nil
}

// Newcomer reports whether the learner has yet to open a lesson or work on an exercise.
func (s *Store) Newcomer() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.now.Lessons) == 0 && len(s.now.Exercises) == 0
}
