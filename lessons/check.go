package lessons

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"reentry/tracer"
)

// A Runner runs a scenario for real. [Check] calls it from several goroutines.
type Runner func(context.Context, Scenario) (*tracer.Trace, error)

// An Inspector finds the problems in a lesson that this package can't see, such as those in its layout.
type Inspector func(context.Context, *Lesson, Runner) Problems

// Check runs every distinct scenario and exercise of a course once, in both languages. It returns [Problems] if the runs
// contradict anything that the course says, or the context's error. It skips a run that returns a
// [*LackError].
func Check(ctx context.Context, course *Course, run Runner, search Verifier, inspectors ...Inspector) error {
	const maxParallel = 4
	c := &checker{ctx: ctx, run: run, search: search, inspectors: inspectors}
	others, inOther := course.otherVersions()
	found := make([]Problems, len(course.Lessons))
	var group errgroup.Group
	group.SetLimit(min(maxParallel, runtime.GOMAXPROCS(0)))
	for i, lesson := range course.Lessons {
		group.Go(func() error {
			found[i] = c.lesson(lesson)
			if other := others[lesson.ID]; other != nil {
				found[i] = append(found[i], c.lesson(other).onlyIn(other.language, found[i])...)
			}
			return ctx.Err()
		})
	}
	return cmp.Or(group.Wait(), slices.Concat(inOther, course.unlisted, slices.Concat(found...)).err())
}

// otherVersions returns each lesson that the language changes, in the language that c does not have it in,
// and the problems in loading them.
func (c *Course) otherVersions() (others map[string]*Lesson, problems Problems) {
	others = map[string]*Lesson{}
	for _, language := range languages {
		changed := slices.DeleteFunc(slices.Clone(c.Lessons), func(l *Lesson) bool {
			return l.language == language || !l.bilingual()
		})
		if len(changed) == 0 {
			continue
		}
		again, err := c.In(language)
		if again == nil {
			problems.addf(Position{File: c.Dir}, "%v", err)
			continue
		}
		problems = append(problems, again.problems.onlyIn(language, c.problems)...)
		for _, l := range changed {
			if other, err := again.Lesson(l.ID); err == nil {
				other.Exercises = nil // they have both languages already
				others[l.ID] = other
			}
		}
	}
	return others, problems
}

// onlyIn returns the problems that are not known from the other language, marked with this one.
func (ps Problems) onlyIn(language Language, known Problems) (marked Problems) {
	for _, p := range ps {
		if !slices.Contains(known, p) {
			marked.addf(p.Position, "in %s: %s", language.Name(), p.Text)
		}
	}
	return marked
}

type checker struct {
	ctx        context.Context
	run        Runner
	search     Verifier
	inspectors []Inspector
	results    sync.Map // from Scenario.Key to a function that returns its trace
}

// once is a [Runner] that makes each distinct run once.
func (c *checker) once(ctx context.Context, s Scenario) (*tracer.Trace, error) {
	result, _ := c.results.LoadOrStore(s.Key(), sync.OnceValues(func() (*tracer.Trace, error) { return c.run(ctx, s) }))
	return result.(func() (*tracer.Trace, error))()
}

// trace returns a scenario's trace, or nil once it has reported why there is none.
func (c *checker) trace(s Scenario, what string, problems *Problems) *tracer.Trace {
	if s.Program.File == "" || c.ctx.Err() != nil {
		return nil // the loader has reported it, or the check was canceled
	}
	t, err := c.once(c.ctx, s)
	if errors.As(err, new(*LackError)) {
		return nil
	} else if err != nil {
		problems.addf(s.at, "%s does not run: %v", what, err)
		return nil
	}
	if err := t.Validate(); err != nil {
		problems.addf(s.at, "the trace of %s is invalid: %v", what, err)
	}
	return t
}

func (c *checker) lesson(l *Lesson) (problems Problems) {
	for _, s := range l.Scenarios {
		c.checkScenario(l, s, &problems, func(t *tracer.Trace) { checkClaims(s.expect, t, &problems) })
	}
	for _, b := range l.Beats {
		c.checkScenario(l, b.Scenario, &problems, func(t *tracer.Trace) {
			b.check(t, &problems)
			b.checkEngine(t, &problems)
		})
	}
	for _, inspect := range c.inspectors {
		problems = append(problems, inspect(c.ctx, l, c.once)...)
	}
	for _, e := range l.Exercises {
		for _, version := range e.Versions() {
			c.exercise(version, &problems)
		}
	}
	return problems
}

// checkScenario checks the claims about a scenario, and adds a likely cause to any problem.
func (c *checker) checkScenario(l *Lesson, s Scenario, problems *Problems, check func(*tracer.Trace)) {
	t := c.trace(s, s.Name, problems)
	if t == nil {
		return
	}
	before := len(*problems)
	if check(t); len(*problems) > before && t.Summary.Cause != "" {
		problems.addf(s.at, "note that %s ends as %s: %s", s.Name, t.Summary.Outcome, t.Summary.Cause)
	}
	continues := func(b Beat) bool { return len(b.Scenario.Actions) > len(s.Actions) && b.Scenario.Continues(s) }
	if slices.ContainsFunc(l.Beats, continues) {
		return // that beat may still reach an action's step
	}
	for _, e := range t.All() {
		if e.Kind == tracer.Warning && e.Code == tracer.CodeUnreached {
			problems.addf(s.at, "%s", e.Text)
		}
	}
}

func (b Beat) check(t *tracer.Trace, problems *Problems) {
	if _, found := b.Event(t); !found {
		problems.addf(b.where.at, "%q matches no event of %s", b.where.value, b.Scenario.Name)
	}
	checkClaims(b.expect, t, problems)
	b.Prose.check(t, problems)
	b.Notes.check(t, problems)
	if b.Reveal != nil {
		b.Reveal.check(t, problems)
	}
}

func checkClaims(claims []claim, t *tracer.Trace, problems *Problems) {
	for _, c := range claims {
		if holds, saw := c.test(t); !holds {
			problems.addf(c.at, "expected %s, but %s", c.value, saw)
		}
	}
}

// verdict judges an answer in full. If it can't, it reports why and returns the zero Verdict.
func (c *checker) verdict(e *Exercise, answer Program, what string, problems *Problems) Verdict {
	if c.trace(e.Scenario(answer), what, problems) == nil {
		return Verdict{}
	}
	v, err := e.Try(c.ctx, answer, c.once)
	if err == nil {
		v, err = e.Probe(c.ctx, v, answer, c.once, c.search)
	}
	if err != nil {
		problems.addf(e.Position(), "%s cannot be judged: %v", what, err)
	}
	return v
}

func (c *checker) exercise(e *Exercise, problems *Problems) {
	at, which := e.Position(), "the"
	if e.Twin != nil {
		which += " " + e.Language().Name()
	}
	starter := c.verdict(e, e.Starter, which+" starter", problems)
	if starter.Passes() {
		problems.addf(at, "%s starter passes, so there is nothing to do", which)
	}
	for _, wrong := range e.Wrong {
		if c.verdict(e, wrong, wrong.InCourse, problems).Passes() {
			problems.addf(at, "the wrong answer %s passes", wrong.InCourse)
		}
	}
	solution := c.verdict(e, e.Solution, which+" solution", problems)
	for _, failure := range solution.Failures {
		problems.addf(at, "%s solution fails: %s", which, strings.TrimSpace(solution.Case+" "+failure))
	}
	if solution.Trace == nil || solution.Case != "" {
		return
	}
	for _, later := range e.cases {
		if variant, fits := later.swapped(e.Solution); fits && len(later.swaps) > 0 { // a variant that doesn't build would be skipped silently
			c.trace(e.scenario(later, variant), which+" solution, with this case's swaps,", problems)
		}
	}
	if starter.Trace != nil && !starter.Begun && e.passesByPrinting(starter.Trace, solution.Trace) {
		problems.addf(at, "printing what %s solution prints would pass: expect something that the run does, such as a saved value", which)
	}
}

// passesByPrinting tries two cheats: the starter with the solution's output,
// and a program that does nothing but print it.
func (e *Exercise) passesByPrinting(starter, solution *tracer.Trace) bool {
	var withOutput, onlyOutput tracer.Trace
	withOutput.Summary.Outcome, onlyOutput.Summary.Outcome = starter.Summary.Outcome, tracer.Completed
	onlyOutput.Append(tracer.Event{Kind: tracer.Enter})
	for _, event := range starter.All() {
		if event.Kind != tracer.Print {
			withOutput.Append(event)
		}
	}
	for _, event := range solution.All() {
		if event.Kind == tracer.Print {
			withOutput.Append(event)
			onlyOutput.Append(event)
		}
	}
	return len(e.first.judge(&withOutput)) == 0 || len(e.first.judge(&onlyOutput)) == 0
}
