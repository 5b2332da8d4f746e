// Package course is the map of a course: its parts, lessons and exercises, and
// how far the learner has come in each. Nothing on it is locked.
package course

import (
	"cmp"
	"fmt"
	"slices"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"reentry/lessons"
	"reentry/tui/internal/flow/walk"
	"reentry/tui/internal/screen"
	"reentry/tui/internal/screen/lesson"
	"reentry/tui/internal/screen/play"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
)

// A Map is the screen that a course opens with.
type Map struct {
	env    play.Env
	course *lessons.Course
	cursor int // among the course's lessons

	visited  string // the ID of the last lesson visited, which the cursor follows
	reloader lesson.Reloader
	problem  string // why the saved pack could not be loaded
}

var (
	openKey     = screen.Bind("enter", "open the lesson", "enter", "space", "right", "l")
	languageKey = screen.Bind("J", "switch between Go and JavaScript", "J")
)

// New returns the map, with its cursor on the lesson last visited. The reloader
// may be nil.
func New(env play.Env, course *lessons.Course, reloader lesson.Reloader) *Map {
	m := &Map{env: env, course: course, reloader: reloader}
	m.follow()
	return m
}

// Init implements [screen.Screen].
func (m *Map) Init() tea.Cmd { return m.reloader.Watch(m.env.Work) }

// Keys implements [screen.Screen].
func (m *Map) Keys(screen.Canvas, tea.KeyPressMsg) []screen.KeyGroup {
	return []screen.KeyGroup{screen.Group("Course",
		screen.On(openKey, m.lesson),
		screen.On(languageKey, func() { m.switchTo(m.course.Language.Other()) }),
		screen.On(lesson.ExerciseKey, func() screen.Screen { return lesson.Exercises(m.env, m.selected()) }),
		screen.On(lesson.PlaygroundKey, m.playground),
		screen.On(screen.Bind("A", "about the course", "A"), func() screen.Screen { return screen.NewReader(m.course.Title, m.about) }),
		screen.On(screen.When(m.warning() != "", lesson.WhyKey), func() screen.Screen { return screen.Notice("Warning", m.warning()) }),
	), {Title: "Move", Bindings: screen.ListKeys()}}
}

// Update implements [screen.Screen].
func (m *Map) Update(c screen.Canvas, msg tea.Msg) screen.Next {
	m.follow()
	const page = 8
	m.cursor = screen.Move(msg, m.cursor, len(m.course.Lessons), page)
	switch msg := msg.(type) {
	case lesson.ReloadMsg:
		if msg.Err != nil {
			m.problem = "Not reloaded: " + msg.Err.Error()
		} else {
			m.show(msg.Course)
		}
	case lesson.LeaveMsg:
		if to, err := m.course.Lesson(msg.To.ID); err == nil { // a reloaded pack may have lost it
			return screen.Push(lesson.New(m.env, m.course, to))
		}
	case tea.MouseClickMsg:
		if index := m.arrange(c).lessonAt(msg.X, msg.Y); index >= 0 {
			m.cursor = index
			return screen.Push(m.lesson())
		}
	}
	return screen.Next{}
}

func (m *Map) selected() *lessons.Lesson { return m.course.Lessons[m.cursor] }

func (m *Map) playground() screen.Screen {
	return play.Copy(m.env, walk.Visit{Scenario: m.selected().Scenarios[0], Early: walk.Early(m.course, m.selected(), m.env.Progress)})
}

func (m *Map) lesson() screen.Screen { return lesson.New(m.env, m.course, m.selected()) }

func (m *Map) switchTo(l lessons.Language) {
	course, err := m.env.Progress.Switch(m.course, l)
	if err != nil {
		m.problem = fmt.Sprintf("The course can't be shown in %s: %v", l.Name(), err)
		return
	}
	m.show(course)
}

func (m *Map) show(course *lessons.Course) {
	m.course, m.problem, m.cursor = course, "", min(m.cursor, len(course.Lessons)-1)
}

// follow moves the cursor when the learner has moved to another lesson.
func (m *Map) follow() {
	if last := m.env.Progress.Last(m.course); last != nil && last.ID != m.visited {
		m.visited, m.cursor = last.ID, slices.Index(m.course.Lessons, last)
	}
}

func (m *Map) warning() string { return cmp.Or(m.problem, m.env.Progress.Notice()) }

// A welcome asks a new learner for their language, and then opens the first lesson.
type welcome struct {
	beneath *Map
	cursor  int
}

var (
	choices   = []lessons.Language{lessons.Go, lessons.JavaScript}
	answerKey = screen.Bind("a/b", "answer", "a", "b", "1", "2")
)

const welcomeWidth = 60

// Welcome returns the screen of the first launch, to show over the map.
func (m *Map) Welcome() screen.Screen { return &welcome{beneath: m} }

func (w *welcome) Init() tea.Cmd { return nil }

func (w *welcome) Keys(_ screen.Canvas, press tea.KeyPressMsg) []screen.KeyGroup {
	named, _ := lessons.OptionNamed(press.Text, len(choices))
	return []screen.KeyGroup{screen.Group("Language",
		screen.On(answerKey, func() screen.Next { return w.choose(named) }),
		screen.On(screen.ChooseKey, func() screen.Next { return w.choose(w.cursor) }),
	), {Bindings: []key.Binding{screen.UpKey, screen.DownKey}}}
}

func (w *welcome) Update(c screen.Canvas, msg tea.Msg) screen.Next {
	click, clicked := msg.(tea.MouseClickMsg)
	if i := click.Y - 1 - len(w.question(c)); clicked && 0 <= i && i < len(choices) {
		return w.choose(i)
	}
	w.cursor = screen.Move(msg, w.cursor, len(choices), 1)
	return screen.Next{}
}

func (w *welcome) choose(i int) screen.Next {
	if w.beneath.switchTo(choices[i]); w.beneath.problem != "" {
		return screen.Pop(nil)
	}
	return screen.Replace(w.beneath.lesson())
}

// question returns the lines above the choices.
func (w *welcome) question(c screen.Canvas) []string {
	lines := slices.Concat(w.beneath.banner(c.Theme, min(c.Width, welcomeWidth+4)), []string{"  " + c.Theme.Paint(theme.Title, walk.LanguageQuestion), ""})
	spare := screen.Body(c).Height - len(lines) - len(choices)
	if spare < 0 {
		return lines[len(lines)-2:]
	}
	return append(make([]string, spare/3), lines...)
}

func (w *welcome) View(c screen.Canvas) string {
	t, lines := c.Theme, w.question(c)
	for i, language := range choices {
		lines = append(lines, "  "+screen.Row(t, t.Paint(theme.Key, lessons.Letter(i))+"  "+language.Name(), 20, i == w.cursor))
	}
	lines = append(lines, "", "  "+t.Paint(theme.Dim, "You can change this later, on the course map."))
	lines = text.Indent(text.Spaces(max(c.Width-welcomeWidth-4, 0)/2), lines)
	return screen.Page(c, screen.Header(c, text.Safe(w.beneath.course.Title)), lines,
		screen.Footer(c, answerKey, screen.Bind("↑/↓", "choose", "up"), screen.Short(screen.ChooseKey, "start")))
}
