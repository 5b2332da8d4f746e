package query

import (
	"fmt"
	"iter"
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
	if !w.take("event") {
		if q.kind = tracer.Kind(w.keyword(0)); !q.kind.Known() {
			return q, w.noKind()
		}
		w.next()
	}
	for len(*w) > 0 && (*w)[0].field != "" {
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

func (w words) noKind() error {
	if len(w) > 0 && summary[w[0].field] != nil {
		return fmt.Errorf("put spaces around the %s in %s", w[0].operator, w.describe())
	}
	return fmt.Errorf("expected a kind of event, such as enter, memo_hit or print, and found %s", w.describe())
}

func (w *words) ordinal() int {
	switch {
	case w.take("first"):
		return 1
	case w.take("second"):
		return 2
	case w.take("third"):
		return 3
	case w.take("last"):
		return last
	}
	match := ordinalPattern.FindStringSubmatch(w.keyword(0))
	if match == nil {
		return 0
	}
	w.next()
	nth, _ := strconv.Atoi(match[1]) // the pattern admits only what fits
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
	for _, passes := range q.filters {
		if !passes(e) {
			return false
		}
	}
	return true
}
