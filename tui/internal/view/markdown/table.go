package markdown

import (
	"slices"
	"strings"

	gfm "github.com/yuin/goldmark/extension/ast"

	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
)

const (
	columnGap      = 2
	narrowestProse = 10 // a column squeezed further than this is no longer readable
)

// table draws columns if they fit, wrapping the widest, and otherwise lists
// each row's cells under one another.
func (r renderer) table(table *gfm.Table, width int) []string {
	var rows [][]string
	for row := table.FirstChild(); row != nil; row = row.NextSibling() {
		cells := make([]string, len(table.Alignments))
		for c, cell := 0, row.FirstChild(); cell != nil && c < len(cells); c, cell = c+1, cell.NextSibling() {
			cells[c] = r.inlines(cell)
		}
		rows = append(rows, cells)
	}
	widths, fits := columnWidths(rows, width)
	if r.linear || !fits {
		return r.records(rows, width)
	}
	var lines []string
	for i, row := range rows {
		columns := make([][]string, len(row))
		for c, cell := range row {
			if i == 0 {
				cell = r.theme.Highlight(theme.Title, cell)
			}
			for _, line := range text.Wrap(cell, widths[c]) {
				columns[c] = append(columns[c], aligners[table.Alignments[c]](line, widths[c])+text.Spaces(columnGap))
			}
		}
		lines = append(lines, text.Beside(columns...)...)
		if i == 0 {
			lines = append(lines, r.theme.Paint(theme.Border, text.Repeat("─", span(widths))))
		}
	}
	return lines
}

func columnWidths(rows [][]string, width int) (widths []int, fits bool) {
	widths = make([]int, len(rows[0]))
	for _, row := range rows {
		for c, cell := range row {
			widths[c] = max(widths[c], min(text.Width(cell), width), 1)
		}
	}
	for span(widths) > width {
		widest := slices.Index(widths, slices.Max(widths))
		if widths[widest] <= narrowestProse {
			return nil, false
		}
		widths[widest]--
	}
	return widths, true
}

func span(widths []int) int {
	total := columnGap * (len(widths) - 1)
	for _, width := range widths {
		total += width
	}
	return total
}

var aligners = map[gfm.Alignment]func(string, int) string{
	gfm.AlignNone: text.Fit, gfm.AlignLeft: text.Fit, gfm.AlignRight: text.FitRight, gfm.AlignCenter: text.Center,
}

func (r renderer) records(rows [][]string, width int) []string {
	header := rows[0]
	if len(rows) == 1 {
		return text.Wrap(strings.Join(header, ", "), width)
	}
	var lines []string
	for _, row := range rows[1:] {
		marker := r.drawn("• ", "- ")
		for c, cell := range row {
			if header[c] != "" {
				cell = r.theme.Highlight(theme.Dim, header[c]+":") + " " + cell
			}
			lines = append(lines, text.Hang(marker, cell, width)...)
			marker = "  "
		}
	}
	return lines
}
