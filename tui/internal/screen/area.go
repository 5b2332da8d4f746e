package screen

import (
	"strings"

	"reentry/tui/internal/view/text"
)

// An area is where an overlay's box lies.
type area struct{ x, y, width, height int }

// centered returns the box for content of this size, as far as c has room.
func centered(c Canvas, columns, rows int) area {
	const narrowest = 34
	width, height := min(max(columns, narrowest)+4, c.Width), min(max(rows, 1)+2, c.Height)
	return area{(c.Width - width) / 2, (c.Height - height) / 2, width, height}
}

func (a area) contains(x, y int) bool {
	return a.x <= x && x < a.x+a.width && a.y <= y && y < a.y+a.height
}

func (a area) columns() int {
	columns, _ := text.Inside(a.width, a.height)
	return columns
}

func (a area) rows() int {
	_, rows := text.Inside(a.width, a.height)
	return rows
}

func (a area) draw(c Canvas, title, note string, lines []string) string {
	return strings.Join(text.Box{Title: title, Note: note, Focused: true}.Draw(c.Theme, lines, a.width, a.height), "\n")
}
