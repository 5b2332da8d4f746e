package screen

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"reentry/tui/internal/view/text"
)

// overlay is embedded in a screen whose view is a box, drawn over the middle of the
// screen beneath it.
type overlay struct{}

func (overlay) Init() tea.Cmd    { return nil }
func (overlay) Keys() []KeyGroup { return nil }
func (overlay) overlays()        {}

func isOverlay(s Screen) bool {
	_, is := s.(interface{ overlays() })
	return is
}

// An area is where an overlay's box is.
type area struct {
	x, y, width, height int
	columns, rows       int // inside its border
}

// centered returns the box for content of this size, as far as c has room.
func centered(c Canvas, columns, rows int) area {
	const narrowest = 34
	width, height := min(max(columns, narrowest)+4, c.Width), min(max(rows, 1)+2, c.Height)
	columns, rows = text.Inside(width, height)
	return area{(c.Width - width) / 2, (c.Height - height) / 2, width, height, columns, rows}
}

// clickedOutside reports whether msg is a click outside the box, which closes it.
func (a area) clickedOutside(msg tea.Msg) bool {
	at, clicked := msg.(tea.MouseClickMsg)
	return clicked && (at.X < a.x || at.X >= a.x+a.width || at.Y < a.y || at.Y >= a.y+a.height)
}

func (a area) draw(c Canvas, title, note string, lines []string) string {
	return strings.Join(text.Box{Title: title, Note: note, Focused: true}.Draw(c.Theme, lines, a.width, a.height), "\n")
}
