package query

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"reentry/tracer"
)

// A Figure reads one value from a run. It is not found if the event that it
// reads never happened.
type Figure func(*tracer.Trace) (text string, found bool)

var summary = map[string]func(*tracer.Trace) string{
	"outcome":         func(t *tracer.Trace) string { return string(t.Summary.Outcome) },
	"cause":           func(t *tracer.Trace) string { return t.Summary.Cause },
	"runs":            func(t *tracer.Trace) string { return strconv.Itoa(t.Summary.Runs) },
	"steps_run":       func(t *tracer.Trace) string { return strconv.Itoa(t.Summary.StepsRun) },
	"memo_hits":       func(t *tracer.Trace) string { return strconv.Itoa(t.Summary.MemoHits) },
	"promises":        func(t *tracer.Trace) string { return strconv.Itoa(t.Summary.Promises) },
	"finalized":       func(t *tracer.Trace) string { return strconv.Itoa(t.Summary.Finalized) },
	"goroutines_left": func(t *tracer.Trace) string { return strconv.Itoa(t.Summary.GoroutinesLeft) },
	"events":          func(t *tracer.Trace) string { return strconv.Itoa(t.Len()) },
	"go_version":      func(t *tracer.Trace) string { return t.Header.Go },
}

// ParseFigure reads a figure, such as "runs" or "value of last memo_save".
func ParseFigure(text string) (Figure, error) { return parse(text, (*words).figure) }

// atFigure reports whether a figure comes next, and not an event query or a literal.
func (w words) atFigure() bool {
	first, second := w.keyword(0), w.keyword(1)
	if first == string(tracer.Finalized) { // both a total and a kind of event
		return len(w) == 1 || isComparison(second)
	}
	return summary[first] != nil || second == "of" || slices.Contains([]string{"count", "all", "distinct", "printed"}, first)
}

func (w *words) figure() (Figure, error) {
	if total := summary[w.keyword(0)]; total != nil {
		w.next()
		return func(t *tracer.Trace) (string, bool) { return total(t), true }, nil
	}
	switch {
	case w.take("count"):
		return w.count()
	case w.take("printed"):
		return w.printed()
	case w.take("all"):
		return w.list(func(values []string) string { return strings.Join(values, ", ") })
	case w.take("distinct"):
		return w.list(func(values []string) string {
			slices.Sort(values)
			return strconv.Itoa(len(slices.Compact(values)))
		})
	}
	read, q, err := w.fieldOf()
	return func(t *tracer.Trace) (string, bool) {
		for _, e := range q.all(t) {
			return read(e), true
		}
		return "", false
	}, err
}

func (w *words) fieldOf() (func(*tracer.Event) string, Events, error) {
	if w.keyword(0) == "" || w.keyword(1) != "of" {
		return nil, Events{}, fmt.Errorf(`expected a figure, such as runs, "count print" or "value of memo_save", and found %s`, w.describe())
	}
	read, err := field(fieldName((*w)[0].text))
	if err != nil {
		return nil, Events{}, err
	}
	*w = (*w)[2:]
	q, err := w.events()
	return read, q, err
}

func (w *words) count() (Figure, error) {
	w.take("of")
	q, err := w.events()
	return func(t *tracer.Trace) (string, bool) {
		n := 0
		for range q.all(t) {
			n++
		}
		return strconv.Itoa(n), true
	}, err
}

// list reads a field from every matching event, and makes one value of them.
func (w *words) list(combine func([]string) string) (Figure, error) {
	read, q, err := w.fieldOf()
	return func(t *tracer.Trace) (string, bool) {
		var values []string
		for _, e := range q.all(t) {
			values = append(values, read(e))
		}
		return combine(values), true
	}, err
}

// printed reads KEY from the last printed line that has KEY=VALUE in it.
func (w *words) printed() (Figure, error) {
	if w.keyword(0) == "" {
		return nil, errors.New("printed needs the key of a printed key=value")
	}
	prefix := w.next().text + "="
	q := Events{kind: tracer.Print}
	if w.take("in") {
		var err error
		if q, err = w.events(); err != nil {
			return nil, err
		}
	}
	return func(t *tracer.Trace) (text string, found bool) {
		for _, e := range q.all(t) {
			for pair := range strings.FieldsSeq(e.Text) {
				if rest, ok := strings.CutPrefix(pair, prefix); ok {
					text, found = rest, true
				}
			}
		}
		return text, found
	}, nil
}
