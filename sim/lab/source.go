package lab

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"reentry/tracer/textfile"
)

const maxSource = 1 << 20

var (
	errLanguage = errors.New("a program's name ends in .go, .js or .ts")
	errTooLarge = fmt.Errorf("the file is larger than the limit of %d MB", maxSource>>20)
)

// ReadProgram reads a Go or JavaScript file.
func ReadProgram(path string) (Program, error) {
	p := Program{File: filepath.Base(path)}
	data, err := readSource(path, p.language())
	if err != nil {
		return Program{}, fmt.Errorf("%s: %w", path, textfile.Cause(err))
	}
	p.Source = string(data)
	p.Path, err = filepath.Abs(path)
	return p.cleaned(), err
}

func readSource(path, language string) ([]byte, error) {
	switch info, err := os.Stat(path); {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, errors.New("this is a folder: name one .go, .js or .ts file")
	case !info.Mode().IsRegular():
		return nil, errors.New("this is not a regular file")
	case language == "":
		return nil, errLanguage
	case info.Size() > maxSource:
		return nil, errTooLarge
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return data, CheckText(data)
}

// CheckText says why [ReadProgram] would refuse a file with these contents.
func CheckText(data []byte) error {
	switch {
	case len(data) == 0:
		return errors.New("the file is empty")
	case len(data) > maxSource:
		return errTooLarge
	}
	_, err := textfile.Decode(data)
	return err
}

// Interrupts returns the interrupts that p can use, the default first. It returns nil for a plain program
// or script.
func Interrupts(p Program) []string {
	interrupts, _ := Spec{Program: p}.Interrupts() // one that does not compile has none
	return interrupts
}

// Interrupts is like [Interrupts], in the spec's runtime. It returns compile errors only for JavaScript.
func (s Spec) Interrupts() ([]string, error) {
	_, interrupts, err := inspect(s.Program.cleaned(), s.Runtime, true)
	return interrupts, err
}

func (p Program) language() string { return Language(p.File) }

// Language returns "go" or "js" by a file's name, or "" for neither. TypeScript is "js".
func Language(file string) string {
	switch strings.ToLower(filepath.Ext(file)) {
	case ".go":
		return "go"
	case ".js", ".mjs", ".cjs", ".ts", ".mts", ".cts", ".jsx", ".tsx":
		return "js"
	}
	return ""
}

// cleaned returns p without a byte order mark or CRLF line endings.
func (p Program) cleaned() Program {
	p.Source = textfile.Clean(p.Source)
	return p
}

// A CompileError says why a program cannot be built.
type CompileError struct {
	File     string
	Problems []Problem
}

// A Problem is one error in a program's source.
type Problem = struct {
	Line, Column int // from 1; 0 if unknown
	Text         string
}

func (p Program) compileError(problems ...Problem) error { return &CompileError{p.File, problems} }

// Error has a line for each problem, in the form that editors follow.
func (e *CompileError) Error() string {
	lines := make([]string, len(e.Problems))
	for i, p := range e.Problems {
		place := e.File
		for _, n := range []int{p.Line, p.Column} {
			if n > 0 {
				place += fmt.Sprint(":", n)
			}
		}
		lines[i] = place + ": " + p.Text
	}
	return strings.Join(lines, "\n")
}
