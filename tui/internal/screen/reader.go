package screen

import (
	"fmt"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
)

// Content draws safe lines of at most width cells.
type Content func(t theme.Theme, width int) []string

// A Reader is an overlay of text that scrolls.
type Reader struct {
	overlay
	title   string
	content Content
	top     int
}

var closeKey = Bind("enter", "close", "enter", "?")

// NewReader returns an overlay that shows content.
func NewReader(title string, content Content) *Reader {
	return &Reader{title: text.Safe(title), content: content}
}

// Notice returns an overlay that shows a message, which need not be safe.
func Notice(title, message string) *Reader {
	return NewReader(title, func(_ theme.Theme, width int) []string { return Prose(message, min(width, 76)) })
}

// Prose returns any text as safe lines of at most width cells.
func Prose(s string, width int) []string {
	var lines []string
	for _, line := range text.SafeLines(s) {
		lines = append(lines, text.Wrap(line, width)...)
	}
	return lines
}

// Update implements [Screen].
func (r *Reader) Update(c Canvas, msg tea.Msg) Next {
	lines, box := r.place(c)
	if press, _ := msg.(tea.KeyPressMsg); key.Matches(press, closeKey) || box.clickedOutside(msg) {
		return Pop(nil)
	}
	r.top = Move(msg, r.top, len(lines)-box.rows+1, box.rows)
	return Next{}
}

func (r *Reader) place(c Canvas) ([]string, area) {
	const widest = 140
	room, _ := text.Inside(min(c.Width, widest), c.Height)
	lines := r.content(c.Theme, room)
	return lines, centered(c, max(text.Widest(lines), text.Width(r.title)+2), len(lines))
}

// View implements [Screen].
func (r *Reader) View(c Canvas) string {
	lines, box := r.place(c)
	hidden := max(len(lines)-box.rows, 0)
	top, note := min(r.top, hidden), "esc close"
	if hidden > 0 {
		note = fmt.Sprintf("↑/↓ %d-%d of %d  %s", top+1, top+box.rows, len(lines), note)
	}
	return box.draw(c, r.title, note, lines[top:])
}
