package course

import (
	"slices"
	"strings"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"reentry/lessons"
	"reentry/tui/internal/flow/walk"
	"reentry/tui/internal/screen"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
)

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

func (w *welcome) Keys() []screen.KeyGroup {
	return []screen.KeyGroup{{Title: "Language", Bindings: []key.Binding{answerKey, screen.UpKey, screen.DownKey, screen.ChooseKey}}}
}

func (w *welcome) Update(c screen.Canvas, msg tea.Msg) screen.Next {
	switch msg := msg.(type) {
	case tea.KeyPressMsg:
		if i, ok := lessons.OptionNamed(msg.Text, len(choices)); ok {
			return w.choose(i)
		} else if key.Matches(msg, screen.ChooseKey) {
			return w.choose(w.cursor)
		}
	case tea.MouseClickMsg:
		if i := msg.Y - 1 - len(w.question(c)); 0 <= i && i < len(choices) {
			return w.choose(i)
		}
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
	return screen.Page(c, screen.Header(c, text.Safe(w.beneath.course.Title)), strings.Join(lines, "\n"),
		screen.Footer(c, answerKey, screen.Bind("↑/↓", "choose", "up"), screen.Short(screen.ChooseKey, "start")))
}
