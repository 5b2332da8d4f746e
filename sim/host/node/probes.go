package node

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"reentry/sim/js"
)

// maxBreakpoints is how many statements are watched by breakpoints, which keep no
// variable alive. V8 goes through a whole function each time that it sets or reaches
// one, so a longer program gets the same probes written into its code.
const maxBreakpoints = 300

// A probe is an expression that reports a statement, and is never true.
type probe struct {
	Line      int    `json:"line"` // from 0, as is Column
	Column    int    `json:"column"`
	Condition string `json:"condition"`
}

// probeStatements gives each of the user's statements a breakpoint, or a probe in the code.
func (b *program) probeStatements() {
	b.breakpoints = []probe{}
	for i, s := range b.Statements {
		if b.isWritten(s) {
			arguments := strings.Join(append([]string{fmt.Sprint(i)}, s.Variables...), ", () => ")
			b.breakpoints = append(b.breakpoints, probe{s.Line - 1, s.Column - 1, `globalThis[Symbol.for("reentry.line")]?.(` + arguments + ")"})
		}
	}
	if len(b.breakpoints) <= maxBreakpoints {
		return
	}
	lines := strings.Split(b.Code, "\n")
	for _, p := range b.breakpoints {
		line, column, code := p.inline(lines)
		b.Probes = append(b.Probes, js.Insertion{Line: line + 1, Column: column + 1, Code: code})
	}
	b.breakpoints = []probe{}
}

// insertProbes writes the probes into the code, and moves the breakpoints to match.
func (b *program) insertProbes() {
	lines := strings.Split(b.Code, "\n")
	b.insertions = map[int][]js.Insertion{}
	slices.SortStableFunc(b.Probes, func(a, b js.Insertion) int { return b.Column - a.Column }) // from right to left
	for _, p := range b.Probes {
		line := lines[p.Line-1]
		lines[p.Line-1] = line[:p.Column-1] + p.Code + line[p.Column-1:]
		b.insertions[p.Line] = slices.Insert(b.insertions[p.Line], 0, p)
		for i, at := range b.breakpoints {
			if at.Line+1 == p.Line && at.Column+1 >= p.Column {
				b.breakpoints[i].Column += len(p.Code)
			}
		}
	}
	b.Code = strings.Join(lines, "\n")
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
		if column > inserted.Column {
			column = max(inserted.Column, column-len(inserted.Code))
		}
	}
	return line, column
}

// isWritten distinguishes the user's statements from those that esbuild adds, which
// have no mapping of their own.
func (b *program) isWritten(s js.Statement) bool {
	file, line, column := b.written(s.Line, s.Column)
	_, lineBefore, columnBefore := b.written(s.Line, 0)
	return line != 0 && filepath.Ext(file) != ".json" && (line != lineBefore || column != columnBefore)
}
