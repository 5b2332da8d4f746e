package walk

import (
	"reentry/lessons"
	"reentry/tui/internal/view/markdown"
	"reentry/tui/internal/view/pane"
	"reentry/tui/internal/view/theme"
)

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
