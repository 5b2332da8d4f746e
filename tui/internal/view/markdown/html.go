package markdown

import (
	"strings"

	"github.com/yuin/goldmark/ast"
	segments "github.com/yuin/goldmark/text"

	"reentry/tui/internal/view/text"
)

// HTML returns source as markup for a page. Raw HTML is dropped, and so is a
// link that would run a script.
func HTML(source string) string {
	safe := []byte(strings.Join(text.SafeLines(source), "\n"))
	document := dialect().Parser().Parse(segments.NewReader(safe))
	joinUnspaced(document, safe)
	var markup strings.Builder
	_ = dialect().Renderer().Render(&markup, safe, document) // a Builder cannot fail
	return markup.String()
}

// InlineHTML is [HTML] for one line, with no paragraph around it.
func InlineHTML(source string) string {
	return strings.TrimSuffix(strings.TrimPrefix(HTML(source), "<p>"), "</p>\n")
}

// joinUnspaced drops the line breaks that a browser must not show as a space.
// Goldmark's own option for that also drops the one before inline code.
func joinUnspaced(document ast.Node, source []byte) {
	var before string
	var broken *ast.Text
	_ = ast.Walk(document, func(n ast.Node, entering bool) (ast.WalkStatus, error) { // which never fails
		if words, isText := n.(*ast.Text); isText && entering {
			if value := string(words.Value(source)); value != "" {
				if broken != nil && unspaced(before, value) {
					broken.SetSoftLineBreak(false)
				}
				before, broken = value, nil
			}
			if words.SoftLineBreak() {
				broken = words
			}
		}
		return ast.WalkContinue, nil
	})
}
