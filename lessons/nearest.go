package lessons

import (
	"fmt"
	"strings"

	"reentry/sim/lab/near"
)

// An UnknownError is a name that was looked up and not found.
type UnknownError struct {
	What  string // "lesson", "pane" and so on
	Name  string
	Known []string
}

func (e *UnknownError) Error() string {
	unknown := fmt.Sprintf("unknown %s %q", e.What, e.Name)
	switch meant := near.Names(e.Name, e.Known); {
	case len(meant) > 0:
		return unknown + ": did you mean " + OneOf(meant) + "?"
	case len(e.Known) > 0:
		return unknown + ": expected " + OneOf(e.Known)
	}
	return unknown
}

func find[T any](what, name string, all []T, nameOf func(T) string) (T, error) {
	known := make([]string, len(all))
	for i, each := range all {
		if known[i] = nameOf(each); strings.EqualFold(known[i], name) {
			return each, nil
		}
	}
	var none T
	return none, &UnknownError{what, name, known}
}

// OneOf lists some names as alternatives: "a, b or c".
func OneOf(names []string) string {
	last := len(names) - 1
	if last == 0 {
		return names[0]
	}
	return strings.Join(names[:last], ", ") + " or " + names[last]
}
