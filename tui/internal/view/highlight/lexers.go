package highlight

import (
	"strings"
	"sync"

	"github.com/alecthomas/chroma/v2"
)

// The lexers read one line at a time, so that an edit costs one line's work. A
// comment or string that is still open at the end of a line has a token type
// of its own, which names the state that the next line starts in.
const (
	inCode    = "root"
	inComment = "comment"
	inString  = "string"

	openComment = chroma.CommentMultiline
	openString  = chroma.LiteralStringBacktick
)

// A syntax is what differs between the languages.
type syntax struct {
	keywords, types, constants string
	backtickBody               string // pattern for the inside of a `string`
	extra                      []chroma.Rule
}

var goSyntax = syntax{
	keywords: "break case chan const continue default defer else fallthrough for func go goto if import " +
		"interface map package range return select struct switch type var",
	types: "any bool byte comparable complex64 complex128 error float32 float64 int int8 int16 int32 int64 " +
		"rune string uint uint8 uint16 uint32 uint64 uintptr",
	constants:    "false iota nil true",
	backtickBody: "[^`]*",
}

var jsSyntax = syntax{
	keywords: "async await break case catch class const continue default delete do else export extends finally " +
		"for function if import in instanceof let new of return static super switch this throw try typeof " +
		"var void while yield enum implements interface readonly satisfies",
	types:        "Array Date Error FinalizationRegistry JSON Map Math Number Object Promise Set String Symbol WeakRef",
	constants:    "Infinity NaN false null true undefined",
	backtickBody: "(?:\\\\.|[^`\\\\])*",
	extra: []chroma.Rule{
		// A slash starts a regular expression where an operand is due.
		{Pattern: `/(?<=[=(,:!&|?]\s*/)(?:\\.|[^/\\])+/[a-z]*`, Type: chroma.LiteralString},
	},
}

var lexers = map[string]func() chroma.Lexer{
	"go":         goLexer,
	"js":         jsLexer,
	"javascript": jsLexer,
	"ts":         jsLexer,
	"typescript": jsLexer,
}

var (
	goLexer = sync.OnceValue(goSyntax.lexer)
	jsLexer = sync.OnceValue(jsSyntax.lexer)
)

func (s syntax) lexer() chroma.Lexer {
	return chroma.MustNewLexer(&chroma.Config{}, func() chroma.Rules {
		return chroma.Rules{
			inCode: s.codeRules(),
			inComment: {
				{Pattern: `.*?\*/`, Type: chroma.Comment, Mutator: chroma.Push(inCode)},
				{Pattern: `.+`, Type: openComment},
			},
			inString: {
				{Pattern: s.backtickBody + "`", Type: chroma.LiteralString, Mutator: chroma.Push(inCode)},
				{Pattern: `.+`, Type: openString},
			},
		}
	})
}

func (s syntax) codeRules() []chroma.Rule {
	const name = `[\p{L}_$][\w$]*`
	words := func(list string) string { return chroma.Words(`(?<!\w\.)`, `(?![\w$])`, strings.Fields(list)...) }
	rules := []chroma.Rule{
		{Pattern: `[\s(){}\[\].,;:=]+`, Type: chroma.Text},
		{Pattern: `//.*|/\*.*?\*/`, Type: chroma.Comment},
		{Pattern: `/\*.*`, Type: openComment},
		{Pattern: `"(?:\\.|[^"\\])*"?|'(?:\\.|[^'\\])*'?|` + "`" + s.backtickBody + "`", Type: chroma.LiteralString},
		{Pattern: "`.*", Type: openString},
		{Pattern: `\d(?:\.?\w)*|` + words(s.constants), Type: chroma.LiteralNumber},
		{Pattern: words(s.keywords), Type: chroma.Keyword},
		{Pattern: words(s.types), Type: chroma.KeywordType},
		{Pattern: name + `(?=\()`, Type: chroma.NameFunction},
		{Pattern: name, Type: chroma.Text},
	}
	return append(append(rules, s.extra...), chroma.Rule{Pattern: `.`, Type: chroma.Text})
}
