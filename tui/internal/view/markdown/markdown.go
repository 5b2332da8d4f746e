// Package markdown lays Markdown out as terminal lines.
package markdown

import (
	"fmt"
	"math"
	"strings"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
	segments "github.com/yuin/goldmark/text"

	"reentry/tui/internal/view/highlight"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
)

// Render returns source as painted lines of at most width cells. Whatever the
// source holds, the only escape sequences in them are the theme's.
func Render(t theme.Theme, source string, width int) []string {
	return renderer{theme: t, source: []byte(source)}.document(width)
}

// Plain is [Render] for a screen reader: no paint and no drawing, and a table
// is read out row by row. A width of 0 leaves each paragraph on one line.
func Plain(source string, width int) []string {
	if width == 0 {
		width = math.MaxInt32
	}
	return renderer{linear: true, source: []byte(source)}.document(width)
}

type renderer struct {
	theme  theme.Theme
	linear bool
	source []byte
}

func (r renderer) document(width int) []string {
	if width <= 0 {
		return nil
	}
	lines := r.children(dialect().Parser().Parse(segments.NewReader(r.source)), width)
	for i, line := range lines {
		lines[i] = text.Truncate(strings.TrimRight(line, " "), width) // deep nesting can use up the width
	}
	return lines
}

func (r renderer) children(parent ast.Node, width int) []string {
	var lines []string
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		block := r.block(n, max(width, 1))
		if len(lines) > 0 && len(block) > 0 && !tight(parent) {
			lines = append(lines, "")
		}
		lines = append(lines, block...)
	}
	return lines
}

func tight(n ast.Node) bool {
	if n.Kind() == ast.KindListItem {
		n = n.Parent()
	}
	list, isList := n.(*ast.List)
	return isList && list.IsTight
}

func (r renderer) block(n ast.Node, width int) []string {
	switch n := n.(type) {
	case *ast.Paragraph, *ast.TextBlock:
		return text.Wrap(r.prose(n), width)
	case *ast.Heading:
		return text.Wrap(r.theme.Highlight(theme.Accent, r.prose(n)), width)
	case *ast.ListItem:
		marker := r.marker(n)
		item := r.children(n, width-text.Width(marker))
		if len(item) == 0 {
			return []string{marker}
		}
		return text.Indent(marker, item)
	case *ast.Blockquote:
		return prefixed(r.drawn("│ ", "> "), r.children(n, width-2))
	case *ast.FencedCodeBlock:
		return r.code(n, string(n.Language(r.source)), width)
	case *ast.CodeBlock:
		return r.code(n, "", width)
	case *ast.HTMLBlock:
		return r.html(n, width)
	case *ast.ThematicBreak:
		if r.linear {
			return nil
		}
		return []string{r.theme.Paint(theme.Border, text.Repeat("─", width))}
	case *gfm.Table:
		return r.table(n, width)
	default:
		return r.children(n, width)
	}
}

func (r renderer) marker(item *ast.ListItem) string {
	list, isList := item.Parent().(*ast.List)
	if !isList || !list.IsOrdered() {
		return r.drawn("• ", "- ")
	}
	number := list.Start
	for n := item.PreviousSibling(); n != nil; n = n.PreviousSibling() {
		number++
	}
	return r.theme.Paint(theme.Dim, fmt.Sprintf("%d. ", number))
}

// drawn returns a glyph, or what stands for it in linear text.
func (r renderer) drawn(glyph, linear string) string {
	if r.linear {
		return linear
	}
	return r.theme.Paint(theme.Dim, glyph)
}

func (r renderer) code(n ast.Node, language string, width int) []string {
	var lines []string
	for _, line := range highlight.Lines(r.theme, language, string(n.Lines().Value(r.source))) {
		lines = append(lines, text.Wrap(line, max(width-2, 1))...)
	}
	return prefixed("  ", lines)
}

// html shows markup as the text that it is, and hides only comments.
func (r renderer) html(n *ast.HTMLBlock, width int) []string {
	if n.HTMLBlockType == ast.HTMLBlockType2 {
		return nil
	}
	markup := string(n.Lines().Value(r.source))
	if n.HasClosure() {
		markup += string(n.ClosureLine.Value(r.source))
	}
	return text.Wrap(strings.Join(text.SafeLines(strings.TrimSpace(markup)), "\n"), width)
}

func prefixed(prefix string, lines []string) []string {
	for i, line := range lines {
		lines[i] = prefix + line
	}
	return lines
}
