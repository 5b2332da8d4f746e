package practice

import (
	"cmp"
	"fmt"
	"slices"

	"reentry/lessons"
)

// Next is what follows an exercise. At most one of its fields is set.
type Next struct {
	Exercise *lessons.Exercise
	Lesson   *lessons.Lesson
	Ending   string // Markdown
}

// Next returns the lesson's next exercise that the learner has not passed, in the same
// language. If there is none, it returns the course's ending or the next lesson.
func (e *Exercise) Next() Next {
	course := e.desk.Workspace.Course
	for _, lesson := range course.Lessons {
		i := slices.IndexFunc(lesson.Exercises, func(other *lessons.Exercise) bool { return other.ID == e.ID })
		if i < 0 {
			continue
		}
		for _, later := range lesson.Exercises[i+1:] {
			if !e.desk.Progress.Passed(later) {
				return Next{Exercise: cmp.Or(later.In(e.Language()), later)}
			}
		}
		if e.Ending == "" {
			return Next{Lesson: course.After(lesson)}
		}
	}
	return Next{Ending: e.Ending}
}

// String names it, as in `the lesson "Replay"`. It is empty if nothing follows.
func (n Next) String() string {
	switch {
	case n.Exercise != nil:
		return fmt.Sprintf(`the exercise "%s"`, n.Exercise.Title)
	case n.Lesson != nil:
		return fmt.Sprintf(`the lesson "%s"`, n.Lesson.Title)
	case n.Ending != "":
		return "the end of the course"
	}
	return ""
}
