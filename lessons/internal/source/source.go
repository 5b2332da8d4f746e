// Package source compares and alters a program's text, whatever its layout.
package source

import (
	"errors"
	"fmt"
	"path"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	jsast "github.com/dop251/goja/ast"
	jsfile "github.com/dop251/goja/file"
	jsparser "github.com/dop251/goja/parser"

	"reentry/tracer/textfile"
)

// Declarations returns a file's top-level declarations by name, except methods. Two have the same text if
// they differ only in layout and comments. It returns nil for a file that it can't parse.
func Declarations(file, text string) map[string]string {
	if text = textfile.Clean(text); strings.EqualFold(path.Ext(file), ".go") {
		return inGo(text)
	}
	return inJavaScript(file, text)
}

func inJavaScript(file, text string) map[string]string {
	text, ok := asScript(file, text)
	program, err := jsparser.ParseFile(nil, "", text, 0, jsparser.WithDisableSourceMaps)
	if !ok || err != nil {
		return nil
	}
	found := map[string]string{}
	add := func(name *jsast.Identifier, node jsast.Node) {
		found[name.Name.String()] = shape(reflect.ValueOf(node))
	}
	addEach := func(bindings []*jsast.Binding) {
		for _, binding := range bindings {
			if name, ok := binding.Target.(*jsast.Identifier); ok {
				add(name, binding)
			}
		}
	}
	for _, statement := range program.Body {
		switch statement := statement.(type) {
		case *jsast.FunctionDeclaration:
			add(statement.Function.Name, statement)
		case *jsast.ClassDeclaration:
			add(statement.Class.Name, statement)
		case *jsast.LexicalDeclaration:
			addEach(statement.List)
		case *jsast.VariableStatement:
			addEach(statement.List)
		}
	}
	return found
}

// shape prints a Go or JavaScript syntax tree without its positions and the source text that it quotes.
func shape(v reflect.Value) string {
	var parts []string
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		return shape(v.Elem())
	case reflect.Slice:
		for i := range v.Len() {
			parts = append(parts, shape(v.Index(i)))
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			spelling := field.Type == reflect.TypeFor[string]() && (field.Name == "Source" || field.Name == "Literal")
			if field.Type.String() == "token.Pos" { // Go's tree shows some tokens, such as ..., only by a position
				parts = append(parts, fmt.Sprint(value.IsZero()))
			} else if !spelling && field.Type != reflect.TypeFor[jsfile.Idx]() {
				parts = append(parts, shape(value))
			}
		}
	default:
		return strconv.Quote(fmt.Sprint(v))
	}
	return fmt.Sprint(v.Type(), parts)
}

// A Swap replaces some code with other code.
type Swap struct {
	old *regexp.Regexp
	new string
}

var piece = regexp.MustCompile(`(\w+)|(["'])|[^\s;]`)

// ParseSwap reads "OLD -> NEW". OLD matches whatever its spaces, line breaks,
// semicolons and kind of quotes.
func ParseSwap(text string) (Swap, error) {
	before, after, found := strings.Cut(text, " -> ")
	var parts []string
	for _, match := range piece.FindAllStringSubmatch(before, -1) {
		switch {
		case match[1] != "":
			parts = append(parts, `\b`+match[1]+`\b`)
		case match[2] != "":
			parts = append(parts, `["']`)
		default:
			parts = append(parts, regexp.QuoteMeta(match[0]))
		}
	}
	if !found || len(parts) == 0 {
		return Swap{}, errors.New(`a swap is "old code -> new code"`)
	}
	old, err := regexp.Compile(strings.Join(parts, `[\s;]*`))
	return Swap{old, strings.TrimSpace(after)}, err
}

// Apply makes the swap wherever it fits, and keeps the numbers of the lines after it.
func (s Swap) Apply(text string) (swapped string, fits bool) {
	var out strings.Builder
	done, owed := 0, 0 // line breaks that were swapped out, which are safe only beside another
	copyTo := func(end int) {
		if between := text[done:end]; strings.Contains(between, "\n") {
			out.WriteString(strings.Replace(between, "\n", strings.Repeat("\n", owed+1), 1))
			owed = 0
		} else {
			out.WriteString(between)
		}
	}
	for _, match := range s.old.FindAllStringIndex(text, -1) {
		copyTo(match[0])
		out.WriteString(s.new)
		done, owed = match[1], owed+strings.Count(text[match[0]:match[1]], "\n")
	}
	copyTo(len(text))
	return out.String(), done > 0
}
