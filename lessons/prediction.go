package lessons

import (
	"fmt"
	"regexp"
	"strconv"

	"reentry/tracer"
)

// A Prediction is a multiple-choice question that a real run answers.
type Prediction struct {
	ID      string // "lesson/1" for a lesson's first, unless its block gives another
	Options []Option

	at Position
}

// An Option is one answer that a learner may give.
type Option struct {
	Text string // one line of Markdown

	other string // its text in the other language
	when  claim
	keyed bool // the author's answer, which only the checker reads
}

// Is reports whether o has that text, in either language.
func (o Option) Is(text string) bool { return text == o.Text || text == o.other }

// Letter returns the label of the option with that index, which is also its key.
func Letter(option int) string { return string(rune('a' + option)) }

// OptionNamed returns which of count options a letter or a digit names.
func OptionNamed(name string, count int) (option int, ok bool) {
	for i := range count {
		if name == Letter(i) || name == strconv.Itoa(i+1) {
			return i, true
		}
	}
	return 0, false
}

// Answer returns the index of the option that the run confirms. It returns false unless there is exactly
// one.
func (p *Prediction) Answer(t *tracer.Trace) (index int, ok bool) {
	holding := 0
	for i, option := range p.Options {
		if holds, _ := option.when.test(t); holds {
			index = i
			holding++
		}
	}
	return index, holding == 1
}

// Each option has a digit key, as well as its letter.
const maxOptions = 9

var optionPattern = regexp.MustCompile(`^\[\s*([xX]?)\s*\]\s*(\S.*?)\s+::\s*(.+)$`)

func (l *loader) prediction(es entries) *Prediction {
	p := &Prediction{ID: es.optional("id").value, at: es.block.at}
	lines, keyed := es.all(optionKey), 0
	for _, e := range lines {
		match := optionPattern.FindStringSubmatch(l.language.pick(e.value))
		if match == nil {
			l.problems.addf(e.at, `an option is "[ ] text :: condition", with [x] for the right one`)
			continue
		}
		keyed += len(match[1])
		other := optionPattern.ReplaceAllString(l.language.Other().pick(e.value), "$2")
		e.value = match[3]
		if when, ok := l.claim(e); ok {
			p.Options = append(p.Options, Option{Text: match[2], other: other, when: when, keyed: match[1] != ""})
		}
	}
	if len(lines) < 2 || len(lines) > maxOptions || keyed != 1 {
		l.problems.addf(p.at, "a prediction has 2 to %d options, and one of them is marked [x]", maxOptions)
	}
	return p
}

// pairPredictions numbers a lesson's predictions, and checks that each has a reveal.
func (l *loader) pairPredictions(lesson *Lesson) {
	asked := 0
	for i, beat := range lesson.Beats {
		if beat.Ask == nil {
			continue
		}
		if beat.Ask.ID == "" {
			asked++
			beat.Ask.ID = fmt.Sprintf("%s/%d", lesson.ID, asked)
		}
		if l.asked[beat.Ask.ID] {
			l.problems.addf(beat.Ask.at, "another prediction has the ID %s", beat.Ask.ID)
		}
		l.asked[beat.Ask.ID] = true
		if i+1 == len(lesson.Beats) || lesson.Beats[i+1].Reveal == nil {
			l.problems.addf(beat.Ask.at, "a predict block needs a reveal block next")
		}
	}
}

func (p *Prediction) check(t *tracer.Trace, problems *Problems) {
	for _, option := range p.Options {
		switch holds, saw := option.when.test(t); {
		case option.keyed && !holds:
			problems.addf(option.when.at, "wrong answer key: %q is marked right, and the run disagrees (%s)", option.Text, saw)
		case !option.keyed && holds:
			problems.addf(option.when.at, "wrong answer key: %q is not marked right, but the run confirms it (%s)", option.Text, saw)
		}
	}
}
