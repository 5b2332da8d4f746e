package js

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strings"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/parser"
)

// A SyntaxError says where source stops being JavaScript that can run here.
type SyntaxError struct {
	Line, Column int // from 1
	Text         string
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Text) }

// goja has no modules, so a file with a top-level await becomes the body of an
// async function. The head has no newline, which keeps the line numbers.
const (
	moduleHead = "(async () => {"
	moduleTail = "\n;return typeof workflow === 'function' ? workflow : undefined})()"
)

// A syntaxTree is a parsed file.
type syntaxTree struct {
	*ast.Program
	source string
	module bool // it is wrapped in moduleHead and moduleTail
}

func parse(name, source string) (*syntaxTree, *SyntaxError) {
	name = cmp.Or(name, "script.js")
	source = strings.ReplaceAll(strings.TrimPrefix(source, "\ufeff"), "\r\n", "\n")
	if rest, ok := strings.CutPrefix(source, "#!"); ok {
		source = "//" + rest
	}
	script := &syntaxTree{source: source}
	scriptErr := script.parse(name, source)
	if scriptErr == nil && len(references(script.Program, "await")) == 0 {
		return script, nil
	}
	module := &syntaxTree{source: source, module: true}
	moduleErr := module.parse(name, moduleHead+source+moduleTail)
	switch {
	case moduleErr == nil && strings.Contains(source, "await"):
		return module, nil
	case scriptErr == nil:
		return script, nil
	case moduleErr != nil && strings.Contains(script.lineText(scriptErr.Line), "await"):
		return nil, moduleErr
	}
	return nil, scriptErr
}

func (t *syntaxTree) parse(name, text string) *SyntaxError {
	var err error
	t.Program, err = goja.Parse(name, text, parser.WithDisableSourceMaps)
	return t.explain(err)
}

// explain turns an error of goja's parser or compiler into a SyntaxError.
func (t *syntaxTree) explain(err error) *SyntaxError {
	if err == nil {
		return nil
	}
	var cause *goja.CompilerSyntaxError
	if !errors.As(err, &cause) || cause.File == nil {
		return &SyntaxError{Line: 1, Column: 1, Text: err.Error()}
	}
	at := cause.File.Position(cause.Offset)
	if t.module && at.Line == 1 {
		at.Column = max(1, at.Column-len(moduleHead))
	}
	e := &SyntaxError{Line: min(at.Line, strings.Count(t.source, "\n")+1), Column: at.Column, Text: cause.Message}
	text := cause.File.Source()
	offset := min(max(0, cause.Offset), len(text))
	read, rest := text[:offset], text[offset:]
	if strings.HasSuffix(read, "await ") {
		e.Text += ": await works only in an async function, or at the top level"
	}
	if word := regexp.MustCompile(`^(import|export)\b`).FindString(rest); word != "" {
		e.Text = word + " is not supported: a program is one file, with no modules"
	}
	return e
}

func (t *syntaxTree) lineText(line int) string {
	lines := strings.Split(t.source, "\n")
	return lines[min(line, len(lines))-1]
}

func (t *syntaxTree) position(at file.Idx) file.Position {
	return t.File.Position(int(at) - t.File.Base())
}

// statements returns the top level of the file as it was written.
func (t *syntaxTree) statements() []ast.Statement {
	if !t.module {
		return t.Body
	}
	var body []ast.Statement
	walk(t.Program, func(node ast.Node) {
		if block, ok := node.(*ast.BlockStatement); ok && body == nil {
			body = block.List[:max(0, len(block.List)-1)]
		}
	})
	return body
}

// workflow returns the function to drive, or nil in a script. A file that
// mentions its workflow elsewhere has a driver of its own, and is a script.
func (t *syntaxTree) workflow() ast.Expression {
	var found ast.Expression
	mentions := 0
	for _, statement := range t.statements() {
		if fn := declaredWorkflow(statement); fn != nil {
			found = fn
		} else {
			mentions += len(references(statement, "workflow"))
		}
	}
	if mentions > 0 {
		return nil
	}
	return found
}

func declaredWorkflow(statement ast.Statement) ast.Expression {
	var bindings []*ast.Binding
	switch s := statement.(type) {
	case *ast.FunctionDeclaration:
		bindings = []*ast.Binding{{Target: s.Function.Name, Initializer: s.Function}}
	case *ast.LexicalDeclaration:
		bindings = s.List
	case *ast.VariableStatement:
		bindings = s.List
	}
	for _, b := range bindings {
		if name, ok := b.Target.(*ast.Identifier); ok && name != nil && name.Name == "workflow" {
			switch b.Initializer.(type) {
			case *ast.FunctionLiteral, *ast.ArrowFunctionLiteral:
				return b.Initializer
			}
		}
	}
	return nil
}

func (t *syntaxTree) interrupts() []string {
	workflow := t.workflow()
	if workflow == nil {
		return nil
	}
	if fn, ok := workflow.(*ast.FunctionLiteral); ok && fn.Generator {
		return []string{channel}
	}
	return []string{park, throw}
}

func references(root ast.Node, name string) []*ast.Identifier {
	var found []*ast.Identifier
	walk(root, func(node ast.Node) {
		if id, ok := node.(*ast.Identifier); ok && id.Name.String() == name {
			found = append(found, id)
		}
	})
	return found
}

// walk visits root and every node below it, parents first. goja's syntax tree
// has no visitor.
func walk(root ast.Node, visit func(ast.Node)) { walkValue(reflect.ValueOf(root), visit) }

func walkValue(v reflect.Value, visit func(ast.Node)) {
	switch v.Kind() {
	case reflect.Interface:
		walkValue(v.Elem(), visit)
	case reflect.Pointer:
		if node, ok := v.Interface().(ast.Node); ok && !v.IsNil() {
			visit(node)
			walkValue(v.Elem(), visit)
		}
	case reflect.Slice:
		for i := range v.Len() {
			walkValue(v.Index(i), visit)
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			// A DeclarationList repeats nodes that the body has.
			if field.IsExported() && field.Name != "DeclarationList" {
				walkValue(value, visit)
			}
		}
	}
}
