package lessons

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"reentry/lessons/internal/query"
	"reentry/tracer"
)

// A Beat is one idea, shown beside the event that it is about. A prediction is two beats in a row: one
// with Ask, and one with Reveal.
type Beat struct {
	ID       string // unique in the lesson, and unchanged when prose is edited or other beats are added
	Was      []FormerBeat
	Title    string // may be empty
	Labels   []string
	Position Position // of its block

	// Scenario is the run that the beat describes. Its actions are the scenario's own, followed by the Do of
	// each of its beats up to and including this one.
	Scenario Scenario
	Do       []Action // what this beat adds

	Panes []string // at least one, the most important first
	Line  int      // where the code pane opens; 0 to follow the event
	Prose Prose
	Notes Prose // for the speaker

	Ask    *Prediction // Prose is its question
	Reveal *Prediction // Prose explains its answer, and Scenario marks it

	where  entry        // its "at"
	event  query.Events // what where says
	engine entry        // text of the line at which the engine pane opens
	expect []claim
}

// A FormerBeat is a beat from an earlier version of the course that another beat has replaced.
type FormerBeat struct{ Lesson, ID string }

// Is reports whether b is the beat that was stored with that ID, or has taken its place.
func (b Beat) Is(id string) bool {
	return b.ID == id || slices.ContainsFunc(b.Was, func(former FormerBeat) bool { return former.ID == id })
}

// A beat's ID names its scenario, and so its lesson.
var beatIDPattern = regexp.MustCompile(`^(?:beat|predict|reveal) ([^/ ]+)\S* .+ #\d+$`)

func (l *loader) formerBeats(es entries) (was []FormerBeat) {
	for _, e := range es.all("was") {
		if match := beatIDPattern.FindStringSubmatch(e.value); match != nil {
			was = append(was, FormerBeat{match[1], e.value})
		} else {
			l.problems.addf(e.at, `was takes the ID that the beat had, such as "beat order/js first parked #1"`)
		}
	}
	return was
}

// Event returns the index of the event that the beat is about, in a trace of its Scenario.
func (b Beat) Event(t *tracer.Trace) (int, bool) { return b.event.Find(t) }

// Holds reports whether t has the beat's event and meets its expectations.
func (b Beat) Holds(t *tracer.Trace) bool {
	var problems Problems
	b.check(t, &problems)
	return len(problems) == 0
}

// A claim is a condition, with the line that states it.
type claim struct {
	test query.Condition
	entry
}

func (l *loader) claims(entries []entry) (claims []claim) {
	for _, e := range entries {
		if c, ok := l.claim(e); ok {
			claims = append(claims, c)
		}
	}
	return claims
}

func (l *loader) claim(e entry) (claim, bool) {
	test, err := query.ParseCondition(e.value)
	return claim{test, e}, !l.failed(e.at, err)
}

// A script is what each beat inherits from those before it.
type script struct {
	previous Beat
	done     map[string][]Action // by scenario, what the beats so far have added

	// A beat's ID is the same in both languages, so it comes from where the beat is in the base language.
	base      Language
	basePlace place
	ids       map[string]int
}

// A place is a beat's scenario and its "at".
type place struct{ scenario, at string }

// next returns the place of the beat with these entries, which follows a beat at p.
func (p place) next(lesson *Lesson, es entries) place {
	next := place{p.scenario, es.optional("at").value}
	if name := strings.ToLower(es.optional("scenario").value); name != "" {
		if next.scenario = runName(lesson.ID, name); slices.ContainsFunc(lesson.Scenarios, func(s Scenario) bool { return s.Name == name }) {
			next.scenario = name
		}
	}
	switch {
	case next.at != "":
	case len(es.all("do")) > 0 || es.block.kind == "reveal":
		next.at = "end"
	case next.scenario == p.scenario && p.at != "":
		next.at = p.at
	default:
		next.at = "start"
	}
	return next
}

var beatKeys = append(withPrefixes("title", "scenario", "do", "at", "panes", "code", "engine", "expect"), "label", "was")

func (l *loader) addBeats(lesson *Lesson, dir string, blocks []block, base Language) {
	s := script{
		previous: Beat{Scenario: lesson.Scenarios[0], Panes: []string{"code", "runs"}},
		done:     map[string][]Action{}, ids: map[string]int{}, base: base, basePlace: place{scenario: lesson.ID},
	}
	for _, b := range blocks {
		switch b.kind {
		case "beat", "predict", "reveal":
			s.previous = l.beat(lesson, dir, b, &s)
			lesson.Beats = append(lesson.Beats, s.previous)
		case "notes":
			l.noProse(b)
			if last := len(lesson.Beats) - 1; last < 0 || lesson.Beats[last].Notes.source != "" {
				l.problems.addf(b.at, "a notes block follows a beat, and a beat has one")
			} else {
				lesson.Beats[last].Notes = l.prose(b.body)
			}
		}
	}
	l.pairPredictions(lesson)
}

func (l *loader) beat(lesson *Lesson, dir string, b block, s *script) Beat {
	keys := slices.Clip(beatKeys)
	if b.kind == "predict" {
		keys = append(keys, "id")
	}
	written := l.entries(b, keys...)
	es := written.in(l.language)
	beat := Beat{
		Title: es.optional("title").value, Scenario: s.previous.Scenario, Do: l.actions(es, dir),
		Panes: l.panes(es), Prose: l.prose(b.prose), expect: l.claims(es.all("expect")), Was: l.formerBeats(es),
		where: es.optional("at"), engine: es.optional("engine"), Position: b.at,
	}
	if beat.Prose.source == "" {
		l.problems.addf(b.at, "this %s block has no text after it", b.kind)
	}
	if len(beat.Panes) == 0 {
		beat.Panes = s.previous.Panes
	}
	beat.Labels = each(es.names("label"), l.name)
	if named := l.scenarioNamed(lesson, es.optional("scenario")); named != nil {
		beat.Scenario = *named
		beat.Scenario.Actions = slices.Concat(named.Actions, s.done[named.Name])
	}
	s.done[beat.Scenario.Name] = append(s.done[beat.Scenario.Name], beat.Do...)
	beat.Scenario.Actions = slices.Concat(beat.Scenario.Actions, beat.Do)
	if len(beat.Do) > 0 {
		beat.Scenario.at = es.all("do")[0].at
	}
	beat.where.value = place{s.previous.Scenario.Name, s.previous.where.value}.next(lesson, es).at
	if event, err := query.ParseEvents(beat.where.value); !l.failed(beat.where.at, err) {
		beat.event = event
	}
	beat.Line = l.codeLine(es.optional("code"), beat.Scenario.Newest())

	s.basePlace = s.basePlace.next(lesson, written.in(s.base))
	id := strings.Join([]string{b.kind, s.basePlace.scenario, s.basePlace.at}, " ")
	s.ids[id]++
	beat.ID = fmt.Sprintf("%s #%d", id, s.ids[id])

	switch {
	case b.kind == "predict":
		beat.Ask = l.prediction(written)
	case b.kind == "reveal" && s.previous.Ask == nil:
		l.problems.addf(b.at, "a reveal block comes straight after a predict block")
	case b.kind == "reveal":
		beat.Reveal = s.previous.Ask
	}
	return beat
}

// codeLine finds a line by its text, so that edits above it don't break a beat.
func (l *loader) codeLine(e entry, p Program) int {
	if e.value == "" || p.Source == "" {
		return 0
	}
	line := lineOf(p.Source, e.value)
	if line == 0 {
		l.problems.addf(e.at, "no line of %s has %q", p.File, e.value)
	}
	return line
}

func (l *loader) panes(es entries) (chosen []string) {
	for _, e := range es.names("panes") {
		if !slices.Contains(Panes, e.value) {
			l.failed(e.at, &UnknownError{"pane", e.value, Panes})
		} else if !slices.Contains(chosen, e.value) {
			chosen = append(chosen, e.value)
		}
	}
	return chosen
}

// An EnginePlace is where the engine pane opens. The zero one follows the event's innermost frame.
type EnginePlace struct {
	Frame tracer.Frame // the one to show, of those of the beat's event
	Line  int          // of that frame's file
}

// Engine finds the line of the engine that the beat names by its text, and the
// nearest of an event's frames that is on or below it in the same file.
func (b Beat) Engine(e tracer.Event, source func(file string) string) (place EnginePlace, found bool) {
	if b.engine.value == "" {
		return place, false
	}
	for _, f := range e.Frames() {
		line := lineOf(source(f.File), b.engine.value)
		if 0 < line && line <= f.Line && (!found || f.Line-line < place.Frame.Line-place.Line) {
			place, found = EnginePlace{f, line}, true
		}
	}
	return place, found
}

func (b Beat) checkEngine(t *tracer.Trace, problems *Problems) {
	event, happened := b.Event(t)
	if b.engine.value == "" || !happened {
		return
	}
	sources := map[string]string{}
	for _, e := range t.All() {
		if e.Kind == tracer.Source {
			sources[e.Text] = e.Value
		}
	}
	if _, found := b.Engine(t.At(event), func(file string) string { return sources[file] }); !found {
		problems.addf(b.engine.at, "no frame of this event is on or below a line of the engine that has %q", b.engine.value)
	}
}

// lineOf returns the first line of source that has text, or 0.
func lineOf(source, text string) int {
	before, _, found := strings.Cut(source, text)
	if !found {
		return 0
	}
	return strings.Count(before, "\n") + 1
}
