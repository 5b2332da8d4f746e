package export

import (
	"bytes"
	"cmp"
	"embed"
	"encoding/binary"
	"fmt"
	"html"
	"html/template"
	"maps"
	"regexp"
	"slices"
	"strings"

	"reentry/assets"
	"reentry/lessons"
	"reentry/tui/internal/view/glossary"
	"reentry/tui/internal/view/markdown"
	"reentry/tui/internal/view/motion"
	"reentry/tui/internal/view/pane"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
	"reentry/tui/internal/view/timeline"
)

var webAddress = regexp.MustCompile(`^(?i:https?)://[^\s<>]+$`)

// Install returns Markdown that says how a course's audience can get the program.
func Install(c *lessons.Course) string {
	switch link := text.Safe(strings.TrimSpace(c.Link)); {
	case webAddress.MatchString(link):
		return "Get it from <" + link + ">"
	case link != "":
		return "Get it from " + Literal(link)
	}
	return "With Go 1.26, run `go install .` in the folder of its source. Or take the program from a release's archive: it needs nothing else."
}

// printedRows limits the rows of a pane in a printed beat.
const printedRows = 50

//go:embed web
var web embed.FS

// render parses the templates each time, so that the browser engine, which only draws panes, does not link them.
func render(name string, data any) ([]byte, error) {
	templates := template.Must(template.New("").Funcs(template.FuncMap{
		"safe":     text.Safe,
		"glossary": glossary.All,
		"script":   standalone,
		"markdown": func(source string) template.HTML { return template.HTML(markdown.HTML(source)) },
		"style":    func(sheet string) template.CSS { return template.CSS(Style() + source(sheet)) },
	}).ParseFS(web, "web/*.html"))
	var out bytes.Buffer
	err := templates.ExecuteTemplate(&out, name, data)
	return out.Bytes(), err
}

func source(name string) string {
	content, _ := web.ReadFile("web/" + name) // it is embedded
	return string(content)
}

var importLine = regexp.MustCompile(`(?m)^import .* from "\./(.+)";$`)

// standalone returns a script with the modules that it imports in place of the
// imports, since a page in a folder may not load one.
func standalone(name string) template.JS {
	module := func(line string) string { return source(importLine.FindStringSubmatch(line)[1]) }
	return template.JS(importLine.ReplaceAllStringFunc(source(name), module))
}

// A head is what every page begins with.
type head struct {
	Title, Lang string
	Pack        string // part of the key under which progress is stored
}

func headOf(title string, c *lessons.Course) head {
	if c == nil {
		return head{Title: title, Lang: "en"}
	}
	return head{title, cmp.Or(c.Lang, "en"), c.Pack}
}

type pageData struct {
	Head            head
	Summary, Onward string
	Place           string // empty for a trace
	Sections        []section
	Player          *player
	Links           links
}

// links lead to the rest of a site. A page on its own has none.
type links struct {
	Index, Next *link
	practice    string // Markdown
}

type link struct{ Title, Address string }

// A section is a beat on paper, or without the script.
type section struct {
	Number           int
	Chapter          string
	Asks             bool
	Narration, Panes template.HTML
}

func page(m *Material) ([]byte, error) { return linkedPage(m, links{}) }

func linkedPage(m *Material, to links) ([]byte, error) {
	data := pageData{Head: headOf(m.title, m.course), Summary: m.summary, Place: m.place, Player: newPlayer(m), Links: to}
	for i, b := range m.beats {
		narration, event, rows := "", b.Len()-1, mostRows
		if m.isLesson() {
			narration, event, rows = b.narrations[0], b.event, printedRows
		}
		panes := b.html(event, shape{true, rows})
		data.Sections = append(data.Sections, section{i + 1, b.chapter, b.asks(), template.HTML(narration), template.HTML(panes)})
	}
	if m.isLesson() {
		data.Onward = to.practice + nextSteps(m.course, m.exercises)
	}
	return render("page.html", data)
}

// nextSteps returns Markdown that says how to continue in a terminal.
func nextSteps(c *lessons.Course, exercises []*lessons.Exercise) string {
	command, advice := "reentry", "To change the code and run it, install `reentry`. "+Install(c)
	if c.Pack != "" {
		command += " --pack FOLDER"
		advice += "\n\n`FOLDER` is your copy of this pack."
	}
	if len(exercises) == 0 {
		return advice + "\n\nThere is no exercise here. `" + command + "` opens the course, where `p` takes a lesson's code to the playground."
	}
	advice += "\n\nThen practice:\n"
	for _, e := range exercises {
		arguments, needsPack := c.Play(e)
		if needsPack {
			arguments = "--pack FOLDER " + arguments
		}
		advice += fmt.Sprintf("\n- %s: `reentry %s`", Literal(text.Safe(e.Title)), arguments)
	}
	return advice
}

// Style returns the style sheet for a [Beat]. It follows the system's light or dark setting.
func Style() string {
	var dark, light, classes string
	for _, name := range slices.Sorted(maps.Keys(assets.Dark.Named())) {
		dark += fmt.Sprintf("--%s:%s;", name, hex(assets.Dark.Named()[name]))
		light += fmt.Sprintf("--%s:%s;", name, hex(assets.Light.Named()[name]))
		classes += fmt.Sprintf(".%[1]s{color:var(--%[1]s)}.on-%[1]s{background:var(--%[1]s)}", name)
	}
	for _, width := range []int{narrowColumns, wideColumns} {
		classes += fmt.Sprintf(".w%[1]d{width:%[1]dch}", width)
	}
	return ":root{" + dark + "}@media (prefers-color-scheme: light), print {:root{" + light + "}}" + classes + source("beat.css")
}

// markup holds HTML as a tree in which equal parts are stored once, because the panes
// change little from one event to the next.
type markup struct {
	Parts []any `json:"parts"` // each is some HTML, or the IDs of other parts in a row
	texts map[string]partID
	joins map[string]partID
	spans map[text.Span]partID
}

type partID int

func newMarkup() *markup {
	return &markup{texts: map[string]partID{}, joins: map[string]partID{}, spans: map[text.Span]partID{}}
}

func (m *markup) text(html string) partID { return m.store(m.texts, html, html) }

func (m *markup) join(ids ...partID) partID {
	switch len(ids) {
	case 0:
		return m.text("")
	case 1:
		return ids[0]
	}
	key := make([]byte, 0, 3*len(ids))
	for _, id := range ids {
		key = binary.AppendUvarint(key, uint64(id))
	}
	return m.store(m.joins, string(key), ids)
}

func (m *markup) store(known map[string]partID, key string, part any) partID {
	id, stored := known[key]
	if !stored {
		id = partID(len(m.Parts))
		known[key], m.Parts = id, append(m.Parts, part)
	}
	return id
}

// html returns the full text of a part.
func (m *markup) html(id partID) string {
	if html, isText := m.Parts[id].(string); isText {
		return html
	}
	var b strings.Builder
	for _, inner := range m.Parts[id].([]partID) {
		b.WriteString(m.html(inner))
	}
	return b.String()
}

const (
	narrowColumns, wideColumns = 48, 100 // of a pane's box

	mostRows     = 1000 // of a pane
	rowsPerGroup = 8    // unchanged groups of rows are stored once
)

// A shape is how much room the panes of a picture have.
type shape struct {
	wide bool
	rows int
}

// panes returns a beat's panes at an event, as text that scrolls.
func (m *markup) panes(b beat, event int, s shape) partID {
	if s.wide && b.board != nil && b.board.Places() > 1 && !slices.ContainsFunc(b.panes, func(name pane.Name) bool { return b.board.Place(name) < 0 }) {
		return m.board(b, event, s)
	}
	var all []partID
	for i, width := range b.widths(s) {
		name := b.panes[i]
		all = append(all, m.pane(name, b.set.Sheet(name, event, width, s.rows, b.view(event)), width))
	}
	return m.join(all...)
}

// board puts each pane in the place that it has in the terminal.
func (m *markup) board(b beat, event int, s shape) partID {
	all := []partID{m.text(fmt.Sprintf(`<div class="board" style="--rows: %d">`, b.board.Places()-1))}
	for _, name := range b.panes {
		area := "1 / 1 / -1"
		if place := b.board.Place(name); place > 0 {
			area = fmt.Sprint(place, " / 2")
		}
		sheet := b.set.Sheet(name, event, narrowColumns, s.rows, b.view(event))
		all = append(all, m.text(`<div style="grid-area: `+area+`">`), m.pane(name, sheet, narrowColumns), m.text("</div>"))
	}
	return m.join(append(all, m.text("</div>"))...)
}

// widths puts two narrow panes side by side, and gives any other the whole width.
// If there are many panes, as in a trace, each takes only the width that it needs.
func (b beat) widths(s shape) []int {
	const few = 3
	narrow := func(i int) bool { return i < len(b.panes) && b.set.Width(b.panes[i]) <= narrowColumns }
	var widths []int
	for i := 0; i < len(b.panes); i = len(widths) {
		switch {
		case !s.wide || narrow(i) && len(b.panes) > few:
			widths = append(widths, narrowColumns)
		case narrow(i) && narrow(i+1):
			widths = append(widths, narrowColumns, narrowColumns)
		default:
			widths = append(widths, wideColumns)
		}
	}
	return widths
}

func (m *markup) pane(name pane.Name, s pane.Sheet, width int) partID {
	title := html.EscapeString(s.Title)
	var head []partID
	for _, line := range s.Head {
		head = append(head, m.row(line, ""))
	}
	ids := []partID{m.join(
		m.text(fmt.Sprintf(`<figure class="pane w%d" data-pane="%s" lang="en"><figcaption><b>%s</b> `, width, name, title)),
		m.line(s.Detail), m.line(text.In(theme.Dim, " "+s.Note)),
		m.text(`</figcaption><div class="rows" tabindex="0" role="region" aria-label="`+title+`"><div class="head">`),
		m.join(head...), m.text("</div>"), m.leftOut(s.Above, "above"))}
	var group []partID
	for i, line := range s.Rows {
		at, classes := s.Above+i, ""
		if at == s.Top {
			classes = "top"
		}
		if at == s.Follow {
			classes += " follow"
		}
		if group = append(group, m.row(line, classes)); (at+1)%rowsPerGroup == 0 || i == len(s.Rows)-1 {
			ids, group = append(ids, m.join(group...)), nil
		}
	}
	return m.join(append(ids, m.leftOut(s.Below, "below"), m.text("</div></figure>"))...)
}

func (m *markup) leftOut(rows int, where string) partID {
	if rows == 0 {
		return m.text("")
	}
	return m.join(m.text(`<div class="dim italic">Left out `+where+": "), m.text(timeline.Plural(rows, "row")), m.text("</div>"))
}

func (m *markup) row(line text.Line, classes string) partID {
	open := "<div>"
	if classes != "" {
		open = `<div class="` + classes + `">`
	}
	return m.join(m.text(open), m.line(line), m.text("</div>"))
}

var anchorClasses = map[text.Anchor]string{text.Origin: " origin", text.Target: " target"}

// line gives each span the classes of its roles, which are named so that the
// page can switch to the light palette.
func (m *markup) line(line text.Line) partID {
	ids := make([]partID, 0, len(line))
	for _, span := range line {
		id, drawn := m.spans[span]
		if !drawn {
			content := cells(span.Text)
			if classes := strings.TrimSpace(span.Under.Classes() + " " + span.Role.Classes() + anchorClasses[span.Anchor]); classes != "" {
				content = `<span class="` + classes + `">` + content + "</span>"
			}
			id = m.text(content)
			m.spans[span] = id
		}
		ids = append(ids, id)
	}
	return m.join(ids...)
}

// A glyph is a symbol, a Chinese character or the like, but no letter of a word.
var glyph = regexp.MustCompile(`[\x{2190}-\x{10FFFF}]\pM*`)

// cells fixes each glyph at its terminal width, because it may come from another font.
func cells(s string) string {
	return glyph.ReplaceAllStringFunc(html.EscapeString(s), func(g string) string {
		if text.Width(g) > 1 {
			return `<i class="wide">` + g + "</i>"
		}
		return "<i>" + g + "</i>"
	})
}

// move returns the label that web/motion.js sends across the panes. No move is no HTML.
func (m *markup) move(move *motion.Move) partID {
	if move == nil {
		return m.text("")
	}
	open := fmt.Sprintf(`<div class="move %s %s" data-travel="%g" aria-hidden="true"><b>`, move.Shape, move.Role.Classes(), motion.Travel)
	return m.join(m.text(open), m.text(html.EscapeString(move.Label)), m.text("</b></div>"))
}

// html returns a beat's panes at an event as plain HTML.
func (b beat) html(event int, s shape) string {
	m := newMarkup()
	return m.html(m.panes(b, event, s))
}

// Panes returns some panes at an event as HTML, to go with [Style].
func Panes(set *pane.Set, names []pane.Name, event int, wide bool) string {
	const rows = 200
	return beat{recording: &recording{set: set}, panes: names}.html(event, shape{wide, rows})
}
