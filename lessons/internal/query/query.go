// Package query is the small language that a lesson uses to describe a run: an [Events] finds an event, a
// [Figure] reads a value, and a [Condition] is true or false. docs/lessons.md has the grammar.
package query

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"reentry/tracer"
)

// A word is what stands between spaces: fetch, "two words" or step="a b".
type word struct {
	field, operator string // set if it is a filter
	text            string // without its quotes
	quoted          bool
}

var wordPattern = regexp.MustCompile(`(?:((?i:var)\.[\pL\pN_$]+|[A-Za-z_]+)(!=|!~|<=|>=|[=~<>]))?("(?:[^"\\]|\\.)*"|'[^']*'|\S+)`)

// This limits how deep a lesson pack's text can make the parser recurse.
const maxWords = 200

// words is what a parser has yet to read.
type words []word

// parse reads the whole of text with rule.
func parse[T any](text string, rule func(*words) (T, error)) (none T, _ error) {
	var all words
	for _, match := range wordPattern.FindAllStringSubmatch(text, maxWords+1) {
		inner, ok := unquote(match[3])
		if !ok {
			return none, fmt.Errorf("bad quoting in %s", match[3])
		}
		all = append(all, word{field: fieldName(match[1]), operator: match[2], text: inner, quoted: inner != match[3]})
	}
	if len(all) > maxWords {
		return none, fmt.Errorf("too long: the limit is %d words", maxWords)
	}
	parsed, err := rule(&all)
	if err == nil && len(all) > 0 {
		return none, fmt.Errorf("unexpected %s", all.describe())
	}
	return parsed, err
}

func unquote(text string) (inner string, ok bool) {
	switch text[0] {
	case '"':
		inner, err := strconv.Unquote(text)
		return inner, err == nil
	case '\'':
		return strings.CutSuffix(text[1:], "'")
	}
	return text, true
}

// keyword returns word i in lower case, or "" if it is quoted, a filter or not there.
func (w words) keyword(i int) string {
	if i >= len(w) || w[i].quoted || w[i].field != "" {
		return ""
	}
	return strings.ToLower(w[i].text)
}

func (w *words) next() word {
	first := (*w)[0]
	*w = (*w)[1:]
	return first
}

// take reads the next word if it is one of the keywords.
func (w *words) take(keywords ...string) bool {
	found := slices.Contains(keywords, w.keyword(0))
	if found {
		w.next()
	}
	return found
}

// describe names the next word for an error message.
func (w words) describe() string {
	if len(w) == 0 {
		return "the end of the line"
	}
	return strconv.Quote(w[0].field + w[0].operator + w[0].text)
}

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
		w.take("of")
		q, err := w.events()
		return q.figure(textFields["step"], count), err
	case w.take("printed"):
		return w.printed()
	case w.take("all"):
		return w.fieldOf(func(values []string) (string, bool) { return strings.Join(values, ", "), true })
	case w.take("distinct"):
		return w.fieldOf(func(values []string) (string, bool) {
			slices.Sort(values)
			return count(slices.Compact(values))
		})
	}
	return w.fieldOf(func(values []string) (string, bool) { return first(values), len(values) > 0 })
}

// A combiner makes one figure of a field's value in each matching event.
type combiner func(values []string) (text string, found bool)

func count(values []string) (string, bool) { return strconv.Itoa(len(values)), true }

func (q Events) figure(read func(*tracer.Event) string, combine combiner) Figure {
	return func(t *tracer.Trace) (string, bool) {
		var values []string
		for _, e := range q.all(t) {
			values = append(values, read(e))
		}
		return combine(values)
	}
}

func (w *words) fieldOf(combine combiner) (Figure, error) {
	if w.keyword(0) == "" || w.keyword(1) != "of" {
		return nil, fmt.Errorf(`expected a figure, such as runs, "count print" or "value of memo_save", and found %s`, w.describe())
	}
	read, unknown := field(fieldName(w.next().text))
	w.next()
	q, err := w.events()
	return q.figure(read, combine), cmp.Or(unknown, err)
}

// printed reads KEY from the last printed line that has KEY=VALUE in it.
func (w *words) printed() (_ Figure, err error) {
	if w.keyword(0) == "" {
		return nil, errors.New("printed needs the key of a printed key=value")
	}
	prefix, q := w.next().text+"=", Events{kind: tracer.Print}
	if w.take("in") {
		q, err = w.events()
	}
	return q.figure(textFields["text"], func(lines []string) (string, bool) {
		for _, pair := range slices.Backward(strings.Fields(strings.Join(lines, " "))) {
			if text, found := strings.CutPrefix(pair, prefix); found {
				return text, true
			}
		}
		return "", false
	}), err
}

// A Condition says whether something is true of a run, and what it saw there.
type Condition func(*tracer.Trace) (holds bool, saw string)

// ParseCondition reads a condition, such as "runs = 3 and no warning".
func ParseCondition(text string) (Condition, error) { return parse(text, (*words).either) }

func (w *words) either() (Condition, error) { return w.chain("or", true, (*words).both) }
func (w *words) both() (Condition, error)   { return w.chain("and", false, (*words).clause) }

// chain reads operands joined by a keyword. The first that is decisive settles it.
func (w *words) chain(keyword string, decisive bool, operand func(*words) (Condition, error)) (Condition, error) {
	left, err := operand(w)
	if err != nil || !w.take(keyword) {
		return left, err
	}
	right, err := w.chain(keyword, decisive, operand)
	return func(t *tracer.Trace) (bool, string) {
		if holds, saw := left(t); holds == decisive {
			return holds, saw
		}
		return right(t)
	}, err
}

func (w *words) clause() (Condition, error) {
	if w.take("no", "not") {
		inner, err := w.clause()
		return func(t *tracer.Trace) (bool, string) {
			holds, saw := inner(t)
			return !holds, saw
		}, err
	}
	if w.atFigure() {
		return w.comparison()
	}
	q, err := w.events()
	if err != nil {
		return nil, err
	}
	if !w.take("before") {
		return func(t *tracer.Trace) (bool, string) {
			if i, found := q.Find(t); found {
				return true, fmt.Sprintf("event %d matches", i+1)
			}
			return false, noMatch
		}, nil
	}
	later, err := w.events()
	return func(t *tracer.Trace) (bool, string) {
		i, foundEarlier := q.Find(t)
		j, foundLater := later.Find(t)
		if !foundEarlier || !foundLater {
			return false, noMatch
		}
		return i < j, fmt.Sprintf("they are events %d and %d", i+1, j+1)
	}, err
}

const noMatch = "no event matches"

func isComparison(keyword string) bool { return orders[keyword] != nil || keyword == "contains" }

func (w *words) comparison() (Condition, error) {
	left, err := w.figure()
	if err != nil {
		return nil, err
	}
	operator := w.keyword(0)
	if !isComparison(operator) {
		return nil, fmt.Errorf("expected =, !=, <, <=, >, >= or contains, and found %s", w.describe())
	}
	w.next()
	right, err := w.operand()
	return func(t *tracer.Trace) (bool, string) {
		a, foundLeft := left(t)
		b, foundRight := right(t)
		if !foundLeft || !foundRight {
			return false, noMatch
		}
		return compare(a, operator, b), fmt.Sprintf("the run gives %.200q against %.200q", a, b)
	}, err
}

// operand reads the right side of a comparison: a figure, a multiple of one, or a literal.
func (w *words) operand() (Figure, error) {
	switch {
	case len(*w) == 0:
		return nil, fmt.Errorf("expected a value, and found %s", w.describe())
	case w.keyword(1) == "*":
		return w.multiple()
	case summary[w.keyword(0)] != nil || w.atFigure():
		return w.figure()
	}
	literal := w.next()
	text := literal.field + literal.operator + literal.text
	return func(*tracer.Trace) (string, bool) { return text, true }, nil
}

func (w *words) multiple() (Figure, error) {
	factor := number(w.keyword(0))
	if factor == nil {
		return nil, fmt.Errorf("expected a number before *, and found %s", w.describe())
	}
	*w = (*w)[2:]
	figure, err := w.figure()
	return func(t *tracer.Trace) (string, bool) {
		text, _ := figure(t)
		n := number(text)
		if n == nil {
			return "", false
		}
		n.Mul(n, factor)
		digits, _ := n.FloatPrec()
		return n.FloatString(digits), true
	}, err
}

func compare(a, operator, b string) bool {
	if operator == "contains" {
		return strings.Contains(a, b)
	}
	if x, y := number(a), number(b); x != nil && y != nil {
		return orders[operator](x.Cmp(y))
	}
	return operator == "=" && a == b || operator == "!=" && a != b
}

var numberPattern = regexp.MustCompile(`^-?\d{1,40}(?:\.\d{1,40})?$`)

// number is exact, as a lesson on what JSON does to a large integer must tell
// 9007199254740993 from its float64. It is nil if text is no number.
func number(text string) *big.Rat {
	if !numberPattern.MatchString(text) {
		return nil
	}
	n, _ := new(big.Rat).SetString(text)
	return n
}
