package editor

import (
	"strconv"

	"github.com/charmbracelet/x/ansi"

	"reentry/tui/internal/view/highlight"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
)

// A Mark flags a line in the gutter.
type Mark uint8

// The marks, in increasing order of urgency.
const (
	Parked Mark = iota + 1
	Current
	Warning
	Error
)

var markLooks = [...]struct {
	glyph string
	role  theme.Role
}{
	0: {" ", theme.Dim}, Parked: {"■", theme.Parked}, Current: {"▶", theme.Accent},
	Warning: {"▲", theme.Warning}, Error: {"✗", theme.Bad},
}

// SetSize gives the editor its room, in cells.
func (e *Editor) SetSize(width, height int) {
	if width != e.width || height != e.height {
		e.width, e.height, e.left = width, height, 0
		e.follow()
	}
}

func (e *Editor) scrollTo(row int) { e.top = max(0, min(row, len(e.lines)-max(e.height, 1))) }

// follow scrolls no further than it takes to show the cursor and the cell after
// it, which a wide character or the sign of a longer line needs.
func (e *Editor) follow() {
	e.scrollTo(min(max(e.top, e.cursor.row+1-e.height), e.cursor.row))
	column, room := e.lines.column(e.cursor), e.width-e.gutterWidth()
	if column+2 <= room {
		e.left = 0
		return
	}
	e.left = min(max(e.left, column+2-room), column)
}

func (e *Editor) gutterWidth() int { return max(len(strconv.Itoa(len(e.lines))), 2) + 2 }

// View returns exactly the lines and cells of [Editor.SetSize]. Marks are keyed
// by line, and only a focused editor shows its cursor.
func (e *Editor) View(t theme.Theme, marks map[int]Mark, focused bool) []string {
	bottom, room := min(e.top+max(e.height, 0), len(e.lines)), e.width-e.gutterWidth()
	lines := highlight.Range(t, e.language, e.lines, e.top, bottom)
	for i, code := range lines {
		row := e.top + i
		if focused {
			code = e.paintCursor(t, row, code)
		}
		mark := marks[row+1]
		lines[i] = e.gutter(t, row, mark, focused) + text.Fit(text.Cut(code, e.left, e.left+room+2), room)
		if focused && row == e.cursor.row || !focused && mark == Current {
			lines[i] = t.Highlight(theme.CurrentLine, lines[i])
		}
	}
	return text.Block(lines, e.width, e.height)
}

func (e *Editor) gutter(t theme.Theme, row int, mark Mark, focused bool) string {
	look := markLooks[mark]
	if mark == 0 && focused && row == e.cursor.row {
		look.role = theme.Text
	}
	return t.Paint(look.role, look.glyph+text.FitRight(strconv.Itoa(row+1), e.gutterWidth()-2)) + " "
}

func (e *Editor) paintCursor(t theme.Theme, row int, code string) string {
	if from, to := e.selection(); from != to && from.row <= row && row <= to.row {
		start, end := 0, text.Width(code)+1
		if row == from.row {
			start = e.lines.column(from)
		}
		if row == to.row {
			end = e.lines.column(to)
		}
		code = repaint(code, start, end, func(s string) string { return t.Highlight(theme.Selection, s) })
	}
	if row != e.cursor.row {
		return code
	}
	r, _ := e.lines.runeAt(e.cursor)
	start := e.lines.column(e.cursor)
	end := start + max(text.Width(string(r)), 1)
	return repaint(code, start, end, func(s string) string { return t.Paint(theme.Badge, ansi.Strip(s)) })
}

func repaint(code string, from, to int, paint func(string) string) string {
	if from >= to {
		return code
	}
	return text.Cut(code, 0, from) + paint(text.Fit(text.Cut(code, from, to), to-from)) + text.Cut(code, to, text.Width(code))
}
