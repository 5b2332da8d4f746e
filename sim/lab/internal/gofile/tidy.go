package gofile

import (
	"errors"
	"fmt"
	"go/format"
	"go/scanner"
	"go/token"
	"strings"
)

// Observed returns the file with its calls to package hook, for a program that
// has it compiled in. Such a copy is kept as source, so it is as gofmt leaves it.
func (f *File) Observed(wanted Hooks) (string, error) {
	if tidy, _ := format.Source([]byte(f.source)); string(tidy) != f.source {
		return "", errors.New("formatting would move its lines: run gofmt on it")
	}
	edits, imports := f.hooks(wanted)
	head := fmt.Sprintf("package %s\n\n%s\n\n//line %s:%d:1", f.tree.Name, imports, f.shownName(), f.lineOf(f.tree.Name.End())+1)
	observed := f.rewritten(append(edits, edit{f.tree.FileStart, f.tree.Name.End(), head}))
	tidy, err := format.Source([]byte(observed))
	if err != nil {
		return "", err
	}
	tidy, err = format.Source([]byte(f.renumbered(string(tidy), wordsOf(observed))))
	return string(tidy), err
}

// renumbered gives each line the number that it had before gofmt put every hook on one of its own.
func (f *File) renumbered(tidy string, before []word) string {
	lines := strings.SplitAfter(tidy, "\n")
	last, moved := 0, 0 // the last line with a word, and by how much the comments so far have moved it
	for i, w := range wordsOf(tidy) {
		if want := before[i].number; w.line != last && w.number+moved != want {
			lines[w.line-1] = fmt.Sprintf("//line %s:%d\n", f.shownName(), want) + lines[w.line-1]
			moved = want - w.number
		}
		last = w.line
	}
	return strings.Join(lines, "")
}

// A word is a name or a keyword or a brace: a token that gofmt neither adds nor drops.
type word struct {
	line   int
	number int // what the compiler takes its line to be
}

func wordsOf(source string) (words []word) {
	var s scanner.Scanner
	file := token.NewFileSet().AddFile("", -1, len(source))
	s.Init(file, []byte(source), nil, 0)
	for at, kind, _ := s.Scan(); kind != token.EOF; at, kind, _ = s.Scan() {
		if kind == token.IDENT || kind.IsKeyword() || kind == token.RBRACE {
			words = append(words, word{file.PositionFor(at, false).Line, file.Position(at).Line})
		}
	}
	return words
}
