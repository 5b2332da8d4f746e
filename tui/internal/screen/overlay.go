package screen

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"reentry/tui/internal/view/glossary"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
)

// overlay is embedded in a screen whose view is a box, drawn over the middle of the
// screen beneath it.
type overlay struct{ Shortcuts []Command }

func (overlay) Init() tea.Cmd { return nil }
func (o overlay) Keys(Canvas, tea.KeyPressMsg) []KeyGroup {
	return []KeyGroup{Group("", o.Shortcuts...)}
}
func (overlay) overlays() {}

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

// An Item is one choice of a [Menu]. Its text need not be safe.
type Item struct {
	Label, Detail string
	Current       bool    // it is the current choice
	Answer        tea.Msg // an [Action], or a message for the screen beneath
}

// A Menu is an overlay that asks for one choice.
type Menu struct {
	overlay
	title  string
	items  []Item
	cursor int

	labelWidth, detailWidth int
}

// NewMenu returns a menu with its cursor on the current item.
func NewMenu(title string, items []Item) *Menu {
	m := &Menu{title: text.Safe(title), items: slices.Clone(items)}
	for i, item := range m.items {
		const widestLabel = 44
		item.Label, item.Detail = text.Truncate(text.Safe(item.Label), widestLabel), text.Safe(item.Detail)
		m.labelWidth = max(m.labelWidth, text.Width(item.Label))
		m.detailWidth = max(m.detailWidth, text.Width(item.Detail))
		m.items[i] = item
		if item.Current {
			m.cursor = i
		}
	}
	return m
}

// Update implements [Screen].
func (m *Menu) Update(c Canvas, msg tea.Msg) Next {
	box := m.place(c)
	switch msg := msg.(type) {
	case tea.KeyPressMsg:
		if i, ok := Digit(msg, len(m.items)); ok {
			return Pop(m.items[i].Answer)
		}
		if key.Matches(msg, ChooseKey) && len(m.items) > 0 {
			return Pop(m.items[m.cursor].Answer)
		}
	case tea.MouseClickMsg:
		if box.clickedOutside(msg) {
			return Pop(nil)
		}
		if row := msg.Y - box.y - 1; 0 <= row && row < min(box.rows, len(m.items)) {
			return Pop(m.items[Window(m.cursor, len(m.items), box.rows)+row].Answer)
		}
	}
	m.cursor = Move(msg, m.cursor, len(m.items), box.rows)
	return Next{}
}

func (m *Menu) place(c Canvas) area {
	const marks = len("> 1 ") + len(" * ")
	return centered(c, max(marks+m.labelWidth+m.detailWidth, text.Width(m.title)+2), len(m.items))
}

// View implements [Screen].
func (m *Menu) View(c Canvas) string {
	box := m.place(c)
	first := Window(m.cursor, len(m.items), box.rows)
	var lines []string
	for i := first; i < min(first+box.rows, len(m.items)); i++ {
		lines = append(lines, m.row(c.Theme, i, box.columns))
	}
	note := "enter choose  esc close"
	if len(lines) < len(m.items) {
		note = fmt.Sprintf("%d/%d  %s", m.cursor+1, len(m.items), note)
	}
	return box.draw(c, m.title, note, lines)
}

func (m *Menu) row(t theme.Theme, i, width int) string {
	item, digit, current := m.items[i], " ", "   "
	if i < 9 {
		digit = t.Paint(theme.Key, strconv.Itoa(i+1))
	}
	if item.Current {
		current = t.Paint(theme.Good, " ● ")
	}
	return Row(t, digit+" "+text.Fit(item.Label, m.labelWidth)+current+t.Paint(theme.Dim, item.Detail), width, i == m.cursor)
}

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
		p.typed, p.problem = append(p.typed, []rune(strings.TrimSpace(msg.Content))...), nil
	case tea.KeyPressMsg:
		switch p.problem = nil; msg.String() {
		case "esc":
			return Pop(nil)
		case "enter":
			var answer tea.Msg
			if answer, p.problem = p.accept(string(p.typed)); p.problem == nil {
				return Pop(answer)
			}
		case "backspace":
			p.typed = p.typed[:max(len(p.typed)-1, 0)]
		case "ctrl+u":
			p.typed = nil
		default:
			p.typed = append(p.typed, []rune(msg.Text)...)
		}
	}
	return Next{}
}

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

// Content draws safe lines of at most width cells.
type Content func(t theme.Theme, width int) []string

// A Reader is an overlay of text that scrolls.
type Reader struct {
	overlay
	title   string
	content Content
	top     int
}

// NewReader returns an overlay that shows content.
func NewReader(title string, content Content) *Reader {
	closes := On(Bind("enter", "close", "enter", "?"), func() Next { return Pop(nil) })
	return &Reader{overlay: overlay{[]Command{closes}}, title: text.Safe(title), content: content}
}

// Notice returns an overlay that shows a message, which need not be safe.
func Notice(title, message string) *Reader {
	return NewReader(title, func(_ theme.Theme, width int) []string { return Prose(message, min(width, 76)) })
}

// Update implements [Screen].
func (r *Reader) Update(c Canvas, msg tea.Msg) Next {
	lines, box := r.place(c)
	if box.clickedOutside(msg) {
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

// More is the title of a [KeyGroup] that the help lists last, because a beginner can do without it.
const More = "More"

// help lists the keys that work now, from the same bindings that handle them.
func help(groups []KeyGroup) Screen {
	first, more := KeyGroup{Title: "Anywhere"}, KeyGroup{Title: More}
	for i, group := range groups {
		if group.Title == More {
			more.Bindings = append(more.Bindings, group.Bindings...)
			continue
		} else if i == 0 {
			first.Title = group.Title
		}
		first.Bindings = append(first.Bindings, group.Bindings...)
	}
	first.Bindings = append(first.Bindings, TermsKey, BackKey, QuitKey)
	more.Bindings = append(more.Bindings, themeKey)
	return NewReader("Keys", func(t theme.Theme, width int) []string {
		const shortList = 18
		columns := 1
		if len(first.Bindings)+len(more.Bindings) > shortList && width >= 70 {
			columns = 2
		}
		return slices.Concat(first.lines(t, columns, width), more.lines(t, columns, width))
	})
}

// lines lists a group's enabled keys under its title, down one column and then the next.
func (g KeyGroup) lines(t theme.Theme, columns, width int) []string {
	const labelWidth, columnWidth = 9, 38
	enabled := Enabled(g.Bindings...)
	rows := make([]string, (len(enabled)+columns-1)/columns)
	for i, binding := range enabled {
		entry := text.Fit(t.Paint(theme.Key, binding.Help().Key), labelWidth) + binding.Help().Desc
		if columns > 1 {
			entry = text.Fit(entry, min(columnWidth, width/columns))
		}
		rows[i%len(rows)] += entry
	}
	return append([]string{t.Paint(theme.Title, g.Title)}, rows...)
}

// TermsKey opens the glossary, on any screen.
var TermsKey = Bind("t", "explain terms and symbols", "t")

// terms returns the glossary, starting with what a frame shows.
func terms(frame string) Screen {
	found, others := glossary.Split(ansi.Strip(frame))
	return NewReader("Terms", func(t theme.Theme, width int) []string {
		const nameWidth, widest = 16, 100
		section := func(title string, entries []glossary.Entry) []string {
			lines := []string{t.Paint(theme.Title, title)}
			for _, entry := range entries {
				meaning := Prose(entry.Meaning, max(min(width, widest)-nameWidth, 1))
				lines = append(lines, text.Indent(text.Fit(t.Paint(theme.Key, entry.Name), nameWidth), meaning)...)
			}
			return lines
		}
		return slices.Concat(section("On this screen", found), []string{""}, section("Other terms", others))
	})
}
