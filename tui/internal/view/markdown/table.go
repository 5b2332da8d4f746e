package markdown

import (
	"slices"
	"strings"

	gfm "github.com/yuin/goldmark/extension/ast"

	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
)

// table draws columns if they fit, and otherwise lists each row's cells under one another.
func (r renderer) table(table *gfm.Table, width int) []string {
	var rows [][]string
	for row := table.FirstChild(); row != nil; row = row.NextSibling() {
		cells := make([]string, len(table.Alignments))
		for c, cell := 0, row.FirstChild(); cell != nil && c < len(cells); c, cell = c+1, cell.NextSibling() {
			cells[c] = r.inlines(cell)
		}
		rows = append(rows, cells)
	}
	var lines []string
	for c, head := range rows[0] {
		column := []string{r.theme.Highlight(theme.Title, head)}
		for _, row := range rows[1:] {
			column = append(column, row[c])
		}
		lines = text.Beside(lines, text.Indent(text.Spaces(2*min(c, 1)), column))
	}
	if r.linear || text.Widest(lines) > width {
		return r.records(rows, width)
	}
	return slices.Insert(lines, 1, r.theme.Paint(theme.Border, text.Repeat("─", text.Widest(lines))))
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
