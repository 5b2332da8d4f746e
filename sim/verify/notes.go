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
			s.advise("A comment accepts %s on line %s: %q.", code, f.place(), shorten(reason))
		}
	}
	return slices.DeleteFunc(found, func(f Finding) bool { return s.coverage.accepts(f) })
}

// accepts reports whether a finding has the cause of an accepted one, or follows from it.
func (c *Coverage) accepts(f Finding) bool {
	return len(c.accepted) > 0 && len(oneForEachCause(append(slices.Clone(c.accepted), f))) <= len(oneForEachCause(slices.Clone(c.accepted)))
}

// advise adds a note. During a wave, the caller must hold mu.
func (s *search) advise(format string, args ...any) { s.notes[fmt.Sprintf(format, args...)] = nil }

// list is [search.advise] for a note that lists its items.
func (s *search) list(template, item string) {
	if !slices.Contains(s.notes[template], item) && len(s.notes[template]) <= maxListed {
		s.notes[template] = append(s.notes[template], item)
	}
}

const (
	maxListed  = 8
	mockedNote = "Mocks answered these calls: %s."
	lossyNote  = "JSON changes the results of some steps, though nothing was seen to depend on that (%s)."
)

var blockedNotes = map[tracer.State]string{
	tracer.StateConnection: "Blocked these connections: %s. Give their steps results with --result STEP=JSON, or use --allow-local or --allow-network.",
	tracer.StateProgram:    "Blocked these programs from starting: %s. Give their steps results with --result STEP=JSON, or use --allow-local.",
	tracer.StateWrite:      "Blocked changes to these files, and made them in a scratch folder instead: %s.",
}

// finalNotes returns the notes of a search that has ended.
func (s *search) finalNotes(found []Finding) (notes []string) {
	for event := range s.Events {
		if !s.awaited[event] {
			s.advise("Nothing waited for the event %q.", event)
		}
	}
	if s.coverage.usedMocks {
		delete(s.notes, mockedNote)
		s.advise("Mock values stood in for the outside world. --save-mocks FILE shows them.")
	}
	for note, items := range s.notes {
		if slices.Sort(items); len(items) > maxListed {
			items[maxListed] = "and more"
		}
		if items == nil {
			notes = append(notes, note)
		} else if note != lossyNote || !slices.ContainsFunc(found, func(f Finding) bool { return f.Code == tracer.CodeLossyResult }) {
			notes = append(notes, fmt.Sprintf(note, strings.Join(items, ", ")))
		}
	}
	slices.Sort(notes)
	return notes
}

// noteAdvice notes what the outside world did for an execution, and what is risky in it, though it may well be intended.
func (s *search) noteAdvice(x *execution) {
	for _, same := range x.repeats() {
		// Any call is repeated by a kill inside its step, and nothing can prevent that.
		if first := same[0]; first.Code == tracer.CodeModel && (first.Step == "" || !x.killed) {
			s.list("A replay or a retry calls a model again, at extra cost (%s). Give each such call a step of its own.", "line "+lineOf(first.Event).String())
		}
	}
	sent := "The event %q was sent with the value true. Use --send to give it another value."
	if x.isInngest {
		sent = "The event %q was sent with the trigger's data. Use --send to give it other data."
	}
	var wait tracer.Event
	asker, begun := "", map[sim.Key]bool{} // the last step that called another service before the wait
	for _, e := range x.trace.All() {
		if e.Kind == tracer.Wait && e.State == tracer.StateEvent && s.Events[e.Awaited()] == nil && len(s.notes) < 50 { // each name may be new
			s.advise(sent, e.Awaited())
		}
		switch {
		case e.Kind == tracer.Request:
			s.list(mockedNote, e.Text)
		case e.Kind == tracer.Blocked:
			s.list(blockedNotes[e.State], e.Text)
		case x.schedule.fault != "": // the rest is about a run with no fault
		case e.Code == tracer.CodeCancelsAll:
			s.advise("%s", e.Text)
		case e.Kind == tracer.Effect && e.Code == "" && !databaseCall.MatchString(e.Text), e.Kind == tracer.Note && e.Code == tracer.CodeSent:
			if asker = e.Step; wait.Kind != "" {
				asker = ""
			}
		case e.Kind == tracer.Wait && e.State == tracer.StateEvent && !begun[keyOf(e)]:
			wait, begun[keyOf(e)] = e, true
		case e.Kind == tracer.Woke && wait.Kind != "":
			if asker != "" && x.isInngest && wait.Repeat == 0 {
				s.advise("If step %q causes the event %q, a quick reply would be missed, because the wait on line %s begins only afterward. "+
					"Put the wait and that step in one Promise.all.", shorten(asker), shorten(wait.Awaited()), lineOf(wait))
			}
			wait, asker = tracer.Event{}, ""
		}
	}
}
