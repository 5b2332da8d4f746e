// Package shape finds what a Go value loses or gains on its way through JSON.
package shape

import (
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"unicode/utf8"
)

// Loss says what a result lost on its way through JSON, and how to keep it.
// It returns "" for a change of form alone, such as a small int that comes back
// as a float64 or a time without its monotonic reading.
func Loss[T any](result T, encoded []byte) string {
	var decoded T
	if err := json.Unmarshal(encoded, &decoded); err != nil {
		return "it cannot be decoded again. Return a concrete type"
	}
	if reflect.DeepEqual(result, decoded) {
		return ""
	}
	return lossIn(reflect.ValueOf(&result).Elem(), false)
}

// lossIn looks for the cause. Below an interface, a value is untyped: the
// decoder cannot know what it was.
func lossIn(v reflect.Value, untyped bool) string {
	const exact = 1 << 53 // float64 holds every integer up to here
	if !v.IsValid() || v.Kind() != reflect.Interface && encodesItself(v.Type()) {
		return ""
	}
	switch kind := v.Kind(); {
	case kind == reflect.Interface, kind == reflect.Pointer:
		return lossIn(v.Elem(), untyped || kind == reflect.Interface)
	case kind == reflect.Struct:
		return lossInStruct(v, untyped)
	case kind == reflect.Slice, kind == reflect.Array, kind == reflect.Map:
		for _, element := range v.Seq2() {
			if loss := lossIn(element, untyped); loss != "" {
				return loss
			}
		}
	case kind == reflect.String && !utf8.ValidString(v.String()):
		return "a string in it is not UTF-8, and is changed. Return []byte"
	case untyped && (v.CanInt() && (v.Int() > exact || v.Int() < -exact) || v.CanUint() && v.Uint() > exact):
		return fmt.Sprintf("%v is held in an any, and comes back as a rounded float64. Give it a concrete type", v)
	}
	return ""
}

func lossInStruct(v reflect.Value, untyped bool) string {
	for field, value := range v.Fields() {
		promoted := field.Anonymous && reflect.Indirect(value).Kind() == reflect.Struct
		switch {
		case field.Tag.Get("json") == "-", value.IsZero():
		case !field.IsExported() && !promoted:
			return fmt.Sprintf("the field %s is unexported, and comes back empty. Export it", field.Name)
		default:
			if loss := lossIn(value, untyped); loss != "" {
				return loss
			}
		}
	}
	return ""
}

func encodesItself(t reflect.Type) bool {
	t = reflect.PointerTo(t)
	return t.Implements(reflect.TypeFor[json.Marshaler]()) || t.Implements(reflect.TypeFor[encoding.TextMarshaler]())
}
