// Package markdown lays Markdown out as terminal lines.
package markdown

import (
	"bufio"
	"fmt"
	"html"
	"math"
	"strings"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
	goldmarkhtml "github.com/yuin/goldmark/renderer/html"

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
	lines := r.children(parse(r.source), width)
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
		return text.Wrap(r.inlines(n), width)
	case *ast.Heading:
		return text.Wrap(r.theme.Highlight(theme.Accent, r.inlines(n)), width)
	case *ast.ListItem:
		marker := r.marker(n)
		item := r.children(n, width-text.Width(marker))
		if len(item) == 0 {
			item = []string{""}
		}
		return text.Indent(marker, item)
	case *ast.Blockquote:
		lines := r.children(n, width-2)
		for i, line := range lines {
			lines[i] = r.drawn("│ ", "> ") + line
		}
		return lines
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
	list := item.Parent().(*ast.List)
	if !list.IsOrdered() {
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
	return text.Indent("  ", lines)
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

func (r renderer) inlines(parent ast.Node) string {
	var b strings.Builder
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		b.WriteString(r.inline(n))
	}
	return b.String()
}

func (r renderer) inline(n ast.Node) string {
	switch n := n.(type) {
	case *ast.Text:
		return r.words(n)
	case *ast.CodeSpan:
		return r.theme.Paint(theme.Code, r.inlines(n))
	case *ast.Emphasis:
		if n.Level > 1 {
			return r.theme.Highlight(theme.Strong, r.inlines(n))
		}
		return r.theme.Highlight(theme.Emphasis, r.inlines(n))
	case *ast.Link:
		return r.link(r.inlines(n), decode(n.Destination))
	case *ast.Image:
		return r.link(r.inlines(n), decode(n.Destination))
	case *ast.AutoLink:
		return r.theme.Paint(theme.Link, text.Safe(string(n.Label(r.source))))
	case *ast.RawHTML:
		if markup := string(n.Segments.Value(r.source)); !strings.HasPrefix(markup, "<!--") {
			return strings.Join(text.SafeLines(markup), " ")
		}
		return ""
	default:
		return r.inlines(n)
	}
}

func (r renderer) words(n *ast.Text) string {
	value := n.Value(r.source)
	switch {
	case n.IsRaw():
		return strings.Join(text.SafeLines(string(value)), " ")
	case n.HardLineBreak():
		return decode(value) + "\n"
	case n.SoftLineBreak():
		return decode(value) + " "
	}
	return decode(value)
}

// link shows the address: a terminal hyperlink would let a lesson hide one.
func (r renderer) link(label, address string) string {
	if address == "" || address == label {
		return r.theme.Highlight(theme.Link, label)
	}
	return r.theme.Highlight(theme.Link, label) + " " + r.theme.Paint(theme.Dim, "("+address+")")
}

// decode resolves backslashes and entities, and only then makes the text safe,
// since an entity can spell a control. Goldmark resolves them only on the way
// to HTML.
func decode(source []byte) string {
	var escaped strings.Builder
	w := bufio.NewWriterSize(&escaped, len(source)+1)
	goldmarkhtml.NewWriter(goldmarkhtml.WithEscapedSpace()).Write(w, source)
	_ = w.Flush() // a Builder cannot fail
	return text.Safe(html.UnescapeString(escaped.String()))
}
