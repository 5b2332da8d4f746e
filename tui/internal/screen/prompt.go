package screen

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
)

// A Prompt is an overlay that asks for one line of text.
type Prompt struct {
	overlay
	title, hint string
	accept      func(string) (tea.Msg, error)
	typed       []rune
	problem     error
}

// NewPrompt returns a prompt. On Enter, accept turns the text into the answer
// for the screen beneath; its error is shown, and the prompt stays open.
func NewPrompt(title, hint string, accept func(string) (tea.Msg, error)) *Prompt {
	return &Prompt{title: text.Safe(title), hint: hint, accept: accept}
}

// Typing implements [Typist].
func (*Prompt) Typing() bool { return true }

// Update implements [Screen].
func (p *Prompt) Update(_ Canvas, msg tea.Msg) Next {
	switch msg := msg.(type) {
	case tea.PasteMsg:
		p.edit(append(p.typed, []rune(strings.TrimSpace(msg.Content))...))
	case tea.KeyPressMsg:
		return p.press(msg)
	}
	return Next{}
}

func (p *Prompt) press(press tea.KeyPressMsg) Next {
	switch press.String() {
	case "esc":
		return Pop(nil)
	case "enter":
		var answer tea.Msg
		if answer, p.problem = p.accept(string(p.typed)); p.problem == nil {
			return Pop(answer)
		}
	case "backspace":
		p.edit(p.typed[:max(len(p.typed)-1, 0)])
	case "ctrl+u":
		p.edit(nil)
	default:
		p.edit(append(p.typed, []rune(press.Text)...))
	}
	return Next{}
}

func (p *Prompt) edit(typed []rune) { p.typed, p.problem = typed, nil }

// View implements [Screen].
func (p *Prompt) View(c Canvas) string {
	const columns = 56
	width := centered(c, columns, 1).columns
	typed := text.Safe(string(p.typed))
	end := text.Width(typed)
	lines := []string{c.Theme.Paint(theme.Accent, "▸ ") + text.Cut(typed, max(end-width+3, 0), end) + c.Theme.Paint(theme.Accent, "█")}

	note, role := p.hint, theme.Dim
	if p.problem != nil {
		note, role = p.problem.Error(), theme.Bad
	}
	lines = append(lines, Repaint(c.Theme, role, Prose(note, width))...)
	return centered(c, columns, len(lines)).draw(c, p.title, "enter accept  esc close", lines)
}
