package markdown

import (
	"sync"
	"unicode"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	segments "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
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
