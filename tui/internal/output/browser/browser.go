// Package browser makes the pages on which a learner edits and runs JavaScript with nothing installed:
// a playground, and one for each exercise. They load [EngineFile], which must lie beside them.
package browser

import (
	"bytes"
	"cmp"
	"embed"
	"html/template"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"reentry/lessons"
	"reentry/sim/lab"
	"reentry/tui/internal/flow/practice"
	"reentry/tui/internal/output/export"
)

// The files that every site with editors has.
const (
	PlaygroundFile = "playground.html"
	EngineFile     = "engine.js" // from package wasm
)

const playgroundStarter = `async function workflow(step) {
  const price = await step.run("price", () => 40);
  await step.run("charge", () => {
    console.log("charging", price);
    return "receipt-1";
  });
  return price;
}
`

//go:embed web
var web embed.FS

var importLine = regexp.MustCompile(`(?m)^import .*;$`)

func source(name string) string {
	content, _ := web.ReadFile("web/" + name) // it is embedded
	return importLine.ReplaceAllString(string(content), "")
}

var layout = sync.OnceValue(func() *template.Template {
	// A page in a folder may not import a module.
	script := export.ProgressScript() + source("engine.js") + source("saved.js") + "{" + source("editor.js") + "}"
	return export.Templates(web, source("editor.css"), template.FuncMap{"script": func() template.JS { return template.JS(script) }})
})

type pageData struct {
	Title, Lang, Pack, Actions string
	Exercise                   *lessons.Exercise // nil in the playground
	Diff                       []practice.Line
	Next                       struct{ Title, File string }
	Setup                      setup
}

// A setup is what the page's script starts from. web/editor.js describes the fields.
type setup struct {
	Place     string            `json:"place"`
	Continues string            `json:"continues"`
	File      string            `json:"file"`
	Starter   string            `json:"starter"`
	Line      int               `json:"line"`
	Exercise  *lessons.Portable `json:"exercise"`
	Worker    string            `json:"worker"`
}

// FileOf returns the name of an exercise's page, or "" if it has no version that a browser can run.
func FileOf(e *lessons.Exercise) string {
	if e = e.In(lessons.JavaScript); e == nil || !strings.EqualFold(path.Ext(e.Starter.File), ".js") {
		return ""
	}
	if e.Scenario(e.Starter).Runtime == lab.Node {
		return ""
	}
	return "exercise-" + strings.ReplaceAll(e.ID, "/", "-") + ".html"
}

// Pages returns the playground, and a page for each of a course's exercises that has a [FileOf].
func Pages(c *lessons.Course, exercises []*lessons.Exercise) ([]export.File, error) {
	playground, err := render(c, pageData{Title: "Playground", Setup: setup{Place: "playground", File: "workflow.js", Starter: playgroundStarter}})
	if err != nil {
		return nil, err
	}
	files := []export.File{{Name: PlaygroundFile, Data: playground}}
	exercises = slices.DeleteFunc(slices.Clone(exercises), func(e *lessons.Exercise) bool { return FileOf(e) == "" })
	for i, e := range exercises {
		page, err := Page(c, e, exercises[i+1:]...)
		if err != nil {
			return nil, err
		}
		files = append(files, export.File{Name: FileOf(e), Data: page})
	}
	return files, nil
}

// Page returns the page of an exercise that has a [FileOf]. It links to the first of the later ones, if any.
func Page(c *lessons.Course, e *lessons.Exercise, later ...*lessons.Exercise) ([]byte, error) {
	e = e.In(lessons.JavaScript)
	s := setup{Place: e.ID, File: e.Starter.File, Starter: e.Starter.Source, Line: e.Line, Exercise: new(e.Portable())}
	all := c.Exercises()
	for i := 1; i < len(all) && e.Continues; i++ {
		if all[i].ID == e.ID {
			s.Continues = all[i-1].ID
		}
	}
	data := pageData{Title: e.Title, Exercise: e, Diff: (&practice.Exercise{Exercise: e}).Diff(), Setup: s}
	if len(later) > 0 {
		data.Next.Title, data.Next.File = later[0].Title, FileOf(later[0])
	}
	return render(c, data)
}

func render(c *lessons.Course, data pageData) ([]byte, error) {
	data.Lang, data.Pack, data.Actions, data.Setup.Worker = cmp.Or(c.Lang, "en"), c.Pack, lab.ActionSyntax, source("worker.js")
	var out bytes.Buffer
	err := layout().ExecuteTemplate(&out, "editor.html", data)
	return out.Bytes(), err
}
