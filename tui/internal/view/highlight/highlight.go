// Package highlight paints Go and JavaScript source.
package highlight

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
)

// A line longer than this is data, and not worth the time that lexing takes.
const longestLine = 1000

// A syntax is a pattern for tokens, with a group for each of [tokenRoles], and the names that have a role.
type syntax struct {
	token *regexp.Regexp
	names map[string]theme.Role
}

// The groups of a token. An unclosed one matches how a comment or a string opens, if it goes on in the next line.
const (
	comment = iota + 1
	unclosedComment
	quoted
	unclosedString
	number
	name
	regex
)

var tokenRoles = [...]theme.Role{
	comment: theme.Comment, unclosedComment: theme.Comment, number: theme.Number,
	quoted: theme.String, unclosedString: theme.String, regex: theme.String,
}

func newSyntax(backticks, extra string, names map[theme.Role]string) func() syntax {
	return sync.OnceValue(func() syntax {
		groups := []string{
			comment:         `(//.*|/\*.*?\*/)`,
			unclosedComment: `(/\*).*`,
			quoted:          `("(?:\\.|[^"\\])*"?|'(?:\\.|[^'\\])*'?|` + backticks + ")",
			unclosedString:  "(`).*",
			number:          `(\d(?:\.?\w)*)`,
			name:            `([\pL_$][\pL\pM\d_$]*)`,
		}
		s := syntax{regexp.MustCompile(strings.Join(groups[comment:], "|") + extra), map[string]theme.Role{}}
		for role, list := range names {
			for word := range strings.FieldsSeq(list) {
				s.names[word] = role
			}
		}
		return s
	})
}

var goSyntax = newSyntax("`[^`]*`", "", map[theme.Role]string{
	theme.Keyword: "break case chan const continue default defer else fallthrough for func go goto if import " +
		"interface map package range return select struct switch type var",
	theme.Type: "any bool byte comparable complex64 complex128 error float32 float64 int int8 int16 int32 int64 " +
		"rune string uint uint8 uint16 uint32 uint64 uintptr",
	theme.Number: "false iota nil true",
})

// A slash starts a regular expression where an operand is due.
const regexLiteral = `|[=(,:!&|?]\s*(/(?:\\.|[^/\\*])(?:\\.|[^/\\])*/[a-z]*)`

var jsSyntax = newSyntax("`(?:\\\\.|[^`\\\\])*`", regexLiteral, map[theme.Role]string{
	theme.Keyword: "async await break case catch class const continue default delete do else export extends finally " +
		"for function if import in instanceof let new of return static super switch this throw try typeof " +
		"var void while yield enum implements interface readonly satisfies",
	theme.Type:   "Array Date Error FinalizationRegistry JSON Map Math Number Object Promise Set String Symbol WeakRef",
	theme.Number: "Infinity NaN false null true undefined",
})

var syntaxes = map[string]func() syntax{"go": goSyntax, "js": jsSyntax, "javascript": jsSyntax, "ts": jsSyntax, "typescript": jsSyntax}

// Spans returns the lines of source, safe and each token in its role. A language
// that is not known is left bare.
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

func lex(language string, lines []string, from, to int) (lexed []text.Line) {
	syntax, unclosed := syntaxes[strings.ToLower(language)], ""
	for i, line := range lines[:to] {
		if i < from && !strings.ContainsAny(line, "`*") { // it opens and closes nothing
			continue
		}
		line = text.Safe(strings.TrimSuffix(line, "\r"))
		spans := text.Bare(line)
		if syntax != nil && len(line) <= longestLine {
			spans, unclosed = syntax().lexLine(unclosed, line)
		}
		if i >= from {
			lexed = append(lexed, spans)
		}
	}
	return lexed
}

// lexLine reads a line as if it began with the opening that the line before left unclosed.
func (s syntax) lexLine(opening, line string) (spans text.Line, unclosed string) {
	line, done := opening+line, len(opening)
	for _, match := range s.token.FindAllStringSubmatchIndex(line, -1) {
		group := 1 + slices.IndexFunc(match[2:], func(at int) bool { return at >= 0 })/2
		start, end, role := match[2*group], match[1], tokenRoles[group]
		switch group {
		case unclosedComment, unclosedString:
			unclosed = line[start:match[2*group+1]]
		case name:
			role = s.roleOf(line[:start], line[start:end], line[end:])
		}
		if start = max(start, done); role != theme.Text {
			spans, done = append(spans, text.Span{Text: line[done:start]}, text.Span{Text: line[start:end], Role: role}), end
		}
	}
	return append(spans, text.Span{Text: line[done:]}), unclosed
}

func (s syntax) roleOf(before, name, after string) theme.Role {
	member := strings.HasSuffix(before, ".") && !strings.HasSuffix(before, "...")
	if role, reserved := s.names[name]; reserved && !member {
		return role
	} else if strings.HasPrefix(after, "(") {
		return theme.Function
	}
	return theme.Text
}
