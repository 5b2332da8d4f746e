package query

import (
	"fmt"
	"math/big"
	"regexp"
	"strings"

	"reentry/tracer"
)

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
	if w.take("before") {
		later, err := w.events()
		return before(q, later), err
	}
	return func(t *tracer.Trace) (bool, string) {
		if i, found := q.Find(t); found {
			return true, fmt.Sprintf("event %d matches", i+1)
		}
		return false, noMatch
	}, nil
}

const noMatch = "no event matches"

func before(earlier, later Events) Condition {
	return func(t *tracer.Trace) (bool, string) {
		i, foundEarlier := earlier.Find(t)
		j, foundLater := later.Find(t)
		if !foundEarlier || !foundLater {
			return false, noMatch
		}
		return i < j, fmt.Sprintf("they are events %d and %d", i+1, j+1)
	}
}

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
