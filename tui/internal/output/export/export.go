// Package export turns a lesson or a trace into a file to hand out. Every
// picture in one is drawn by the panes of the terminal.
package export

import (
	"context"
	"errors"
	"fmt"
	"html"
	"html/template"
	"slices"
	"strings"

	"reentry/lessons"
	"reentry/sim/lab"
	"reentry/tracer"
	"reentry/tui/internal/flow/walk"
	"reentry/tui/internal/view/markdown"
	"reentry/tui/internal/view/motion"
	"reentry/tui/internal/view/pane"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/timeline"
)

// A Format is a kind of file.
type Format struct {
	Name      string
	Extension string
	Render    func(*Material) ([]byte, error)
	Compares  bool // it shows the runs that [Maker.Others] adds
}

// Formats lists them all.
var Formats = []Format{
	{"html", ".html", page, true},
	{"cast", ".cast", cast, false},
	{"md", ".md", handout, false},
	{"perfetto", ".json", perfetto, false},
}

// Material is what is exported: the beats of a lesson or a talk, or a trace as a single beat.
type Material struct {
	title, summary string // safe
	beats          []beat

	course    *lessons.Course // nil for a trace
	place     string          // the key under which a browser stores the reader's progress
	exercises []*lessons.Exercise
}

func (m *Material) isLesson() bool { return m.course != nil }

type beat struct {
	*recording
	event int
	found bool      // the run has the event that the beat is about
	opens pane.View // where the code and the engine open at that event
	panes []pane.Name
	board *pane.Board // its lesson's layout; nil for a trace

	title   string // safe
	prose   string // Markdown, with the options of a prediction
	chapter string // safe: in a talk, the title of the lesson that begins here

	ids        []string // its own, and then those of the beats that it replaced
	question   *walk.Question
	narrations []string // HTML: with no guess, and then with each option guessed. A twin has none
	label      string   // the interrupt, or a twin's language
	others     []beat
}

func (b beat) asks() bool { return b.question != nil && !b.question.Revealed }

func (b beat) view(event int) pane.View {
	if event != b.event {
		return pane.View{}
	}
	return b.opens
}

// A recording is one run of a scenario, which several beats may share.
type recording struct {
	*timeline.Timeline
	name string // safe
	set  *pane.Set
}

func record(name string, t *timeline.Timeline) *recording {
	return &recording{t, text.Safe(name), pane.New(t)}
}

// OfTrace returns the material of a trace.
func OfTrace(trace *tracer.Trace) *Material {
	r := record("", timeline.New(trace))
	r.name = r.Title()
	only := beat{recording: r, event: -1, panes: slices.Concat(r.set.Defaults(), r.set.Extras())}
	return &Material{title: r.name, summary: r.Outcome(), beats: []beat{only}}
}

// stops returns the events in order, from before the first. If there are more than most, it
// returns a sample of about that size. That keeps both ends, where a workflow starts
// and where it is collected, and the first warnings.
func (r *recording) stops(most int) (events []int) {
	from, to, span := -1, r.Len()-1, r.Len()
	if span < most {
		for event := from; event <= to; event++ {
			events = append(events, event)
		}
		return events
	}
	for i := range most / 4 {
		events = append(events, from+i, to-i/2, from+span*(2*i+1)/(most/2+1), from+span*(2*i+2)/(most/2+1))
	}
	for i, problems := 0, r.At(to).Problems(); i < min(problems.Len(), most/8); i++ {
		events = append(events, max(problems.At(i).Index, from))
	}
	slices.Sort(events)
	return slices.Compact(events)
}

// wayTo returns what plays on the way to a beat: the events since the beat
// before or, in another run, since the start.
func (m *Material) wayTo(index int) motion.Script {
	b, from := m.beats[index], -1
	if index > 0 && m.beats[index-1].recording == b.recording {
		from = m.beats[index-1].event
	}
	return motion.Between(b.Timeline, b.panes, from, b.event, motion.BeatTime)
}

// A Maker runs a course's lessons for their material.
type Maker struct {
	Course *lessons.Course
	Run    lessons.Runner
	Others bool // also run each beat under the other interrupts, and its twin
}

// Lesson returns the material of a whole lesson.
func (k Maker) Lesson(ctx context.Context, l *lessons.Lesson) (*Material, error) {
	return k.item(ctx, l.Whole())
}

// Agenda returns the beats of a talk, in its order, as one material.
func (k Maker) Agenda(ctx context.Context, a lessons.Agenda) (*Material, error) {
	k.Course = k.Course.Including(a)
	m := &Material{title: text.Safe(a.Title), course: k.Course, place: "agenda " + a.Name}
	for i, item := range a.Items {
		m.addSlides(a.SlidesBefore(i))
		part, err := k.item(ctx, item)
		if err != nil {
			return nil, err
		}
		part.beats[0].chapter = part.title
		m.beats, m.exercises = append(m.beats, part.beats...), append(m.exercises, part.exercises...)
	}
	m.addSlides(a.SlidesBefore(len(a.Items)))
	return m, nil
}

func (b beat) isSlide() bool { return len(b.panes) == 0 }

// addSlides adds text slides, each as a chapter of one beat that has no run.
func (m *Material) addSlides(slides []lessons.Slide) {
	for _, s := range slides {
		p := walk.Page{Title: s.Title, Prose: s.Text, Event: -1, Fit: walk.Fits}
		b := beatOf(p, record(s.Title, walk.Unrun(lessons.Scenario{})))
		b.board = pane.NewBoard(nil, func(int) int { return castHeight })
		b.ids, b.chapter, b.narrations = []string{"slide/" + s.Name}, b.title, []string{narration(p)}
		m.beats = append(m.beats, b)
	}
}

func (k Maker) item(ctx context.Context, item lessons.AgendaItem) (*Material, error) {
	l := item.Lesson
	m := &Material{title: text.Safe(l.Title), summary: text.Safe(l.Summary), course: k.Course, place: l.ID, exercises: l.Exercises}
	t := recorder{k, walk.New(l), walk.Board(l), map[string]*recording{}}
	for _, index := range item.Beats {
		t.walk.Go(index)
		b, fit, err := t.visit(ctx, "")
		switch {
		case err != nil || fit == walk.Lacks:
		case fit != walk.Fits:
			err = fmt.Errorf("beat %d of %s is not true of its run, and `reentry pack check` says why. %s", index+1, l.ID, b.Outcome())
		case k.Others:
			b.others, err = t.others(ctx, b)
		}
		if err != nil {
			return nil, err
		}
		m.beats = append(m.beats, b)
	}
	return m, nil
}

// A recorder walks through a lesson, and keeps each recording for later beats.
type recorder struct {
	Maker
	walk       *walk.Walk
	board      *pane.Board
	recordings map[string]*recording // by Scenario.Key
}

func (t recorder) record(ctx context.Context, s lessons.Scenario) (*timeline.Timeline, error) {
	if t.recordings[s.Key()] == nil {
		trace, err := t.Run(ctx, s)
		if err != nil {
			return nil, fmt.Errorf("running %s: %w", s.Name, err)
		}
		t.recordings[s.Key()] = record(nameOf(s), timeline.New(trace).ForLesson(t.walk.Lesson().Untaught))
	}
	return t.recordings[s.Key()].Timeline, nil
}

// visit returns the current beat under an interrupt, or under its own.
func (t recorder) visit(ctx context.Context, interrupt string) (beat, walk.Fit, error) {
	w := t.walk
	w.Interrupt(interrupt)
	p := w.Run(ctx, t.record)
	if p.Err != nil {
		return beat{}, p.Fit, p.Err
	}
	shown := t.recordings[p.Scenario.Key()]
	if p.Fit == walk.Lacks {
		shown, p.Question = record(nameOf(p.Scenario), walk.Unrun(p.Scenario)), nil
	}
	b := beatOf(p, shown)
	b.board = t.board
	_, b.found = w.Beat().Event(shown.Trace())
	b.ids, b.narrations = beatIDs(w.Lesson(), w.Index()), []string{narration(p)}
	_, b.label = walk.Interrupts(p.Scenario)
	if q := p.Question; q != nil {
		for option := range q.Options {
			w.Guess(q.Prediction, option)
			b.narrations = append(b.narrations, narration(w.Page()))
		}
		w.Guess(q.Prediction, walk.None)
	}
	return b, p.Fit, nil
}

// others returns what the terminal's lesson would switch a beat to, or compare it with.
func (t recorder) others(ctx context.Context, own beat) (others []beat, err error) {
	scenario := t.walk.Beat().Scenario
	names, _ := walk.Interrupts(scenario)
	for _, name := range names {
		if name == own.label || !own.Knows("interrupt") {
			continue
		}
		other, _, err := t.visit(ctx, name)
		if err != nil {
			return nil, fmt.Errorf("under %s: %w", name, err)
		}
		others = append(others, other)
	}
	twin, unknown := t.Course.Scenario(scenario.Twin)
	if unknown != nil {
		return others, nil
	}
	if _, err := t.record(ctx, twin); errors.As(err, new(*lessons.LackError)) {
		return others, nil
	} else if err != nil {
		return nil, err
	}
	r := t.recordings[twin.Key()]
	available := slices.Concat(r.set.Defaults(), r.set.Extras())
	panes := slices.DeleteFunc(slices.Clone(own.panes), func(name pane.Name) bool { return !slices.Contains(available, name) })
	if len(panes) == 0 {
		panes = []pane.Name{pane.Code}
	}
	other := beat{recording: r, panes: panes, label: lessons.Language(lab.Language(twin.Program.File)).Name()}
	if other.event, other.found = t.walk.Beat().Event(r.Trace()); !other.found {
		other.event = r.Len() - 1
	}
	return append(others, other), nil
}

func beatOf(p walk.Page, r *recording) beat {
	return beat{
		recording: r, event: p.Event, opens: pane.View{Line: p.Line, Engine: p.Engine}, panes: p.Panes,
		title: text.Safe(p.Title), prose: proseOf(p), question: p.Question,
	}
}

func nameOf(s lessons.Scenario) string {
	actions := walk.ActionTexts(s)
	if slices.Equal(actions, []string{"run"}) {
		return s.Name
	}
	return s.Name + ": " + strings.Join(actions, ", ")
}

// beatIDs returns what a browser may have stored for a beat: its ID, or that of a beat that it replaced.
func beatIDs(l *lessons.Lesson, index int) []string {
	ids := []string{l.ID + "/" + l.Beats[index].ID}
	for _, former := range l.Beats[index].Was {
		ids = append(ids, former.Lesson+"/"+former.ID)
	}
	return ids
}

// Beat returns a page as HTML for a phone, to go with [Style]: its text, a
// button for each option of a question, and its panes at its event.
func Beat(p walk.Page) template.HTML {
	content := `<div class="narration">` + narration(p) + "</div>"
	if p.Timeline != nil {
		content += `<div class="panes">` + beatOf(p, record("", p.Timeline)).html(p.Event, shape{rows: mostRows}) + "</div>"
	}
	return template.HTML(content)
}

// narration returns a page's text as HTML.
func narration(p walk.Page) string {
	var b strings.Builder
	element := func(format, content string) {
		if content != "" {
			fmt.Fprintf(&b, format, content)
		}
	}
	n := p.PublicNarration()
	element("<h2>%s</h2>", escaped(n.Title))
	element(`<p class="red" lang="en">✗ %s</p>`, escaped(n.Failure))
	element(`<p class="yellow" lang="en">⚠ %s</p>`, escaped(n.Caveat))
	for _, v := range n.Verdict {
		fmt.Fprintf(&b, `<p class="verdict"><b class="%s" lang="en">%s %s</b> %s</p>`, v.Role.Classes(), v.Sign, v.Lead, markdown.InlineHTML(v.Option))
	}
	if n.Quoted {
		element("<blockquote>%s</blockquote>", markdown.HTML(n.Prose))
	} else {
		b.WriteString(markdown.HTML(n.Prose))
	}
	element("<p><code>%s</code></p>", escaped(strings.Join(n.Actions, " → ")))
	element(`<p lang="en">%s</p>`, escaped(n.Outcome))
	options := ""
	for i, option := range n.Options {
		options += fmt.Sprintf(`<button type="button" class="option" data-option="%d" aria-pressed="%t"><kbd>%s</kbd> <span>%s</span></button>`,
			i, i == p.Question.Guess, lessons.Letter(i), markdown.InlineHTML(option))
	}
	element(`<div class="options">%s</div>`, options)
	return b.String()
}

// proseOf returns a page's text as Markdown, without its title.
func proseOf(p walk.Page) string {
	n := p.PublicNarration()
	prose := strings.TrimSpace(n.Prose)
	if n.Quoted {
		prose = n.Caveat + "\n\n> " + strings.ReplaceAll(prose, "\n", "\n> ")
	}
	for _, v := range slices.Backward(n.Verdict) {
		prose = fmt.Sprintf("**%s** %s\n\n%s", v.Lead, v.Option, prose)
	}
	if p.Asking() {
		prose = "**Predict.**\n\n" + prose + "\n"
	}
	for i, option := range n.Options {
		prose += fmt.Sprintf("\n- **%s.** %s", lessons.Letter(i), option)
	}
	return strings.Join(text.SafeLines(prose), "\n")
}

func escaped(s string) string { return html.EscapeString(text.Safe(s)) }
