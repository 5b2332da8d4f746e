// Package highlight paints Go and JavaScript source.
package highlight

import (
	"strings"
	"sync"

	"github.com/alecthomas/chroma/v2"

	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
)

// A line longer than this is data, and not worth the time that lexing takes.
const longestLine = 1000

var roles = map[chroma.TokenType]theme.Role{
	chroma.Keyword: theme.Keyword, chroma.KeywordType: theme.Type, chroma.NameFunction: theme.Function,
	chroma.LiteralNumber: theme.Number, chroma.LiteralString: theme.String, openString: theme.String,
	chroma.Comment: theme.Comment, openComment: theme.Comment,
}

type request struct{ language, state, source string }

type lexedLine struct {
	spans     text.Line
	nextState string
}

// Spans returns the lines of source, safe and each token in its role. A language
// that has no lexer is left bare. The lines are shared: do not change them.
func Spans(language, source string) []text.Line {
	lines := strings.Split(strings.TrimSuffix(source, "\n"), "\n")
	return lex(language, lines, 0, len(lines))
}

// Lines is [Spans] for a terminal.
func Lines(t theme.Theme, language, source string) []string {
	return text.Paint(t, Spans(language, source))
}

// Range is [Lines] for lines[from:to] alone, as an editor needs it.
func Range(t theme.Theme, language string, lines []string, from, to int) []string {
	return text.Paint(t, lex(language, lines, from, to))
}

func lex(language string, lines []string, from, to int) []text.Line {
	lexed := make([]text.Line, 0, to-from)
	state := inCode
	for i, line := range lines[:to] {
		if i < from && !mayChangeState(line) {
			continue
		}
		l := cached(request{language, state, line})
		if state = l.nextState; i >= from {
			lexed = append(lexed, l.spans)
		}
	}
	return lexed
}

func mayChangeState(line string) bool {
	return strings.Contains(line, "`") || strings.Contains(line, "/*") || strings.Contains(line, "*/")
}

func (r request) lexLine() lexedLine {
	line := text.Safe(strings.TrimSuffix(r.source, "\r"))
	lexer, known := lexers[strings.ToLower(r.language)]
	if !known || line == "" || len(line) > longestLine {
		return lexedLine{text.Bare(line), r.state}
	}
	tokens, err := chroma.Tokenise(lexer(), &chroma.TokeniseOptions{State: r.state}, line)
	if err != nil {
		panic("highlight: a pattern does not compile: " + err.Error())
	}
	var spans text.Line
	for _, token := range tokens {
		spans = append(spans, text.Span{Text: token.Value, Role: roles[token.Type]})
	}
	switch tokens[len(tokens)-1].Type {
	case openComment:
		return lexedLine{spans, inComment}
	case openString:
		return lexedLine{spans, inString}
	default:
		return lexedLine{spans, inCode}
	}
}

var cache struct {
	sync.Mutex
	lines map[request]lexedLine
}

// cached starts again when the cache is full. What is on the screen is back
// within a frame, so nothing finer is needed.
func cached(r request) lexedLine {
	const mostLines = 1 << 14
	cache.Lock()
	defer cache.Unlock()
	line, found := cache.lines[r]
	if !found {
		if cache.lines == nil || len(cache.lines) >= mostLines {
			cache.lines = map[request]lexedLine{}
		}
		line = r.lexLine()
		cache.lines[r] = line
	}
	return line
}
