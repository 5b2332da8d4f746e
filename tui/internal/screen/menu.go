package screen

import (
	"fmt"
	"slices"
	"strconv"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
)

// An Item is one choice of a [Menu]. Its text need not be safe.
type Item struct {
	Label, Detail string
	Current       bool    // it is the current choice
	Answer        tea.Msg // what the screen beneath is sent

	Open func() Screen // if not nil, takes the menu's place, and there is no Answer
}

func (item Item) choose() Next {
	if item.Open != nil {
		return Replace(item.Open())
	}
	return Pop(item.Answer)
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
			return m.items[i].choose()
		}
		if key.Matches(msg, ChooseKey) && len(m.items) > 0 {
			return m.items[m.cursor].choose()
		}
	case tea.MouseClickMsg:
		if box.clickedOutside(msg) {
			return Pop(nil)
		}
		if row := msg.Y - box.y - 1; 0 <= row && row < min(box.rows, len(m.items)) {
			return m.items[Window(m.cursor, len(m.items), box.rows)+row].choose()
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
