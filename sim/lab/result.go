package lab

import (
	"encoding/json"
	"errors"
	"strings"
)

// ErrNotJSON says how to write a value.
var ErrNotJSON = errors.New(`want JSON, such as 42, '"text"' or '{"key": "value"}'`)

// ParseResult reads STEP=JSON, for [Spec.Results].
func ParseResult(text string) (step string, value json.RawMessage, err error) {
	for at, c := range text { // an ID may have an = of its own
		if c == '=' && json.Valid([]byte(text[at+1:])) {
			return text[:at], json.RawMessage(text[at+1:]), nil
		}
	}
	if !strings.Contains(text, "=") {
		return "", nil, errors.New("want STEP=JSON")
	}
	return "", nil, ErrNotJSON
}
