package node

import (
	"fmt"
	"regexp"
	"strings"
)

// mostBreakpoints is how many statements are watched by breakpoints, which keep no
// variable alive. V8 goes through a whole function each time that it sets or reaches
// one, so a longer program gets the same probes written into its code.
const mostBreakpoints = 300

// A probe is an expression that tells of a statement, and is never true.
type probe struct {
	Line      int    `json:"line"` // from 0, as is Column
	Column    int    `json:"column"`
	Condition string `json:"condition"`
}

// An insertion is code that was written into a line of the bundle.
type insertion struct{ column, length int }

// placeProbes gives each of the user's statements a breakpoint, or a probe in the code.
func (b *program) placeProbes() {
	b.breakpoints = []probe{}
	for i, s := range b.Statements {
		if b.isWritten(s) {
			arguments := strings.Join(append([]string{fmt.Sprint(i)}, s.Variables...), ", () => ")
			b.breakpoints = append(b.breakpoints, probe{s.Line - 1, s.Column - 1, `globalThis[Symbol.for("reentry.line")]?.(` + arguments + ")"})
		}
	}
	if len(b.breakpoints) <= mostBreakpoints {
		return
	}
	lines := strings.Split(b.Code, "\n")
	byLine := map[int]map[int]string{}
	for _, p := range b.breakpoints {
		if line, column, code := p.inline(lines); code != "" {
			if byLine[line] == nil {
				byLine[line] = map[int]string{}
			}
			byLine[line][column] = code
		}
	}
	b.insertions = map[int][]insertion{}
	for line, codes := range byLine {
		var probed strings.Builder
		for column := range len(lines[line]) {
			if code := codes[column]; code != "" {
				probed.WriteString(code)
				b.insertions[line+1] = append(b.insertions[line+1], insertion{column + 1, len(code)})
			}
			probed.WriteByte(lines[line][column])
		}
		lines[line] = probed.String()
	}
	b.Code, b.breakpoints = strings.Join(lines, "\n"), []probe{}
}

var (
	declaration = regexp.MustCompile(`^(const|let|class) `)
	// beforeStatement matches the end of what esbuild prints before one.
	beforeStatement = regexp.MustCompile(`(^|[;{}:)]|\belse|\bdo)$`)
)

// inline returns the probe as code that goes before its statement, with no need for braces, and where.
func (p probe) inline(lines []string) (line, column int, code string) {
	line, column = p.Line, min(p.Column, len(lines[p.Line]))
	statement, before := lines[line][column:], lines[line][:column]
	// The parser's position is past any opening parentheses, which may have comments between them.
	for at := line; ; {
		before = strings.TrimRight(before, " ")
		if comment := strings.LastIndex(before, "/*"); comment >= 0 && strings.HasSuffix(before, "*/") {
			before = before[:comment]
		} else if strings.HasSuffix(before, "(") {
			before = before[:len(before)-1]
			line, column = at, len(before)
		} else if at > 0 && (before == "" || strings.HasPrefix(strings.TrimSpace(before), "//")) {
			at--
			before = lines[at]
		} else {
			break
		}
	}
	switch {
	case strings.HasSuffix(before, "=>"):
		code = p.Condition + " ? 0 : "
	case declaration.MatchString(statement):
		code = p.Condition + "; "
	case !strings.HasPrefix(statement, "`") && (strings.HasPrefix(before, "//") || beforeStatement.MatchString(before[max(0, len(before)-8):])):
		code = "if (" + p.Condition + "); else "
	}
	return line, column, code
}

// unprobed returns a position in a stack as it would be with no probes in the code.
func (b *program) unprobed(line, column int) (_, _ int) {
	for _, inserted := range b.insertions[line] {
		if column > inserted.column {
			column = max(inserted.column, column-inserted.length)
		}
	}
	return line, column
}
