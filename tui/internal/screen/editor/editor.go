// Package editor is a small code editor for a screen to embed.
package editor

import (
	"cmp"
	"strconv"
	"strings"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"reentry/tui/internal/screen"
	"reentry/tui/internal/view/highlight"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
)

// An Editor holds a text, a cursor and the history of changes. Lines and
// columns in its methods count from 1, as a compiler's do.
type Editor struct {
	language string
	lines    buffer

	cursor position
	anchor position // the other end of the selection; the cursor when there is none
	goal   int      // the column that moving up and down returns to

	done, undone []change
	typing       bool // the last key was a character, so the next may join its change
	cutting      bool // the last key was a cut, so the next adds to the clipboard
	clipboard    string

	width, height int
	top, left     int // the first row and column in view
}

// New returns an editor of source, highlighted as a language such as "go".
func New(language, source string) *Editor {
	return &Editor{language: language, lines: strings.Split(lineBreaks.Replace(source), "\n")}
}

// Text returns the text, with LF line breaks.
func (e *Editor) Text() string { return strings.Join(e.lines, "\n") }

// SetText replaces the text as one change that can be undone. The cursor keeps
// its line and its place after the indentation, so formatting does not move it.
func (e *Editor) SetText(source string) {
	if source = lineBreaks.Replace(source); source == e.Text() {
		return
	}
	row, afterIndent := e.cursor.row, e.lines.column(e.cursor)-e.indentWidth(e.cursor.row)
	e.typing = false
	e.replace(position{}, e.lines.end(), source)
	row = min(row, len(e.lines)-1)
	e.moveTo(e.lines.at(row, e.indentWidth(row)+afterIndent))
	e.follow()
}

func (e *Editor) indentWidth(row int) int {
	return e.lines.column(position{row, len(e.lines.indent(row))})
}

// Cursor returns the cursor's line and the cell that it is in.
func (e *Editor) Cursor() (line, column int) {
	return e.cursor.row + 1, e.lines.column(e.cursor) + 1
}

// GoTo moves the cursor to a line and a byte in it, or as near as there is one.
// Column 0 is the start of the line's code. Line 0 leaves the cursor where it is.
func (e *Editor) GoTo(line, column int) {
	if line <= 0 {
		return
	}
	row := min(line, len(e.lines)) - 1
	p := position{row, len(e.lines.indent(row))}
	if column > 0 {
		p.offset = min(column-1, len(e.lines[row]))
	}
	e.moveTo(e.lines.at(row, e.lines.column(p)))
	margin := min(2, (e.height-1)/2)
	e.scrollTo(min(max(e.top, line+margin-e.height), line-1-margin))
	e.typing, e.left = false, 0
	e.follow()
}

// Update takes a key press, a paste, or a mouse click or wheel turn whose
// position is relative to the editor's top left corner.
func (e *Editor) Update(msg tea.Msg) {
	switch msg := msg.(type) {
	case tea.KeyPressMsg:
		e.press(msg)
		e.follow()
	case tea.PasteMsg:
		e.typing, e.cutting = false, false
		e.insert(lineBreaks.Replace(msg.Content))
		e.follow()
	case tea.MouseClickMsg:
		e.typing, e.cutting = false, false
		e.moveTo(e.lines.at(e.top+msg.Y, e.left+msg.X-e.gutterWidth()))
		e.follow()
	case tea.MouseWheelMsg:
		const wheelRows = 3
		e.scrollTo(e.top + wheelRows*screen.Wheel(msg))
	}
}

func (e *Editor) moveTo(p position) {
	e.cursor, e.anchor, e.goal = p, p, e.lines.column(p)
}

func (e *Editor) selection() (from, to position) {
	if cmp.Or(e.anchor.row-e.cursor.row, e.anchor.offset-e.cursor.offset) < 0 {
		return e.anchor, e.cursor
	}
	return e.cursor, e.anchor
}

var cutKey = screen.Bind("ctrl+k", "cut the line or selection", "ctrl+k", "ctrl+x")

// UndoKey is the editor's key that a footer has room for.
var UndoKey = screen.Bind("ctrl+z", "undo", "ctrl+z")

func (e *Editor) commands() screen.KeyGroup {
	return screen.Group("",
		screen.On(UndoKey, func() { e.revert(&e.done, &e.undone) }),
		screen.On(screen.Bind("ctrl+y", "redo", "ctrl+y", "ctrl+shift+z"), func() { e.revert(&e.undone, &e.done) }),
		screen.On(cutKey, e.cut),
		screen.On(screen.Bind("ctrl+v", "paste what was cut", "ctrl+v", "ctrl+u"), func() { e.insert(e.clipboard) }),
		screen.On(screen.Bind("shift+tab", "indent less", "shift+tab"), e.indentLess),
		screen.On(screen.Bind("ctrl+w", "delete a word", "ctrl+w", "alt+backspace", "ctrl+backspace"), func() { e.erase(e.lines.wordLeft(e.cursor)) }))
}

// Keys lists the keys that are worth a line of help.
func (e *Editor) Keys() []key.Binding { return e.commands().Bindings }

func (e *Editor) press(k tea.KeyPressMsg) {
	typed := k.Text != "" && !k.Mod.Contains(tea.ModCtrl) && !k.Mod.Contains(tea.ModAlt)
	e.typing = e.typing && typed
	if typed {
		e.typeText(k.Text)
	} else if !e.move(k) {
		e.command(k)
	}
	e.typing, e.cutting = typed, key.Matches(k, cutKey)
}

func (e *Editor) command(k tea.KeyPressMsg) {
	switch name := k.String(); {
	case name == "enter" || name == "shift+enter" || name == "ctrl+j":
		e.breakLine()
	case name == "backspace" || name == "shift+backspace" || name == "ctrl+h":
		e.erase(e.lines.left(e.cursor))
	case name == "delete" || name == "ctrl+d":
		e.erase(e.lines.right(e.cursor))
	case name == "tab" && e.anchor == e.cursor:
		e.insert(e.indentUnit())
	case name == "tab":
		unit := e.indentUnit()
		e.rewriteLines(func(line string) string { return unit + line })
	default:
		screen.Perform(screen.ActionFor(k, e.commands()))
	}
}

// moves says where a key takes the cursor.
var moves = map[string]func(buffer, position) position{
	"left": buffer.left, "right": buffer.right,
	"ctrl+left": buffer.wordLeft, "alt+left": buffer.wordLeft, "alt+b": buffer.wordLeft,
	"ctrl+right": buffer.wordRight, "alt+right": buffer.wordRight, "alt+f": buffer.wordRight,
	"home": buffer.home, "ctrl+a": buffer.home,
	"end": buffer.endOf, "ctrl+e": buffer.endOf,
	"ctrl+home": func(buffer, position) position { return position{} },
	"ctrl+end":  func(b buffer, _ position) position { return b.end() },
}

// move reports whether k moves the cursor. With shift, it selects on the way.
func (e *Editor) move(k tea.KeyPressMsg) bool {
	anchor, selecting := e.anchor, k.Mod.Contains(tea.ModShift)
	k.Mod &^= tea.ModShift
	name, page := k.Keystroke(), max(e.height-1, 1)
	if to := moves[name]; to != nil {
		e.moveTo(to(e.lines, e.cursor))
	} else if rows := map[string]int{"up": -1, "down": 1, "pgup": -page, "pgdown": page}[name]; rows != 0 {
		if strings.HasPrefix(name, "pg") {
			e.scrollTo(e.top + rows)
		}
		e.cursor = e.lines.at(e.cursor.row+rows, e.goal)
		e.anchor = e.cursor
	} else {
		return false
	}
	if selecting {
		e.anchor = anchor
	}
	return true
}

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
