// Package shape finds what a Go value loses or gains on its way through JSON.
package shape

import (
	"cmp"
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"
)

// Loss returns a warning about what a step's result lost on its way through JSON.
// It returns "" for a change of form alone, such as a small int that comes back
// as a float64 or a time without its monotonic reading.
func Loss[T any](step string, result T, encoded []byte) string {
	var decoded T
	if err := json.Unmarshal(encoded, &decoded); err != nil {
		return fmt.Sprintf("The result of step %q does not survive JSON: it cannot be decoded again. Return a concrete type.", step)
	}
	if reflect.DeepEqual(result, decoded) {
		return ""
	}
	return lossIn(step, reflect.ValueOf(&result).Elem(), false)
}

// lossIn looks for the cause. Below an interface, a value is untyped: the
// decoder cannot know what it was.
func lossIn(step string, v reflect.Value, untyped bool) string {
	const exact = 1 << 53 // float64 holds every integer up to here
	if !v.IsValid() || v.Kind() != reflect.Interface && encodesItself(v.Type()) {
		return ""
	}
	switch kind := v.Kind(); {
	case kind == reflect.Interface, kind == reflect.Pointer:
		return lossIn(step, v.Elem(), untyped || kind == reflect.Interface)
	case kind == reflect.Struct:
		for field, value := range v.Fields() {
			if field.Tag.Get("json") == "-" || value.IsZero() {
				continue
			}
			if promoted := field.Anonymous && reflect.Indirect(value).Kind() == reflect.Struct; !field.IsExported() && !promoted {
				return fmt.Sprintf("The result of step %q does not survive JSON: the field %s is unexported, and comes back empty. Export it.", step, field.Name)
			}
			if loss := lossIn(step, value, untyped); loss != "" {
				return loss
			}
		}
	case kind == reflect.Slice, kind == reflect.Array, kind == reflect.Map:
		for _, element := range v.Seq2() {
			if loss := lossIn(step, element, untyped); loss != "" {
				return loss
			}
		}
	case kind == reflect.String && !utf8.ValidString(v.String()):
		return fmt.Sprintf("The result of step %q does not survive JSON: a string in it is not UTF-8, and is changed. Return []byte.", step)
	case untyped && (v.CanInt() && (v.Int() > exact || v.Int() < -exact) || v.CanUint() && v.Uint() > exact):
		return fmt.Sprintf("The result of step %q does not survive JSON: %v is held in an any, and comes back as a rounded float64. "+
			"Give it a concrete type.", step, v)
	}
	return ""
}

func encodesItself(t reflect.Type) bool {
	t = reflect.PointerTo(t)
	return t.Implements(reflect.TypeFor[json.Marshaler]()) || t.Implements(reflect.TypeFor[encoding.TextMarshaler]())
}

const keepOldShape = "Keep reading the old shape until every execution that saved it has ended."

// Change returns a warning if JSON that other code saved doesn't fit T: a field was retyped
// or renamed. It returns "" if a field was only added or only removed, since
// that is how a type is changed safely.
func Change[T any](step string, saved []byte) string {
	switch misfit, retyped := errors.AsType[*json.UnmarshalTypeError](json.Unmarshal(saved, new(T))); {
	case !retyped:
		return renamed(step, saved, reflect.TypeFor[T]())
	case misfit.Field == "":
		return fmt.Sprintf("The saved result of step %q no longer fits the code: it was saved as a JSON %s, and is now read as %v. %s",
			step, misfit.Value, misfit.Type, keepOldShape)
	default:
		return fmt.Sprintf("The saved result of step %q no longer fits the code: its field %s was saved as a JSON %s, and is now read as %v. %s",
			step, misfit.Field, misfit.Value, misfit.Type, keepOldShape)
	}
}

func renamed(step string, saved json.RawMessage, t reflect.Type) string {
	var (
		list   []json.RawMessage
		object map[string]json.RawMessage
	)
	switch kind := t.Kind(); {
	case encodesItself(t):
	case kind == reflect.Pointer:
		return renamed(step, saved, t.Elem())
	case (kind == reflect.Slice || kind == reflect.Array) && json.Unmarshal(saved, &list) == nil:
	case kind == reflect.Map && json.Unmarshal(saved, &object) == nil:
		list = slices.Collect(maps.Values(object))
	case kind == reflect.Struct && json.Unmarshal(saved, &object) == nil:
		return renamedField(step, object, t)
	}
	for _, element := range list {
		if change := renamed(step, element, t.Elem()); change != "" {
			return change
		}
	}
	return ""
}

func renamedField(step string, object map[string]json.RawMessage, t reflect.Type) string {
	unread, empty := slices.Sorted(maps.Keys(object)), ""
	for _, field := range reflect.VisibleFields(t) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if !field.IsExported() || name == "-" || field.Anonymous && name == "" {
			continue
		}
		at := slices.IndexFunc(unread, func(key string) bool { return strings.EqualFold(key, cmp.Or(name, field.Name)) })
		if at < 0 {
			empty = cmp.Or(empty, field.Name)
			continue
		}
		if change := renamed(step, object[unread[at]], field.Type); change != "" {
			return change
		}
		unread = slices.Delete(unread, at, at+1)
	}
	if len(unread) == 0 || empty == "" {
		return ""
	}
	return fmt.Sprintf("The saved result of step %q no longer fits the code: its field %s is no longer read, and %s comes back empty. %s",
		step, unread[0], empty, keepOldShape)
}
