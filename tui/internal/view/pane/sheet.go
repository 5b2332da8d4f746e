package pane

import "reentry/tui/internal/view/text"

// A Sheet is a pane with no box, for a page that does its own scrolling.
type Sheet struct {
	Title  string
	Detail text.Line
	Note   string
	Head   []text.Line // stays in place above the rows
	Rows   []text.Line

	Above, Below int // how many rows are left out on each side
	Top, Follow  int // the rows to have at the top and to keep in view, counting those above
}

// Sheet returns a pane's rows at an event, for a box of a width. Of more than
// most rows, it keeps those around the event's.
func (s *Set) Sheet(name Name, event, width, most int, view View) Sheet {
	c := s.scene(event, width, s.Height(name, width), view)
	b := c.body(name)
	sheet := Sheet{Title: b.title, Detail: b.detail, Note: b.note, Head: b.head, Follow: clamp(b.follow, 0, b.rows-1)}
	if b.brief != nil && text.Width(b.title)+b.detail.Width() > c.width {
		sheet.Detail = b.brief
	}
	if b.rows == 0 {
		sheet.Rows = c.note(b.empty)
		return sheet
	}
	sheet.Top, _ = b.window(c.height, 0)
	sheet.Above, _ = b.window(most+len(b.head), 0)
	sheet.Below = max(b.rows-sheet.Above-most, 0)
	sheet.Top = max(sheet.Top, sheet.Above)
	for i := sheet.Above; i < b.rows-sheet.Below; i++ {
		sheet.Rows = append(sheet.Rows, b.row(i).Truncate(c.width))
	}
	return sheet
}

// Width returns how wide a pane's box is when it shows its main content.
func (s *Set) Width(name Name) int { return s.want(name).width.whole }
