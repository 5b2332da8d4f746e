package markdown

import (
	"bufio"
	"html"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"github.com/yuin/goldmark/ast"
	goldmarkhtml "github.com/yuin/goldmark/renderer/html"

	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
)

// softBreak holds the place of a line break in the source until the text on
// both sides is known. Safe text cannot contain it.
const softBreak = "\x00"

// prose returns a block's text, painted but not wrapped.
func (r renderer) prose(block ast.Node) string {
	parts := strings.Split(r.inlines(block), softBreak)
	var b strings.Builder
	for i, part := range parts {
		if i > 0 && !unspaced(parts[i-1], part) {
			b.WriteByte(' ')
		}
		b.WriteString(part)
	}
	return b.String()
}

// unspaced reports whether two lines meet within Chinese or Japanese.
func unspaced(before, after string) bool {
	last, _ := utf8.DecodeLastRuneInString(ansi.Strip(before))
	first, _ := utf8.DecodeRuneInString(ansi.Strip(after))
	return wide(last) && wide(first)
}

func wide(r rune) bool { return text.Width(string(r)) > 1 }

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
		return decode(value) + softBreak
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
