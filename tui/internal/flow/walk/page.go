package walk

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"reentry/lessons"
	"reentry/lessons/progress"
	"reentry/sim/lab"
	"reentry/tracer"
	"reentry/tui/internal/view/markdown"
	"reentry/tui/internal/view/pane"
	"reentry/tui/internal/view/theme"
	"reentry/tui/internal/view/timeline"
)

// A Fit says whether a beat's text is true of the run shown.
type Fit uint8

// Only a text that Fits may be shown as true.
const (
	Fits    Fit = iota
	Other       // it describes another run, but its event and claims hold in this one too
	Differs     // the run contradicts it
	Live        // the learner has acted on the run
	Lacks       // the run needs something that is not installed
)

// A Page is everything needed to show a beat.
type Page struct {
	Title string // plain text; may be empty

	// Prose and Notes are Markdown. Their figures come from the run that they
	// were written about, and are ellipses until that is recorded.
	Prose, Notes string
	publicProse  *string // nil if Prose is not from a lesson
	Fit          Fit
	Caveat       string // plain text that says why the text may not be true
	Changed      bool   // the learner has chosen another run than the beat's own
	Switched     bool   // the run has lines where the beat's own has none, or the reverse

	Scenario lessons.Scenario
	Timeline *timeline.Timeline // nil until it is recorded, or if it Lacks or has an Err
	Err      error
	Event    int // the event to show; -1 without a trace
	Panes    []pane.Name
	Line     int // where the code opens; 0 to follow the event
	Engine   pane.Opening

	Question *Question // nil unless the beat asks or reveals one
}

// A Question is a prediction, asked or revealed.
type Question struct {
	*lessons.Prediction
	Revealed bool
	Guess    int // or None
	Answer   int // according to the run shown; None until it is revealed and recorded
}

// Page returns the current beat, using the runs recorded so far.
func (w *Walk) Page() Page {
	beat, scenario := w.Beat(), w.Scenario()
	shown, own := w.results[scenario.Key()], w.results[beat.Scenario.Key()]
	p := Page{
		Title: beat.Title, Prose: beat.Prose.Fill(own.trace()), Notes: beat.Notes.Fill(own.trace()),
		publicProse: new(beat.Prose.Public().Fill(own.trace())),
		Scenario:    scenario, Timeline: shown.timeline, Err: shown.err, Event: -1, Panes: beat.Panes,
		Question: w.question(beat, shown.trace()), Changed: w.changed(), Switched: w.flipped,
	}
	if lack, lacks := errors.AsType[*lessons.LackError](p.Err); lacks {
		p.Fit, p.Caveat, p.Err, p.Panes, p.Line = Lacks, lack.Text, nil, []pane.Name{pane.Code}, beat.Line
		return p
	}
	holds := true
	if t := shown.trace(); t != nil {
		event, found := beat.Event(t)
		if !found || w.live != nil {
			event = t.Len() - 1
		}
		p.Event, holds = event, beat.Holds(t)
	}
	if w.onlySwitched() { // the text still fits if this run agrees with it and gives the same answer
		agrees := beat.Reveal == nil || shown.trace() == nil || p.Question.Answer == w.question(beat, own.trace()).Answer
		if holds = holds && agrees || beat.Ask != nil; holds && shown.trace() != nil && beat.Ask == nil {
			p.Prose, p.publicProse = beat.Prose.Fill(shown.trace()), new(beat.Prose.Public().Fill(shown.trace()))
		}
	}
	if p.Fit, p.Caveat = w.fit(holds); p.Fit == Fits {
		p.Line = beat.Line
	}
	if p.Fit == Fits && p.Timeline != nil {
		at := p.Timeline.At(p.Event)
		place, _ := beat.Engine(at.Event, p.Timeline.EngineSource)
		p.Engine = pane.Opening{Out: max(slices.Index(at.EngineFrames(), place.Frame), 0), Line: place.Line}
	}
	return p
}

// WhyNotRun says why the page's run could not be made, or is empty.
func (p Page) WhyNotRun() string {
	switch {
	case p.Fit == Lacks:
		return p.Caveat
	case p.Err != nil:
		return "This could not be run: " + p.Err.Error()
	}
	return ""
}

// Unrun returns a timeline with the source alone, to show in place of a run.
func Unrun(s lessons.Scenario) *timeline.Timeline {
	return timeline.New(&tracer.Trace{Header: tracer.Header{
		Language: lab.Language(s.Program.File), Runtime: s.Runtime, File: s.Program.File, Source: s.Program.Source,
	}})
}

func (w *Walk) fit(holds bool) (Fit, string) {
	switch {
	case w.live != nil:
		return Live, ""
	case holds && (!w.changed() || w.onlySwitched()):
		return Fits, ""
	case w.onlySwitched() && w.Scenario().Lines:
		return Differs, "This text is not true of the run with lines, because watching variables keeps them alive."
	case w.onlySwitched():
		return Differs, "This text describes the run with lines, and this run has none."
	case !w.changed():
		return Differs, "This run did not go as the text says. Trust the run."
	}
	_, own := Interrupts(w.Beat().Scenario)
	if holds {
		return Other, fmt.Sprintf("This text is about the run under %s, and may not be true under %s.", own, w.interrupt)
	}
	return Differs, fmt.Sprintf("What this beat describes under %s does not happen under %s.", own, w.interrupt)
}

func (w *Walk) question(beat lessons.Beat, t *tracer.Trace) *Question {
	q := &Question{Prediction: cmp.Or(beat.Ask, beat.Reveal), Revealed: beat.Ask == nil, Guess: None, Answer: None}
	if q.Prediction == nil {
		return nil
	}
	if option, made := w.guesses[q.ID]; made && option < len(q.Options) {
		q.Guess = option
	}
	if q.Revealed && t != nil {
		if answer, ok := q.Prediction.Answer(t); ok {
			q.Answer = answer
		}
	}
	return q
}

// Asking reports whether the page asks a question that the learner can answer.
func (p Page) Asking() bool { return p.Question != nil && !p.Question.Revealed && p.Fit == Fits }

// Score returns how many guesses were right, and how many a recorded run has answered.
func (w *Walk) Score() (right, marked int) {
	for i, beat := range w.lesson.Beats {
		if q := w.question(beat, w.TraceOf(i)); q != nil && q.Guess != None && q.Answer != None {
			if marked++; q.Guess == q.Answer {
				right++
			}
		}
	}
	return right, marked
}

// A Visit is what a lesson hands to the playground.
type Visit struct {
	Scenario   lessons.Scenario
	Suggestion string // what the lesson says to try, in Markdown; may be empty
	Early      bool   // hide what a garbage collection finds, because it would spoil a later lesson
}

// Visit returns what the playground needs to open this beat's code.
func (w *Walk) Visit(course *lessons.Course, p *progress.Store) Visit {
	_, suggestion := lessons.CutSuggestion(w.Page().Prose)
	return Visit{Scenario: w.Scenario(), Suggestion: suggestion, Early: Early(course, w.lesson, p)}
}

// Early reports whether a lesson comes before the first lesson about garbage
// collection, and the learner has not finished that one.
func Early(course *lessons.Course, l *lessons.Lesson, p *progress.Store) bool {
	first := slices.IndexFunc(course.Lessons, func(l *lessons.Lesson) bool {
		return slices.ContainsFunc(l.Beats, func(b lessons.Beat) bool {
			return slices.Contains(b.Panes, pane.Promises) || slices.Contains(b.Panes, pane.Holders)
		})
	})
	own := slices.IndexFunc(course.Lessons, func(other *lessons.Lesson) bool { return other.ID == l.ID })
	return own < first && p.Seen(course.Lessons[first]) < len(course.Lessons[first].Beats)
}

// Start returns the beat where the learner left a lesson, or the first if they finished it.
func Start(p *progress.Store, lesson *lessons.Lesson) int {
	if place := p.Place(lesson); place < len(lesson.Beats)-1 || p.Seen(lesson) < len(lesson.Beats) {
		return place
	}
	return 0
}

// LanguageQuestion is the one question of the first launch.
const LanguageQuestion = "Which language do you want to read the code in?"

// CoreEnding returns what to tell a learner at the end of the core path, or "" after any other lesson.
func CoreEnding(course *lessons.Course, l *lessons.Lesson, p *progress.Store) string {
	switch {
	case !course.EndsCore(l):
		return ""
	case slices.ContainsFunc(course.Lessons, func(l *lessons.Lesson) bool { return l.Core && p.Seen(l) < len(l.Beats) }):
		return "This is the end of the core path"
	}
	return "You have finished the core path"
}

// A Narration is the text of a page, in the order in which it is read. The terminal,
// plain mode and the exports only format it. Any field may be empty.
type Narration struct {
	Title   string // plain text, like Failure, Caveat, Actions and Outcome
	Failure string // why the run failed to start
	Caveat  string // why the prose may not be true of the run
	Verdict []VerdictLine
	Prose   string // Markdown
	Quoted  bool   // the prose must not look like a description of this run
	Actions []string
	Outcome string   // how the run ended, when that replaces the prose
	Options []string // Markdown; those of an open question
}

// A VerdictLine shows the guess or the answer of a revealed question.
type VerdictLine struct {
	Role       theme.Role
	Sign, Lead string
	Option     string // Markdown
}

// Narration returns the page's text.
func (p Page) Narration() Narration {
	n := Narration{Title: p.heading(), Caveat: p.Caveat, Verdict: p.verdict()}
	if p.Err != nil {
		n.Failure = p.WhyNotRun()
	}
	if p.Fit == Live {
		n.Actions = ActionTexts(p.Scenario)
	}
	if replaced := p.Fit == Live || p.Fit == Differs && p.Changed; !replaced {
		n.Prose, n.Quoted = p.Prose, p.Fit != Fits
	} else if p.Timeline != nil {
		n.Outcome = p.Timeline.Outcome()
	}
	if p.Asking() {
		for _, option := range p.Question.Options {
			n.Options = append(n.Options, option.Text)
		}
	}
	return n
}

// PublicNarration is [Page.Narration] for readers on other machines. It leaves out
// the terminal's keys, and errors and installation advice, which may name the author's own files.
func (p Page) PublicNarration() Narration {
	if p.publicProse != nil {
		p.Prose = *p.publicProse
	}
	n := p.Narration()
	if p.Err != nil {
		n.Failure = "This could not be run."
	}
	if p.Fit == Lacks {
		n.Caveat = "This needs Node or a package, which was not installed. Here is the code, without its run."
	}
	return n
}

func (p Page) heading() string {
	switch {
	case p.Fit == Live:
		return "Your run"
	case p.Fit == Lacks:
		return "Not run"
	case p.Fit != Fits:
		return "Another run"
	case p.Title != "" || p.Question == nil:
		return p.Title
	case p.Asking():
		return "Predict"
	}
	return "The answer"
}

// verdict calls a guess right or wrong only if the lesson's own run gave the answer.
func (p Page) verdict() []VerdictLine {
	q := p.Question
	if q == nil || !q.Revealed || p.Fit == Live || p.Fit == Lacks {
		return nil
	}
	line := func(role theme.Role, sign, lead string, option int) []VerdictLine {
		return []VerdictLine{{role, sign, lead, q.Options[option].Text}}
	}
	switch {
	case q.Guess != None && p.Timeline == nil:
		return line(theme.Dim, "…", "You predicted:", q.Guess)
	case q.Answer == None:
		return nil
	case q.Guess == None || p.Fit != Fits:
		return line(theme.Accent, "→", "The run says:", q.Answer)
	case q.Guess == q.Answer:
		return line(theme.Good, "✓", "You were right:", q.Answer)
	}
	return append(line(theme.Bad, "✗", "You predicted:", q.Guess), line(theme.Good, "→", "The run says:", q.Answer)...)
}

// ActionTexts returns a scenario's actions as they were written.
func ActionTexts(s lessons.Scenario) (texts []string) {
	for _, action := range s.Actions {
		texts = append(texts, action.Text)
	}
	return texts
}

// Board returns the layout that all of a lesson's beats share.
func Board(lesson *lessons.Lesson) *pane.Board {
	var panes [][]pane.Name
	for _, beat := range lesson.Beats {
		panes = append(panes, beat.Panes)
	}
	return pane.NewBoard(panes, func(width int) (most int) {
		for _, beat := range lesson.Beats {
			most = max(most, textHeight(beat, width))
		}
		return most
	})
}

// textHeight returns the lines of a beat's prose, with its options or its verdict.
func textHeight(beat lessons.Beat, width int) int {
	const optionMark, verdictLines = 4, 2
	lines := len(markdown.Render(theme.Dark, beat.Prose.Fill(nil), width))
	if beat.Reveal != nil {
		return lines + verdictLines
	}
	if beat.Ask != nil {
		for _, option := range beat.Ask.Options {
			lines += len(markdown.Render(theme.Dark, option.Text, max(width-optionMark, 1)))
		}
	}
	return lines
}
