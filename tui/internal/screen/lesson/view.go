package lesson

import (
	"fmt"
	"slices"
	"strings"

	"charm.land/bubbles/v2/key"

	"reentry/lessons"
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
	beatKey     = screen.Bind("B", "go to any beat", "B", "b")
	pickKey     = screen.Bind("↑/↓", "pick an answer", "up", "down", "k", "j")
	nodeKey     = screen.Bind("C", "compare Node with goja", "C")
	retryKey    = screen.Bind("r", "try the run again", "r")
)

// AnswerKey returns the letters and digits that answer a page's question, if it asks one.
func AnswerKey(page walk.Page) key.Binding {
	if !page.Asking() {
		return key.Binding{}
	}
	count := len(page.Question.Options)
	return screen.Bind("a-"+lessons.Letter(count-1), "answer", strings.Split("abcdefghi"[:count]+"123456789"[:count], "")...)
}

// Keys implements [screen.Screen].
func (s *Screen) Keys() []screen.KeyGroup {
	page := s.stage.Page()
	groups := append([]screen.KeyGroup{{Title: "Lesson", Bindings: []key.Binding{
		nextKey, previousKey, beatKey, AnswerKey(page), screen.When(page.Asking(), pickKey), screen.When(page.WhyNotRun() != "", retryKey),
		PlaygroundKey, ExerciseKey, screen.When(s.broken != nil, WhyKey),
	}}, {Title: screen.More, Bindings: []key.Binding{
		stepper.InterruptKey, compare.Key, compare.MatrixKey, nodeKey, live.Key,
	}}}, s.stage.Stepper.Keys()...)
	for _, more := range groups[1:] { // an open question takes its options' letters
		for i, binding := range more.Bindings {
			more.Bindings[i] = screen.When(binding.Enabled() && !slices.Contains(AnswerKey(page).Keys(), binding.Help().Key), binding)
		}
	}
	return groups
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
	lesson := s.walk.Lesson()
	number := fmt.Sprintf("%d/%d ", slices.Index(s.course.Lessons, lesson)+1, len(s.course.Lessons))
	position := s.stage.Stepper.Position(c)
	if s.stage.Running() {
		position = c.Theme.Paint(theme.Running, "running…")
	}
	unsaved := ""
	if s.unsaved {
		unsaved = c.Theme.Paint(theme.Warning, "⚠ can't save")
	}
	return screen.Header(c, c.Theme.Paint(theme.Dim, number)+text.Safe(lesson.Title),
		s.stage.Interrupt(c), position, unsaved)
}

// Interrupt returns the fact for a header that names the interrupt. It is empty if
// there is none or it has not been taught, unless the learner chose it.
func (s *Stage) Interrupt(c screen.Canvas) string {
	_, name := walk.Interrupts(s.page.Scenario)
	if _, own := walk.Interrupts(s.Walk.Beat().Scenario); name != own {
		return c.Theme.Paint(theme.Dim, "interrupt ") + c.Theme.Paint(theme.Warning, text.Safe(name))
	}
	if untaught := s.Walk.Lesson().Untaught; name == "none" || slices.Contains(untaught, "interrupt") || slices.Contains(untaught, name) {
		return ""
	}
	return screen.Fact(c, "interrupt", name)
}

// hints returns the two keys that matter most now, and the glossary's. With help and quit, that makes five.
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
	hints := slices.DeleteFunc([]key.Binding{
		AnswerKey(page), screen.Short(nextKey, next), s.stage.Stepper.UnhideHint(body),
		screen.When(page.Fit == walk.Live, screen.Short(live.Key, "act")), screen.Short(previousKey, "back"),
	}, func(b key.Binding) bool { return !b.Enabled() })
	return append(hints[:2], screen.Short(screen.TermsKey, "terms"))
}

// narrate adds the place in the lesson to a page's narration.
func (s *Screen) narrate(p walk.Page) stepper.Narration {
	n := Narration(p)
	n.Note = fmt.Sprintf("beat %d/%d", s.walk.Index()+1, len(s.walk.Lesson().Beats))
	return n
}
