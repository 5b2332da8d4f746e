package export

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"reentry/tracer"
	"reentry/tui/internal/view/pane"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
	"reentry/tui/internal/view/timeline"
)

const (
	handoutWidth = 88
	mostPassages = 300
)

// A sheet is a handout being written.
type sheet struct {
	blocks  []string
	listed  string // the source that the reader saw last
	hasRuns bool   // a Runs pane has been drawn
}

func handout(m *Material) ([]byte, error) {
	var s sheet
	s.add("# "+Literal(m.title), Literal(m.summary))
	if m.isLesson() {
		s.lesson(m)
	} else {
		s.trace(m.beats[0])
	}
	return []byte(strings.Join(s.blocks, "\n\n") + "\n"), nil
}

func (s *sheet) add(blocks ...string) {
	for _, block := range blocks {
		if block != "" {
			s.blocks = append(s.blocks, block)
		}
	}
}

func (s *sheet) lesson(m *Material) {
	level := "## "
	for _, b := range m.beats {
		if b.chapter != "" {
			s.add("## " + Literal(b.chapter))
			level = "### "
		}
		if b.title != "" && !b.isSlide() { // a text slide is its own chapter
			s.add(level + Literal(b.title))
		}
		if slices.Contains(b.panes, pane.Code) {
			s.code(b, b.event)
		}
		s.add(b.prose)
		s.pictures(b, b.panes, b.event)
	}
	if s.listed == "" {
		s.add("## The code")
		s.code(m.beats[slices.IndexFunc(m.beats, func(b beat) bool { return !b.isSlide() })], -1)
	}
	for _, b := range m.beats {
		if !s.hasRuns && b.End().Promises() > 0 {
			s.add("## The runs of " + Literal(b.name))
			s.pictures(b, []pane.Name{pane.Runs}, b.Len()-1)
		}
	}
	if m.beats[0].chapter != "" {
		s.add("## Next steps", nextSteps(m.course, m.exercises))
	}
}

func (s *sheet) trace(b beat) {
	last := b.Len() - 1
	s.add("## The code")
	s.code(b, -1)
	s.code(b, last)
	listed := map[string]bool{"": true}
	for i, e := range b.Trace().All() { // the program's other files
		if !listed[e.File] && e.Line > 0 {
			listed[e.File] = true
			s.list(b, b.At(i).Code().File, b.At(i).Code().Source)
		}
	}
	s.add("## At the end")
	s.pictures(b, slices.DeleteFunc(slices.Clone(b.panes), func(name pane.Name) bool { // nothing is running by then
		return name == pane.Vars || name == pane.Engine
	}), last)

	var passages []string
	event := 0
	for event <= last && len(passages) < mostPassages {
		line, next := b.Passage(event, last)
		if b.At(event).Event.Kind != tracer.Enter {
			line = "  " + line
		}
		passages, event = append(passages, line), next
	}
	s.add("## What happened", fenced("text", passages))
	if event <= last {
		s.add("That leaves out the last " + timeline.Plural(b.Len()-event, "event") + ".")
	}
}

// code lists the source at an event, unless it was the last to be listed.
func (s *sheet) code(b beat, event int) {
	file, source := b.At(event).Source()
	s.list(b, file, source)
}

func (s *sheet) list(b beat, file, source string) {
	if source == s.listed {
		return
	}
	s.listed = source
	language := "go"
	if b.JavaScript() {
		language = "js"
	}
	lines := text.SafeLines(strings.TrimRight(source, "\r\n"))
	for i, line := range lines { // the text refers to lines by number
		lines[i] = strings.TrimRight(fmt.Sprintf("%2d  %s", i+1, line), " ")
	}
	s.add(Literal(timeline.Excerpt(file, handoutWidth))+":", fenced(language, lines))
}

// pictures draws some panes one above another, each as tall as it wants to be. The code has a listing instead.
func (s *sheet) pictures(b beat, names []pane.Name, event int) {
	var lines []text.Line
	for _, name := range names {
		if name != pane.Code && event >= 0 {
			lines = append(lines, b.set.Draw(name, event, handoutWidth, b.set.Height(name, handoutWidth), b.view(event))...)
			s.hasRuns = s.hasRuns || name == pane.Runs
		}
	}
	if len(lines) > 0 {
		s.add(fenced("text", text.Paint(theme.Theme{}, lines)))
	}
}

var (
	backticks = regexp.MustCompile("`+")
	special   = regexp.MustCompile("[\\\\`*_\\[\\]<>#&|~$!@]|^[-+=]|\\B:\\b|://")
	listStart = regexp.MustCompile(`^(\d+)([.)])`)
)

// fenced returns a code block with a fence that nothing in it can close.
func fenced(language string, lines []string) string {
	content, fence := strings.Join(lines, "\n"), "```"
	for _, run := range backticks.FindAllString(content, -1) {
		if len(run) >= len(fence) {
			fence = run + "`"
		}
	}
	return fence + language + "\n" + content + "\n" + fence
}

// Literal escapes a line of text, so that Markdown shows it unchanged.
func Literal(line string) string {
	return listStart.ReplaceAllString(special.ReplaceAllString(strings.TrimSpace(line), `\$0`), `$1\$2`)
}
