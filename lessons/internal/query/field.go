package query

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"reentry/tracer"
)

var numberFields = map[string]func(*tracer.Event) int{
	"run":       func(e *tracer.Event) int { return e.Run },
	"repeat":    func(e *tracer.Event) int { return e.Repeat },
	"line":      func(e *tracer.Event) int { return e.Line },
	"goroutine": func(e *tracer.Event) int { return e.Goroutine },
	"process":   func(e *tracer.Event) int { return e.Process },
	"attempt":   func(e *tracer.Event) int { return e.Count },
	"depth":     func(e *tracer.Event) int { return e.Count },
	"ms":        func(e *tracer.Event) int { return e.Micros / 1000 },
}

var textFields = map[string]func(*tracer.Event) string{
	"step":  func(e *tracer.Event) string { return e.Step },
	"state": func(e *tracer.Event) string { return string(e.State) },
	"code":  func(e *tracer.Event) string { return string(e.Code) },
	"text":  func(e *tracer.Event) string { return e.Text },
	"stack": func(e *tracer.Event) string { return e.Stack },
	"value": value,

	"path":   func(e *tracer.Event) string { return strings.Join(e.Path(), arrow) },
	"root":   func(e *tracer.Event) string { return first(e.Path()) },
	"frames": frames,
	"func":   func(e *tracer.Event) string { return first(e.Frames()).Func },
	"file":   func(e *tracer.Event) string { return first(e.Frames()).File },
	"vars":   vars,
}

const (
	arrow     = " › "
	varPrefix = "var."
)

func first[T any](list []T) (item T) {
	if len(list) > 0 {
		return list[0]
	}
	return item
}

// frames names the functions on an event's stack from the outermost, as a path is read.
func frames(e *tracer.Event) string {
	var names []string
	for _, frame := range slices.Backward(e.Frames()) {
		names = append(names, frame.Func)
	}
	return strings.Join(names, arrow)
}

// vars names the variables in scope.
func vars(e *tracer.Event) string {
	var names []string
	for _, v := range e.Vars() {
		names = append(names, v.Name)
	}
	return strings.Join(names, ", ")
}

// variable reads the value of one, which is empty where it is not in scope.
func variable(name string) func(*tracer.Event) string {
	return func(e *tracer.Event) string {
		for _, v := range slices.Backward(e.Vars()) {
			if v.Name == name {
				return v.Value
			}
		}
		return ""
	}
}

// fieldName puts a field in lower case, all but the name of a variable.
func fieldName(typed string) string {
	field, _, _ := strings.Cut(typed, ".")
	return strings.ToLower(field) + typed[len(field):]
}

// value is an event's value, a JSON string being given without its quotes.
func value(e *tracer.Event) string {
	if strings.HasPrefix(e.Value, `"`) {
		var text string
		if json.Unmarshal([]byte(e.Value), &text) == nil {
			return text
		}
	}
	return e.Value
}

// field returns the function that reads the named field as text.
func field(name string) (func(*tracer.Event) string, error) {
	if number, ok := numberFields[name]; ok {
		return func(e *tracer.Event) string { return strconv.Itoa(number(e)) }, nil
	}
	if text, ok := textFields[name]; ok {
		return text, nil
	}
	if name, ok := strings.CutPrefix(name, varPrefix); ok && name != "" {
		return variable(name), nil
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(numberFields)), maps.Keys(textFields))
	names = append(names, varPrefix+"NAME")
	slices.Sort(names)
	return nil, fmt.Errorf("unknown field %q: an event has %s", name, strings.Join(names, ", "))
}

// orders says, for each comparison, which results of [cmp.Compare] satisfy it.
var orders = map[string]func(int) bool{
	"=":  func(order int) bool { return order == 0 },
	"!=": func(order int) bool { return order != 0 },
	"<":  func(order int) bool { return order < 0 },
	"<=": func(order int) bool { return order <= 0 },
	">":  func(order int) bool { return order > 0 },
	">=": func(order int) bool { return order >= 0 },
}

// A filter is a test of one event, such as step=fetch.
type filter func(*tracer.Event) bool

func newFilter(w word) (filter, error) {
	if number, ok := numberFields[w.field]; ok {
		want, err := strconv.Atoi(w.text)
		satisfies := orders[w.operator]
		if err != nil || satisfies == nil {
			return nil, fmt.Errorf("%s is a whole number: write it as %s=1 or %s>1", w.field, w.field, w.field)
		}
		return func(e *tracer.Event) bool { return satisfies(cmp.Compare(number(e), want)) }, nil
	}
	read, err := field(w.field)
	if err != nil {
		return nil, err
	}
	wanted := w.operator[0] != '!'
	switch w.operator {
	case "=", "!=":
		return func(e *tracer.Event) bool { return (read(e) == w.text) == wanted }, nil
	case "~", "!~":
		return func(e *tracer.Event) bool { return strings.Contains(read(e), w.text) == wanted }, nil
	}
	return nil, fmt.Errorf("%s is text: compare it with =, !=, ~ or !~", w.field)
}
