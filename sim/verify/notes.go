package verify

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"reentry/sim"
	"reentry/tracer"
)

var (
	ignoreComment = regexp.MustCompile(`(?i)^(.*?)(?://|/\*|^\s*\*)[*\s]*reentry:ignore\s+(\w[\w-]*(?:,\s*\w+-[\w-]+)*)[\s:-]*(.*?)\s*(?:\*/|$)`)
	statementEnd  = regexp.MustCompile(`[;)]\s*$`)
)

// ignoring returns the code and the reason of the comment that accepts a finding, on its line or the one above. A comment after a
// complete statement is only about that one. A divergence has different codes in different schedules, so any of them will do.
func (x *execution) ignoring(f Finding) (code, reason string) {
	lines := x.sources[f.File]
	for line := min(f.Line, len(lines)); line >= max(f.Line-1, 1); line-- {
		match := ignoreComment.FindStringSubmatch(lines[line-1])
		if match == nil || line != f.Line && statementEnd.MatchString(match[1]) {
			continue
		}
		for _, code := range strings.Fields(strings.ToLower(strings.ReplaceAll(match[2], ",", " "))) {
			if code == string(f.Code) || f.isDivergence() && (Finding{Code: tracer.Code(code)}).isDivergence() {
				return code, match[3]
			}
		}
	}
	return "", ""
}

// unaccepted notes each finding that a comment accepts, and returns those that are other bugs.
func (s *search) unaccepted(x *execution, found []Finding) []Finding {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, f := range found {
		if code, reason := x.ignoring(f); code != "" && !s.Strict && !s.coverage.accepts(f) {
			s.coverage.accepted = append(s.coverage.accepted, f)
			s.coverage.advise("A comment accepts %s on line %s: %q.", code, Place{f.File, f.Line}, shorten(reason))
		}
	}
	return slices.DeleteFunc(found, func(f Finding) bool { return s.coverage.accepts(f) })
}

// accepts reports whether a finding has the cause of an accepted one, or follows from it.
func (c *Coverage) accepts(f Finding) bool {
	return len(c.accepted) > 0 && len(oneForEachCause(append(slices.Clone(c.accepted), f))) <= len(oneForEachCause(slices.Clone(c.accepted)))
}

func (c *Coverage) advise(format string, args ...any) {
	c.advice = addDistinct(c.advice, fmt.Sprintf(format, args...))
}

// noteHazards notes what a run with no fault shows to be risky, though it may well be intended.
func (c *Coverage) noteHazards(x *execution) {
	var wait tracer.Event
	asker, begun := "", map[sim.Key]bool{} // the last step that called another service before the wait
	for _, e := range x.trace.All() {
		switch {
		case e.Code == tracer.CodeCancelsAll:
			c.advise("%s", e.Text)
		case e.Kind == tracer.Effect && e.Code == "" && !databaseCall.MatchString(e.Text), e.Kind == tracer.Note && e.Code == tracer.CodeSent:
			if asker = e.Step; wait.Kind != "" {
				asker = ""
			}
		case e.Kind == tracer.Wait && e.State == tracer.StateEvent && !begun[keyOf(e)]:
			wait, begun[keyOf(e)] = e, true
		case e.Kind == tracer.Woke && wait.Kind != "":
			if asker != "" && x.isInngest && wait.Repeat == 0 {
				c.advise("If step %q causes the event %q, a quick reply would be missed, because the wait on line %s begins only afterward. "+
					"Put the wait and that step in one Promise.all.", shorten(asker), shorten(wait.Awaited()), lineOf(wait))
			}
			wait, asker = tracer.Event{}, ""
		}
	}
}
