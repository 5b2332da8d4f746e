package markdown

import (
	"strings"
	"sync"
	"unicode"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	segments "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"reentry/tui/internal/view/text"
)

// dialect is the Markdown of lessons, in the terminal and in a page.
var dialect = sync.OnceValue(func() goldmark.Markdown {
	const beforeEmphasis = 499
	return goldmark.New(
		goldmark.WithExtensions(extension.Table, extension.NewCJK(extension.WithEscapedSpace())),
		goldmark.WithParserOptions(parser.WithInlineParsers(util.Prioritized(asterisks{}, beforeEmphasis))))
})

// asterisks parses emphasis. CommonMark wants a space outside asterisks that have
// punctuation inside them, which Chinese and Japanese are written without.
type asterisks struct{}

func (asterisks) Trigger() []byte { return []byte{'*'} }

func (a asterisks) Parse(_ ast.Node, block segments.Reader, context parser.Context) ast.Node {
	before := block.PrecendingCharacter()
	line, segment := block.PeekLine()
	run := parser.ScanDelimiter(line, before, 1, a)
	if run == nil {
		return nil
	}
	after := ' '
	if run.OriginalLength < len(line) {
		after = util.ToRune(line, run.OriginalLength)
	}
	if wide(before) || wide(after) {
		run.CanOpen, run.CanClose = !unicode.IsSpace(after), !unicode.IsSpace(before)
	}
	run.Segment = segment.WithStop(segment.Start + run.OriginalLength)
	block.Advance(run.OriginalLength)
	context.PushDelimiter(run)
	return run
}

func (asterisks) IsDelimiter(b byte) bool { return b == '*' }

func (asterisks) CanOpenCloser(opener, closer *parser.Delimiter) bool {
	return opener.Char == closer.Char
}

func (asterisks) OnMatch(consumes int) ast.Node { return ast.NewEmphasis(consumes) }

// HTML returns source as markup for a page. Raw HTML is dropped, and so is a
// link that would run a script.
func HTML(source string) string {
	safe := []byte(strings.Join(text.SafeLines(source), "\n"))
	var markup strings.Builder
	_ = dialect().Renderer().Render(&markup, safe, parse(safe)) // a Builder cannot fail
	return markup.String()
}

// InlineHTML is [HTML] for one line, with no paragraph around it.
func InlineHTML(source string) string {
	return strings.TrimSuffix(strings.TrimPrefix(HTML(source), "<p>"), "</p>\n")
}

// parse also drops the line breaks within Chinese or Japanese, which must not show as a space.
// Goldmark's own option for that also drops the one before inline code.
func parse(source []byte) ast.Node {
	document := dialect().Parser().Parse(segments.NewReader(source))
	var before rune
	var broken *ast.Text
	_ = ast.Walk(document, func(n ast.Node, entering bool) (ast.WalkStatus, error) { // which never fails
		if words, isText := n.(*ast.Text); isText && entering {
			if value := []rune(string(words.Value(source))); len(value) > 0 {
				if broken != nil && wide(before) && wide(value[0]) {
					broken.SetSoftLineBreak(false)
				}
				before, broken = value[len(value)-1], nil
			}
			if words.SoftLineBreak() {
				broken = words
			}
		}
		return ast.WalkContinue, nil
	})
	return document
}

func wide(r rune) bool { return text.Width(string(r)) > 1 }
