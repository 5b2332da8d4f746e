package progress

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"reentry/lessons"
)

// graduate opens what the first release stored for someone who saw every beat,
// and chose the first option of every prediction.
func graduate(t *testing.T) (*Store, *lessons.Course) {
	t.Helper()
	c, err := lessons.Load("", "")
	must(t, err)
	home := t.TempDir()
	must(t, os.Mkdir(filepath.Join(home, "progress"), 0o777))
	must(t, os.WriteFile(filepath.Join(home, "progress", "course.json"), []byte(contents(t, "testdata/v1-course.json")), 0o666))
	return Open(home, c), c
}

func TestWhoeverFinishedALessonStillHas(t *testing.T) {
	s, c := graduate(t)
	guesses := 0
	for _, l := range c.Lessons {
		if _, released := s.now.Load().Lessons[l.ID]; !released && l.ID != "finalizers" && l.ID != "pull" {
			if s.Seen(l) != 0 {
				t.Errorf("%s is new, and has been begun", l.ID)
			}
			continue
		}
		if s.Seen(l) != len(l.Beats) {
			t.Errorf("%d of the %d beats of %s are seen", s.Seen(l), len(l.Beats), l.ID)
		}
		for _, b := range l.Beats {
			if b.Ask == nil {
				continue
			}
			guesses++
			if option, ok := s.Predicted(b.Ask); !ok || option != 0 {
				t.Errorf("the guess at %s is %d, %v", b.ID, option, ok)
			}
		}
	}
	if guesses != len(s.now.Load().Predictions) {
		t.Errorf("%d of %d guesses are found", guesses, len(s.now.Load().Predictions))
	}
}

func TestEveryStoredPlaceLeadsToItsBeat(t *testing.T) {
	all, c := graduate(t)
	for lesson, stored := range all.now.Load().Lessons {
		for index, id := range stored.Seen {
			s := Open("", c)
			s.now.Load().Lesson, s.now.Load().Lessons[lesson] = lesson, lessonRecord{Beat: id, Index: index}
			if l := s.Last(c); !l.Beats[s.Place(l)].Is(id) {
				t.Errorf("%s leads to %s", id, l.Beats[s.Place(l)].ID)
			}
		}
	}
}

func TestAMovedBeatTakesItsProgressAlong(t *testing.T) {
	_, c := graduate(t)
	s, id := Open("", c), "beat references print text~idle #1"
	s.now.Load().Lesson, s.now.Load().Lessons["references"] = "references", lessonRecord{Beat: id, Index: 5, Seen: []string{id}}
	l := s.Last(c)
	if title := l.Beats[s.Place(l)].Title; l.ID != "finalizers" || !strings.HasPrefix(title, "When does the collector") || s.Seen(l) != 1 {
		t.Errorf("they are at %q in %s, and have seen %d beats", title, l.ID, s.Seen(l))
	}
	s.Visit(l, 0)
	if s.Place(l) != 0 || s.Seen(l) != 2 {
		t.Errorf("after a visit they are at %d, and have seen %d beats", s.Place(l), s.Seen(l))
	}
}

// Otherwise a new learner who saw one beat would be credited with another.
func TestNoBeatHasAnIDThatAnotherHad(t *testing.T) {
	_, c := graduate(t)
	present := map[string]bool{}
	for _, l := range c.Lessons {
		for _, b := range l.Beats {
			present[b.ID] = true
		}
	}
	for _, l := range c.Lessons {
		for _, b := range l.Beats {
			for _, former := range b.Was {
				if present[former.ID] {
					t.Errorf("%s was %s, which is still in use", b.ID, former.ID)
				}
			}
		}
	}
}
