package shape

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// Change says how JSON that other code saved fails to fit T: a field was retyped
// or renamed. It returns "" if a field was only added or only removed, since
// that is how a type is changed safely.
func Change[T any](saved []byte) string {
	var typed T
	if misfit, ok := errors.AsType[*json.UnmarshalTypeError](json.Unmarshal(saved, &typed)); ok {
		what := "it"
		if misfit.Field != "" {
			what = "its field " + misfit.Field
		}
		return fmt.Sprintf("%s was saved as a JSON %s, and is now read as %v", what, misfit.Value, misfit.Type)
	}
	return renamed(saved, reflect.TypeFor[T]())
}

func renamed(saved json.RawMessage, t reflect.Type) string {
	var (
		list   []json.RawMessage
		object map[string]json.RawMessage
	)
	switch kind := t.Kind(); {
	case encodesItself(t):
	case kind == reflect.Pointer:
		return renamed(saved, t.Elem())
	case (kind == reflect.Slice || kind == reflect.Array) && json.Unmarshal(saved, &list) == nil:
	case kind == reflect.Map && json.Unmarshal(saved, &object) == nil:
		list = slices.Collect(maps.Values(object))
	case kind == reflect.Struct && json.Unmarshal(saved, &object) == nil:
		return renamedField(object, t)
	}
	for _, element := range list {
		if change := renamed(element, t.Elem()); change != "" {
			return change
		}
	}
	return ""
}

func renamedField(object map[string]json.RawMessage, t reflect.Type) string {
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
		if change := renamed(object[unread[at]], field.Type); change != "" {
			return change
		}
		unread = slices.Delete(unread, at, at+1)
	}
	if len(unread) == 0 || empty == "" {
		return ""
	}
	return fmt.Sprintf("its field %s is no longer read, and %s comes back empty", unread[0], empty)
}
