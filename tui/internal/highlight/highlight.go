// Package highlight paints Go and JavaScript source.
package highlight

import (
	"strings"
	"sync"

	"github.com/alecthomas/chroma/v2"

	"reentry/tui/internal/text"
	"reentry/tui/internal/theme"
)

// A line longer than this is data, and not worth the time that lexing takes.
const longestLine = 1000

var roles = map[chroma.TokenType]theme.Role{
	chroma.Keyword: theme.Keyword, chroma.KeywordType: theme.Type, chroma.NameFunction: theme.Function,
	chroma.LiteralNumber: theme.Number, chroma.LiteralString: theme.String, openString: theme.String,
	chroma.Comment: theme.Comment, openComment: theme.Comment,
}

type request struct {
	theme                   theme.Theme
	language, state, source string
}

type paintedLine struct{ text, nextState string }

var (
	sourceCache = cache[[]string]{limit: 64}
	lineCache   = cache[paintedLine]{limit: 1 << 14}
)

// Lines returns the lines of source, safe and painted. A language other than
// "go" or "js" is left unpainted. The result is shared: do not change it.
func Lines(t theme.Theme, language, source string) []string {
	return sourceCache.get(request{t, language, inCode, source}, func() []string {
		lines := strings.Split(strings.TrimSuffix(source, "\n"), "\n")
		return Range(t, language, lines, 0, len(lines))
	})
}

// Range is [Lines] for lines[from:to] alone, as an editor needs it.
func Range(t theme.Theme, language string, lines []string, from, to int) []string {
	painted := make([]string, 0, to-from)
	state := inCode
	for i, line := range lines[:to] {
		if i < from && !mayChangeState(line) {
			continue
		}
		r := request{t, language, state, line}
		p := lineCache.get(r, r.paintLine)
		if state = p.nextState; i >= from {
			painted = append(painted, p.text)
		}
	}
	return painted
}

func mayChangeState(line string) bool {
	return strings.Contains(line, "`") || strings.Contains(line, "/*") || strings.Contains(line, "*/")
}

func (r request) paintLine() paintedLine {
	line := text.Safe(strings.TrimSuffix(r.source, "\r"))
	lexer, known := lexers[strings.ToLower(r.language)]
	if !known || line == "" || len(line) > longestLine {
		return paintedLine{line, r.state}
	}
	tokens, err := chroma.Tokenise(lexer(), &chroma.TokeniseOptions{State: r.state}, line)
	if err != nil {
		panic("highlight: a pattern does not compile: " + err.Error())
	}
	var b strings.Builder
	for _, token := range tokens {
		b.WriteString(r.theme.Paint(roles[token.Type], token.Value))
	}
	switch tokens[len(tokens)-1].Type {
	case openComment:
		return paintedLine{b.String(), inComment}
	case openString:
		return paintedLine{b.String(), inString}
	default:
		return paintedLine{b.String(), inCode}
	}
}

// A cache starts again when it is full. What is on the screen is back within
// a frame, so nothing finer is needed.
type cache[V any] struct {
	limit  int
	mu     sync.Mutex
	values map[request]V
}

func (c *cache[V]) get(key request, compute func() V) V {
	c.mu.Lock()
	defer c.mu.Unlock()
	value, found := c.values[key]
	if !found {
		if c.values == nil || len(c.values) >= c.limit {
			c.values = map[request]V{}
		}
		value = compute()
		c.values[key] = value
	}
	return value
}
