package export

import (
	"bytes"
	"cmp"
	"embed"
	"fmt"
	"html/template"
	"maps"
	"regexp"
	"slices"
	"strings"

	"reentry/assets"
	"reentry/lessons"
	"reentry/tui/internal/view/glossary"
	"reentry/tui/internal/view/markdown"
	"reentry/tui/internal/view/text"
)

var webAddress = regexp.MustCompile(`^(?i:https?)://[^\s<>]+$`)

// Install returns Markdown that says how a course's audience can get the program.
func Install(c *lessons.Course) string {
	switch link := text.Safe(strings.TrimSpace(c.Link)); {
	case webAddress.MatchString(link):
		return "Get it from <" + link + ">"
	case link != "":
		return "Get it from " + literal(link)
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
		advice += fmt.Sprintf("\n- %s: `reentry %s`", literal(text.Safe(e.Title)), arguments)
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
