package lesson

import (
	"fmt"
	"slices"
	"strings"

	"charm.land/bubbles/v2/key"

	"reentry/tui/internal/flow/walk"
	"reentry/tui/internal/screen"
	"reentry/tui/internal/screen/compare"
	"reentry/tui/internal/screen/live"
	"reentry/tui/internal/screen/stepper"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
)

// The keys that the course map shares.
var (
	PlaygroundKey = screen.Bind("p", "playground", "p")
	ExerciseKey   = screen.Bind("x", "exercises", "x")
	WhyKey        = screen.Bind("!", "read the whole warning", "!")
)

var (
	nextKey     = screen.Bind("space", "next beat (enter, pgdn)", "space", "enter", "pgdown")
	previousKey = screen.Bind("bksp", "previous beat (pgup)", "backspace", "pgup")
	beatKey     = screen.Bind("b", "go to any beat", "b")
	pickKey     = screen.Bind("↑/↓", "pick an answer", "up", "down", "k", "j")
	nodeKey     = screen.Bind("J", "JavaScript in Node, beside goja", "J")
	retryKey    = screen.Bind("r", "try the run again", "r")
)

// AnswerKey returns the digits that answer a page's question, if it asks one.
func AnswerKey(page walk.Page) key.Binding {
	if !page.Asking() {
		return key.Binding{}
	}
	digits := strings.Split("123456789"[:len(page.Question.Options)], "")
	return screen.Bind("1-"+digits[len(digits)-1], "answer", digits...)
}

// Keys implements [screen.Screen].
func (s *Screen) Keys() []screen.KeyGroup {
	page := s.stage.Page()
	return append([]screen.KeyGroup{{Title: "Lesson", Bindings: []key.Binding{
		nextKey, previousKey, beatKey, AnswerKey(page), screen.When(page.Asking(), pickKey), screen.When(page.WhyNotRun() != "", retryKey),
		stepper.InterruptKey, compare.Key, compare.MatrixKey, nodeKey, live.Key, PlaygroundKey, ExerciseKey, screen.When(s.broken != nil, WhyKey),
	}}}, s.stage.Stepper.Keys()...)
}

// View implements [screen.Screen].
func (s *Screen) View(c screen.Canvas) string {
	body := screen.Body(c)
	footer := screen.Footer(c, s.hints(body)...)
	if s.broken != nil {
		footer = Complaint(c, "Not reloaded: "+s.broken.Error())
	}
	return screen.Page(c, s.header(c), s.stage.Stepper.View(body), footer)
}

// Complaint returns the first line of a message, as a warning that fills a row.
func Complaint(c screen.Canvas, message string) string {
	first, _, _ := strings.Cut(message, "\n")
	more := " " + screen.Hints(c, c.Width, screen.Short(WhyKey, "more")) + " "
	return text.Spread(c.Theme.Paint(theme.Warning, " ⚠ "+text.Safe(first)), more, c.Width)
}

func (s *Screen) header(c screen.Canvas) string {
	lesson, page := s.walk.Lesson(), s.stage.Page()
	number := fmt.Sprintf("%d/%d ", slices.Index(s.course.Lessons, lesson)+1, len(s.course.Lessons))
	_, name := walk.Interrupts(page.Scenario)
	interrupt := screen.Fact(c, "interrupt", name)
	if _, own := walk.Interrupts(s.walk.Beat().Scenario); name != own {
		interrupt = c.Theme.Paint(theme.Dim, "interrupt ") + c.Theme.Paint(theme.Warning, text.Safe(name))
	}
	position := s.stage.Stepper.Position(c)
	if s.stage.Running() {
		position = c.Theme.Paint(theme.Running, "running…")
	}
	unsaved := ""
	if s.unsaved {
		unsaved = c.Theme.Paint(theme.Warning, "⚠ can't save")
	}
	return screen.Header(c, c.Theme.Paint(theme.Dim, number)+text.Safe(lesson.Title),
		screen.Fact(c, "scenario", page.Scenario.Name), s.stage.Stepper.Collector(c), interrupt, position, unsaved)
}

func (s *Screen) hints(body screen.Canvas) []key.Binding {
	page, next := s.stage.Page(), "next"
	switch {
	case page.Fit == walk.Live:
		next = "back to the lesson"
	case page.Asking() && page.Question.Guess == walk.None:
		next = "skip"
	case page.Asking():
		next = "reveal"
	}
	_, interrupt := walk.Interrupts(page.Scenario)
	workflow := interrupt != ""
	acts := page.Fit == walk.Live || page.Scenario.Durable || len(page.Scenario.Actions) > 1
	act := screen.Short(live.Key, "act")
	return slices.Concat(
		[]key.Binding{AnswerKey(page), screen.Short(nextKey, next), screen.When(workflow && acts, act)},
		s.stage.Stepper.Hints(body),
		[]key.Binding{
			screen.When(workflow, screen.Short(stepper.InterruptKey, "interrupt")),
			screen.When(workflow || page.Scenario.Twin != "", screen.Short(compare.Key, "compare")),
			PlaygroundKey,
			screen.When(s.stage.Stepper.Timeline().JavaScript(), screen.Short(nodeKey, "Node")),
			screen.Short(stepper.LinesKey, "lines"),
			screen.When(workflow, screen.Short(compare.MatrixKey, "matrix")),
			screen.When(workflow && !acts, act),
			screen.When(len(s.walk.Lesson().Exercises) > 0, ExerciseKey),
			screen.Short(screen.BackKey, "map"),
		},
		s.stage.Stepper.MoreHints())
}

// narrate adds the place in the lesson to a page's narration.
func (s *Screen) narrate(p walk.Page) stepper.Narration {
	n := Narration(p)
	n.Note = fmt.Sprintf("beat %d/%d", s.walk.Index()+1, len(s.walk.Lesson().Beats))
	return n
}
