package lessons

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"strings"
	"sync"

	"reentry/tracer"
)

// A Runner runs a scenario for real. [Check] calls it from several goroutines.
type Runner func(context.Context, Scenario) (*tracer.Trace, error)

// Check runs every scenario and exercise of a course, each distinct one once.
// It returns [Problems] if the course says anything that the runs do not bear
// out, or the context's error. It passes over a run that gives a [*LackError].
func Check(ctx context.Context, course *Course, run Runner, search Verifier) error {
	const mostAtOnce = 4
	c := &checker{ctx: ctx, run: run, search: search, results: map[string]func() (*tracer.Trace, error){}}
	var (
		wg    sync.WaitGroup
		slots = make(chan struct{}, min(mostAtOnce, runtime.GOMAXPROCS(0)))
		found = make([]Problems, len(course.Lessons))
	)
	for i, lesson := range course.Lessons {
		slots <- struct{}{}
		wg.Go(func() {
			defer func() { <-slots }()
			c.lesson(lesson, &found[i])
		})
	}
	wg.Wait()
	if err := ctx.Err(); err != nil {
		return err
	}
	var all Problems
	for _, at := range course.unlisted {
		all.addf(at, "no part lists this lesson: add it to one, or begin its folder's name with _")
	}
	for _, problems := range found {
		all = append(all, problems...)
	}
	return all.err()
}

type checker struct {
	ctx    context.Context
	run    Runner
	search Verifier

	mu      sync.Mutex
	results map[string]func() (*tracer.Trace, error) // by Scenario.Key
}

// once is a [Runner] that makes each distinct run once.
func (c *checker) once(ctx context.Context, s Scenario) (*tracer.Trace, error) {
	key := s.Key()
	c.mu.Lock()
	if c.results[key] == nil {
		c.results[key] = sync.OnceValues(func() (*tracer.Trace, error) { return c.run(ctx, s) })
	}
	result := c.results[key]
	c.mu.Unlock()
	return result()
}

// trace returns a scenario's trace, or nil once it has reported why there is none.
func (c *checker) trace(s Scenario, what string, problems *Problems) *tracer.Trace {
	if s.Program.Source == "" && s.Program.Path == "" || c.ctx.Err() != nil {
		return nil // the loader has reported it, or nobody is listening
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

func (c *checker) lesson(l *Lesson, problems *Problems) {
	for _, s := range l.Scenarios {
		c.bearOut(l, s, problems, func(t *tracer.Trace) { checkClaims(s.expect, t, problems) })
	}
	for _, b := range l.Beats {
		c.bearOut(l, b.Scenario, problems, func(t *tracer.Trace) {
			b.check(t, problems)
			b.checkEngine(t, problems)
		})
	}
	for _, e := range l.Exercises {
		for _, version := range e.Versions() {
			c.exercise(version, problems)
		}
	}
}

// bearOut checks what is said of a scenario, and adds what may lie behind a problem.
func (c *checker) bearOut(l *Lesson, s Scenario, problems *Problems, check func(*tracer.Trace)) {
	t := c.trace(s, s.Name, problems)
	if t == nil {
		return
	}
	before := len(*problems)
	if check(t); len(*problems) > before && t.Summary.Cause != "" {
		problems.addf(s.at, "note that %s ends as %s: %s", s.Name, t.Summary.Outcome, t.Summary.Cause)
	}
	goesOn := func(b Beat) bool { return len(b.Scenario.Actions) > len(s.Actions) && b.Scenario.Continues(s) }
	if slices.ContainsFunc(l.Beats, goesOn) {
		return // an action's step may come up in that beat
	}
	for _, e := range t.All() {
		if e.Kind == tracer.Warning && e.Code == tracer.CodeUnreached {
			problems.addf(s.at, "%s", e.Text)
		}
	}
}

func (b Beat) check(t *tracer.Trace, problems *Problems) {
	if _, found := b.Event(t); !found {
		problems.addf(b.event.at, "%q matches no event of %s", b.event.value, b.Scenario.Name)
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

// verdict judges an answer in full. It is the zero one once it has reported why there is none.
func (c *checker) verdict(e *Exercise, answer Program, what string, problems *Problems) Verdict {
	if c.trace(e.Scenario(answer), what, problems) == nil {
		return Verdict{}
	}
	v, err := e.Try(c.ctx, answer, c.once)
	if err == nil {
		v, err = e.Probe(c.ctx, v, answer, c.once, c.search)
	}
	if err != nil {
		problems.addf(e.first.setting.at, "%s cannot be judged: %v", what, err)
	}
	return v
}

func (c *checker) exercise(e *Exercise, problems *Problems) {
	at, which := e.first.setting.at, "the"
	if e.Twin != nil {
		which += " " + e.Language().Name()
	}
	starter := c.verdict(e, e.Starter, which+" starter", problems)
	if starter.Passes() {
		problems.addf(at, "%s starter passes, so there is nothing to do", which)
	}
	for _, wrong := range e.Wrong {
		if c.verdict(e, wrong, wrong.Path, problems).Passes() {
			problems.addf(at, "the wrong answer %s passes", wrong.Path)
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
		if variant, fits := later.swapped(e.Solution); fits && len(later.swaps) > 0 { // one that does not build would be passed over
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
	var dressed, hollow tracer.Trace
	dressed.Summary.Outcome, hollow.Summary.Outcome = starter.Summary.Outcome, tracer.Completed
	hollow.Append(tracer.Event{Kind: tracer.Enter})
	for _, event := range starter.All() {
		if event.Kind != tracer.Print {
			dressed.Append(event)
		}
	}
	for _, event := range solution.All() {
		if event.Kind == tracer.Print {
			dressed.Append(event)
			hollow.Append(event)
		}
	}
	return len(e.first.judge(&dressed)) == 0 || len(e.first.judge(&hollow)) == 0
}
