// Package plain is the course as linear text and prompts, for screen readers,
// dumb terminals and pipes. It writes no escape sequence, and draws nothing.
package plain

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"reentry/lessons"
	"reentry/lessons/progress"
	"reentry/lessons/workspace"
	"reentry/tui/internal/flow/practice"
	"reentry/tui/internal/flow/runner"
	"reentry/tui/internal/flow/walk"
	"reentry/tui/internal/view/text"
)

// A session is one use of plain mode, from start to quit.
type session struct {
	*Console
	course   *lessons.Course
	desk     practice.Desk
	progress *progress.Store
	noticed  string          // the last notice shown about the progress file
	next     *lessons.Lesson // the lesson to open, once the prompts that are open have been left
}

// Learn goes through a course from a lesson or, if that is nil, from the list of
// them. It returns when the learner quits, the course ends or the input does.
func Learn(ctx context.Context, c Console, course *lessons.Course, first *lessons.Lesson, r runner.Runner) error {
	c.typed = bufio.NewScanner(c.In)
	s := &session{Console: &c, course: course, progress: progress.Open(r.Lab.Home, course), next: first}
	s.desk = practice.Desk{Runner: r, Workspace: workspace.In(r.Lab.Home, course), Progress: s.progress}
	s.lines(text.Safe(course.Title), "At any prompt, type ? for help or q to quit, and press Enter.")
	if first == nil && s.progress.Newcomer() && course.Bilingual() {
		s.welcome(ctx)
	}
	for s.err == nil {
		if s.next == nil {
			s.pick(ctx)
		} else {
			s.study(ctx, s.next)
		}
	}
	if errors.Is(s.err, errQuit) {
		return nil
	}
	return s.err
}

// staying reports whether the learner has neither quit nor chosen another lesson.
func (s *session) staying() bool { return s.err == nil && s.next == nil }

// welcome asks a new learner for their language, and chooses the first lesson.
func (s *session) welcome(ctx context.Context) {
	m := menu{
		prompt: "a or b",
		enter:  command{does: "choose Go", do: func(string) { s.chooseLanguage(lessons.Go) }},
		other: func(typed string) bool {
			language, err := lessons.ParseLanguage(typed)
			if i, ok := lessons.OptionNamed(strings.ToLower(typed), 2); ok {
				language, err = []lessons.Language{lessons.Go, lessons.JavaScript}[i], nil
			}
			if err == nil {
				s.chooseLanguage(language)
			}
			return err == nil
		},
	}
	if s.course.Language == "" {
		s.paragraph(walk.LanguageQuestion, "a. Go", "b. JavaScript")
	}
	for s.course.Language == "" && s.staying() {
		s.choose(ctx, m)
	}
	s.next = s.course.Lessons[0]
}

func (s *session) chooseLanguage(l lessons.Language) {
	course, err := s.progress.Switch(s.course, l)
	if err != nil {
		s.sayf("The course can't be shown in %s: %v", l.Name(), err)
		return
	}
	s.course = course
	s.sayf("The code is in %s. To change that, type s at the list of lessons.", l.Name())
}

// save writes the progress, and reports a failure once.
func (s *session) save() {
	_ = s.progress.Save() // the notice reports a failure
	if notice := s.progress.Notice(); notice != s.noticed && notice != "" {
		s.noticed = notice
		s.say(notice)
	}
}

// pick lists the lessons, and asks for one.
func (s *session) pick(ctx context.Context) {
	s.list()
	suggested := s.suggested()
	m := menu{
		prompt: fmt.Sprintf("A lesson's number or ID, or Enter for lesson %d", s.number(suggested)),
		enter:  command{does: "open " + text.Safe(suggested.Title), do: func(string) { s.next = s.suggested() }},
		other: func(typed string) bool {
			if i, ok := numbered(typed, len(s.course.Lessons)); ok {
				typed = s.course.Lessons[i].ID
			}
			s.next, _ = s.course.Lesson(typed)
			return s.next != nil
		},
		commands: []command{
			{name: "lessons", does: "list the lessons again", do: func(string) { s.list() }},
			{name: "switch", does: "switch between Go and JavaScript", do: func(string) { s.chooseLanguage(s.course.Language.Other()) }},
		},
	}
	for s.staying() {
		s.choose(ctx, m)
	}
}

// numbered converts a typed number from 1 to count into an index.
func numbered(typed string, count int) (index int, ok bool) {
	n, err := strconv.Atoi(typed)
	return n - 1, err == nil && 1 <= n && n <= count
}

func (s *session) number(l *lessons.Lesson) int { return slices.Index(s.course.Lessons, l) + 1 }

func (s *session) finished(l *lessons.Lesson) bool { return s.progress.Seen(l) == len(l.Beats) }

// suggested returns the lesson last visited or, once that is finished, the next that is not.
func (s *session) suggested() *lessons.Lesson {
	from := max(s.number(s.progress.Last(s.course))-1, 0)
	for _, l := range slices.Concat(s.course.Lessons[from:], s.course.Lessons[:from]) {
		if !s.finished(l) {
			return l
		}
	}
	return s.course.Lessons[0]
}

func (s *session) list() {
	for _, part := range s.course.Parts {
		var lines []string
		if part.Title != "" {
			lines = append(lines, text.Safe(part.Heading())+":")
		}
		for _, l := range part.Lessons {
			lines = append(lines, text.Safe(fmt.Sprintf("%d. %s (%s)%s", s.number(l), l.Title, l.ID, s.status(l))))
		}
		s.paragraph(lines...)
	}
}

func (s *session) status(l *lessons.Lesson) string {
	status := ""
	if l.Minutes > 0 {
		status = fmt.Sprintf(", %d min", l.Minutes)
	}
	if seen := s.progress.Seen(l); s.finished(l) {
		status += ", finished"
	} else if seen > 0 {
		status += fmt.Sprintf(", %d of %d beats seen", seen, len(l.Beats))
	}
	if len(l.Exercises) > 0 && !slices.ContainsFunc(l.Exercises, func(e *lessons.Exercise) bool { return !s.progress.Passed(e) }) {
		status += ", exercise passed"
	}
	return status
}
