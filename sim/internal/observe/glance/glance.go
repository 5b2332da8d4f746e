// Package glance formats a value of a running program as short text, without
// disturbing the program: it calls none of its methods and takes none of its locks.
package glance

import (
	"cmp"
	"fmt"
	"reflect"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	maxRunes = 80
	maxDepth = 6    // which also ends a cycle of pointers
	maxKeys  = 1000 // of a map, whose keys must all be read to be sorted
)

// At returns the text of what pointer points to. If it is shared, another
// goroutine may be writing it, and a map shows only its size, because
// reading a map during a write is a fatal error.
func At(pointer any, shared bool) (text string) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if recover() != nil { // it was half written
			text = "?"
		}
	}()
	w := writer{shared: shared}
	w.value(reflect.ValueOf(pointer).Elem(), 0)
	if runes := []rune(w.String()); len(runes) > maxRunes {
		return string(runes[:maxRunes-1]) + "…"
	}
	return w.String()
}

type writer struct {
	strings.Builder
	shared bool
}

const maxBytes = 4 * (maxRunes + 1)

func (w *writer) add(text string) { w.WriteString(text[:min(len(text), maxBytes)]) }
func (w *writer) full() bool      { return w.Len() >= maxBytes }

func (w *writer) value(v reflect.Value, depth int) {
	switch kind := v.Kind(); {
	case depth > maxDepth:
		w.add("…")
	case slices.Contains(nillable, kind) && v.IsNil():
		w.add("nil")
	case w.known(v):
	case kind == reflect.Interface:
		w.value(v.Elem(), depth)
	case kind == reflect.Pointer:
		w.add("&")
		w.value(v.Elem(), depth+1)
	case kind == reflect.Slice, kind == reflect.Array:
		w.list("[", v.Len(), "]", func(i int) { w.value(v.Index(i), depth+1) })
	case kind == reflect.Map:
		w.entries(v, depth)
	case kind == reflect.Struct:
		w.fields(v, depth)
	case kind == reflect.String:
		w.add(strconv.Quote(v.String()[:min(v.Len(), maxBytes)]))
	case kind == reflect.Chan && v.Cap() > 0:
		w.add(fmt.Sprintf("chan (%d of %d)", v.Len(), v.Cap()))
	case kind == reflect.Bool:
		w.add(strconv.FormatBool(v.Bool()))
	case v.CanInt():
		w.add(fmt.Sprint(v.Int()))
	case v.CanUint():
		w.add(fmt.Sprint(v.Uint()))
	case v.CanFloat():
		w.add(strconv.FormatFloat(v.Float(), 'g', -1, v.Type().Bits()))
	case v.CanComplex():
		w.add(strconv.FormatComplex(v.Complex(), 'g', -1, v.Type().Bits()))
	default:
		w.add(kind.String())
	}
}

var nillable = []reflect.Kind{reflect.Interface, reflect.Pointer, reflect.Slice, reflect.Map, reflect.Chan, reflect.Func}

// plainErrors are the types whose Error calls nothing of the program's.
var plainErrors = []string{
	"*errors.errorString", "*fmt.wrapError", "*fmt.wrapErrors", "context.deadlineExceededError", "syscall.Errno",
	"*sim.StepError", "sim.interruption",
}

// known writes the types whose String or Error method is safe to call and clearer than their fields.
func (w *writer) known(v reflect.Value) bool {
	switch name := v.Type().String(); {
	case v.Kind() == reflect.Interface:
		return false
	case name == "time.Time":
		w.add(v.Interface().(time.Time).Format(time.DateTime))
	case name == "time.Duration", name == "time.Month", name == "time.Weekday":
		w.add(fmt.Sprint(v.Interface()))
	case name == "json.RawMessage":
		w.add(strings.ToValidUTF8(string(v.Bytes()[:min(v.Len(), maxBytes)]), "?"))
	case slices.Contains(plainErrors, name),
		strings.HasPrefix(strings.TrimPrefix(name, "*"), "runtime.") && v.Type().Implements(reflect.TypeFor[error]()):
		w.add("error(" + v.Interface().(error).Error() + ")")
	default:
		return false
	}
	return true
}

func (w *writer) list(opening string, length int, closing string, item func(int)) {
	w.add(opening)
	for i := 0; i < length && !w.full(); i++ {
		if i > 0 {
			w.add(" ")
		}
		item(i)
	}
	w.add(closing)
}

func (w *writer) entries(m reflect.Value, depth int) {
	if size := m.Len(); size == 0 {
		w.add("map[]")
		return
	} else if size > maxKeys || w.shared {
		w.add(fmt.Sprintf("map[… %d]", size))
		return
	}
	type entry struct {
		key   string
		value reflect.Value
	}
	var entries []entry
	for key, value := range m.Seq2() {
		text := writer{shared: true} // a key that points to a map would multiply the work
		text.value(key, depth+1)
		entries = append(entries, entry{text.String(), value})
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.key, b.key) })
	w.list("map[", len(entries), "]", func(i int) {
		w.add(entries[i].key + ":")
		w.value(entries[i].value, depth+1)
	})
}

// fields omits a library's unexported fields, which its own goroutines may be writing.
func (w *writer) fields(v reflect.Value, depth int) {
	if !v.CanAddr() {
		addressable := reflect.New(v.Type()).Elem()
		addressable.Set(v)
		v = addressable
	}
	var shown []reflect.StructField
	for field := range v.Type().Fields() {
		if field.IsExported() || field.Name != "_" && isProgram(field.PkgPath) {
			shown = append(shown, field)
		}
	}
	if len(shown) == 0 && v.NumField() > 0 {
		w.add(v.Type().String())
		return
	}
	w.list("{", len(shown), "}", func(i int) {
		field := v.FieldByIndex(shown[i].Index)
		w.add(shown[i].Name + ":")
		w.value(reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem(), depth+1) // as if it were exported
	})
}

// isProgram reports whether a package is a learner's file, or a lesson that is compiled in.
func isProgram(path string) bool {
	return path == "main" || strings.HasPrefix(path, "reentry/lessons/")
}
