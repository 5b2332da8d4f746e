// Package lessons loads a course and checks it against real runs.
//
// A course is a folder of Markdown files beside the Go and JavaScript programs
// that they talk about; docs/lessons.md describes the format. The built-in
// course and a teacher's pack go through the same loader and the same [Check].
//
// The package runs nothing. A [Scenario] says what to run, and a lesson reads
// all that it claims from the trace that comes back.
package lessons

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"reentry/sim/lab/near"
)

// A Course is the built-in lessons, or a pack's.
type Course struct {
	Pack    string // the name under which a pack's progress and files are kept; empty for the built-in course
	Dir     string // a pack's folder, absolute and with no symbolic link in it
	Title   string
	Lang    string // the tag of the language that it is written in, such as "pt-BR"; may be empty
	About   string // Markdown
	Parts   []Part
	Lessons []*Lesson // those of every part, in order
	Agendas []Agenda

	Language Language // the learner's; empty if they have not chosen
	Link     string   // where a talk's audience can get the program; set by the caller, and may be empty

	unlisted Problems // lessons that are in no part, which only Check reports
	problems Problems // found while loading
	reload   func(Language) (*Course, error)
}

// In loads the course again, for a learner of that language.
func (c *Course) In(l Language) (*Course, error) { return c.reload(l) }

// A Part is a group of lessons under one heading.
type Part struct {
	Title   string
	About   string // Markdown
	Lessons []*Lesson

	Core, Optional bool // both are false in a course with no core path
}

// Heading returns the part's title in a list of the whole course.
func (p Part) Heading() string {
	switch {
	case p.Core && p.Minutes() > 0:
		return fmt.Sprintf("%s, %d min", p.Title, p.Minutes())
	case p.Optional:
		return "Optional: " + p.Title
	}
	return p.Title
}

// Minutes returns how long the part's lessons take.
func (p Part) Minutes() (total int) {
	for _, l := range p.Lessons {
		total += l.Minutes
	}
	return total
}

// putCoreFirst moves the core lessons out of their parts, into a new first part.
func (c *Course) putCoreFirst() {
	isCore := func(l *Lesson) bool { return l.Core }
	if !slices.ContainsFunc(c.Lessons, isCore) {
		return
	}
	core := Part{Title: "Core path", About: "Start here, and take these lessons in order. Everything after them is optional.", Core: true}
	core.Lessons = slices.DeleteFunc(c.Lessons, func(l *Lesson) bool { return !l.Core })
	parts := c.Parts
	c.Parts, c.Lessons = []Part{core}, slices.Clone(core.Lessons)
	for _, part := range parts {
		if part.Lessons, part.Optional = slices.DeleteFunc(part.Lessons, isCore), true; len(part.Lessons) > 0 {
			c.Parts, c.Lessons = append(c.Parts, part), append(c.Lessons, part.Lessons...)
		}
	}
}

// noteUntaught fills in each lesson's Untaught, once the lessons are in the order in which a learner takes them.
func (c *Course) noteUntaught() {
	untaught := slices.Concat(each(c.Lessons, func(l *Lesson) []string { return l.Teaches })...)
	for _, l := range c.Lessons {
		untaught = slices.DeleteFunc(slices.Clone(untaught), func(term string) bool { return slices.Contains(l.Teaches, term) })
		l.Untaught = untaught
	}
}

// After returns the lesson that follows l, or nil.
func (c *Course) After(l *Lesson) *Lesson {
	if next := slices.Index(c.Lessons, l) + 1; next < len(c.Lessons) {
		return c.Lessons[next]
	}
	return nil
}

// EndsCore reports whether l is the last lesson of the core path.
func (c *Course) EndsCore(l *Lesson) bool { return l.Core && (c.After(l) == nil || !c.After(l).Core) }

// Bilingual reports whether the learner's language changes any lesson.
func (c *Course) Bilingual() bool {
	return c.Pack == "" || slices.ContainsFunc(c.Lessons, (*Lesson).bilingual)
}

// Lesson returns the lesson with that ID. Like the other look-ups it ignores
// letter case, and its error is an [*UnknownError].
func (c *Course) Lesson(id string) (*Lesson, error) {
	return find("lesson", id, c.Lessons, func(l *Lesson) string { return l.ID })
}

// Scenarios returns every lesson's scenarios, in order.
func (c *Course) Scenarios() []Scenario {
	return slices.Concat(each(c.Lessons, func(l *Lesson) []Scenario { return l.Scenarios })...)
}

// Scenario returns the scenario with that run name.
func (c *Course) Scenario(name string) (Scenario, error) {
	return find("scenario", name, c.Scenarios(), func(s Scenario) string { return s.Name })
}

// Exercises returns every lesson's exercises, in order.
func (c *Course) Exercises() []*Exercise {
	return slices.Concat(each(c.Lessons, func(l *Lesson) []*Exercise { return l.Exercises })...)
}

// Exercise returns the exercise with that ID, or the only one with that name.
func (c *Course) Exercise(id string) (*Exercise, error) {
	named := slices.DeleteFunc(c.Exercises(), func(e *Exercise) bool { return !strings.EqualFold(e.Name, id) })
	if len(named) == 1 {
		return named[0], nil
	}
	return find("exercise", id, c.Exercises(), func(e *Exercise) string { return e.ID })
}

// Agenda returns the agenda with that name.
func (c *Course) Agenda(name string) (Agenda, error) {
	return find("agenda", name, c.Agendas, func(a Agenda) string { return a.Name })
}

// A Position is a line of one of a course's files.
type Position struct {
	File string
	Line int // 0 for the file as a whole
}

func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// A Problem is something wrong with a course, and where to fix it.
type Problem struct {
	Position
	Text string
}

func (p Problem) String() string { return p.Position.String() + ": " + p.Text }

// Problems is the error of a course that does not load or does not check.
type Problems []Problem

func (ps Problems) Error() string { return strings.Join(each(ps, Problem.String), "\n") }

func (ps *Problems) addf(at Position, format string, args ...any) {
	if p := (Problem{at, fmt.Sprintf(format, args...)}); len(*ps) < maxProblems && !slices.Contains(*ps, p) {
		*ps = append(*ps, p)
	}
}

// err returns the problems in the order of their files and lines, or nil.
func (ps Problems) err() error {
	if len(ps) == 0 {
		return nil
	}
	slices.SortStableFunc(ps, func(a, b Problem) int { return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line) })
	return ps
}

// An UnknownError is a name that was looked up and not found.
type UnknownError struct {
	What  string // "lesson", "pane" and so on
	Name  string
	Known []string
}

func (e *UnknownError) Error() string {
	unknown := fmt.Sprintf("unknown %s %q", e.What, e.Name)
	switch meant := near.Names(e.Name, e.Known); {
	case len(meant) > 0:
		return unknown + ": did you mean " + OneOf(meant) + "?"
	case len(e.Known) > 0:
		return unknown + ": expected " + OneOf(e.Known)
	}
	return unknown
}

func find[T any](what, name string, all []T, nameOf func(T) string) (none T, _ error) {
	if i := slices.IndexFunc(all, func(item T) bool { return strings.EqualFold(nameOf(item), name) }); i >= 0 {
		return all[i], nil
	}
	return none, &UnknownError{what, name, each(all, nameOf)}
}

func each[T, R any](items []T, f func(T) R) (results []R) {
	for _, item := range items {
		results = append(results, f(item))
	}
	return results
}

// OneOf lists some names as alternatives: "a, b or c".
func OneOf(names []string) string {
	last := len(names) - 1
	if last == 0 {
		return names[0]
	}
	return strings.Join(names[:last], ", ") + " or " + names[last]
}
