package query

import (
	"cmp"
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"reentry/tracer"
)

// Events picks out events by what they are: "2nd memo_hit step=fetch".
type Events struct {
	nth     int         // from 1; last; or 0 if it does not say
	kind    tracer.Kind // empty for any
	filters []filter
	after   *Events
}

const last = -1

// A typo in one of these would make "no warning code=…" true for any run.
var warnings = []string{
	"swallowed", "leak", "nondeterminism", "nested-step", "late-step", "lossy-result", "shared-id", "unreached",
	"orphaned-step", "changed-shape", "unawaited-step", "error-identity", "real-time", "pending", "not-entered", "lines",
}

var ordinalPattern = regexp.MustCompile(`^([1-9]\d{0,8})(?:st|nd|rd|th)$`)

// ParseEvents reads an event query.
func ParseEvents(text string) (Events, error) { return parse(text, (*words).events) }

func (w *words) events() (Events, error) {
	switch {
	case w.take("start"):
		return Events{nth: 1}, nil
	case w.take("end"):
		return Events{nth: last}, nil
	}
	q := Events{nth: w.ordinal()}
	switch kind := tracer.Kind(w.keyword(0)); {
	case w.take("event"):
	case kind.Known():
		q.kind = kind
		w.next()
	case summary[first(*w).field] != nil:
		return q, fmt.Errorf("put spaces around the %s in %s", first(*w).operator, w.describe())
	default:
		return q, fmt.Errorf("expected a kind of event, such as enter, memo_hit or print, and found %s", w.describe())
	}
	for first(*w).field != "" {
		test := w.next()
		if q.kind == tracer.Warning && test.field == "code" && strings.HasSuffix(test.operator, "=") && !slices.Contains(warnings, test.text) {
			return q, fmt.Errorf("no warning has the code %q: expected one of %s", test.text, strings.Join(warnings, ", "))
		}
		f, err := newFilter(test)
		if err != nil {
			return q, err
		}
		q.filters = append(q.filters, f)
	}
	if w.take("after") {
		after, err := w.events()
		q.after = &after
		return q, err
	}
	return q, nil
}

var ordinals = map[string]int{"first": 1, "second": 2, "third": 3, "last": last}

func (w *words) ordinal() int {
	nth := ordinals[w.keyword(0)]
	if match := ordinalPattern.FindStringSubmatch(w.keyword(0)); match != nil {
		nth, _ = strconv.Atoi(match[1]) // the pattern admits only what fits
	}
	if nth != 0 {
		w.next()
	}
	return nth
}

// Find returns the index of the event that q names, which is the first that
// matches unless q says otherwise.
func (q Events) Find(t *tracer.Trace) (int, bool) {
	for i := range q.all(t) {
		return i, true
	}
	return 0, false
}

// all yields the matching events, or only the one that an ordinal names. The
// event is reused from one to the next.
func (q Events) all(t *tracer.Trace) iter.Seq2[int, *tracer.Event] {
	return func(yield func(int, *tracer.Event) bool) {
		from := 0
		if q.after != nil {
			i, found := q.after.Find(t)
			if !found {
				return
			}
			from = i + 1
		}
		i, step, skip := from, 1, q.nth-1
		if q.nth == last {
			i, step = t.Len()-1, -1
		}
		var e tracer.Event
		for ; from <= i && i < t.Len(); i += step {
			if e = t.At(i); !q.matches(&e) {
				continue
			}
			if skip > 0 {
				skip--
			} else if !yield(i, &e) || q.nth != 0 {
				return
			}
		}
	}
}

func (q Events) matches(e *tracer.Event) bool {
	// A source event is not a moment in the run, so it matches only when asked for by name.
	if e.Kind != q.kind && (q.kind != "" || e.Kind == tracer.Source) {
		return false
	}
	return !slices.ContainsFunc(q.filters, func(passes filter) bool { return !passes(e) })
}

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
	if text := ""; strings.HasPrefix(e.Value, `"`) && json.Unmarshal([]byte(e.Value), &text) == nil {
		return text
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
	names := slices.Concat(slices.Collect(maps.Keys(numberFields)), slices.Collect(maps.Keys(textFields)), []string{varPrefix + "NAME"})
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
