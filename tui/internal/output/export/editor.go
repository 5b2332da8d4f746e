package export

import (
	"path"
	"slices"
	"strings"

	"reentry/lessons"
	"reentry/sim/lab"
	"reentry/tui/internal/flow/practice"
)

// An editor is a page on which a learner edits and runs JavaScript with nothing installed.
// A site has one for the playground and one for each exercise, with the engine beside them.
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

type editorData struct {
	Head     head
	Actions  string
	Exercise *lessons.Exercise // nil in the playground
	Diff     []practice.Line
	Next     struct{ Title, File string }
	Setup    setup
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

// EditorFile returns the name of an exercise's page, or "" if it has no version that a browser can run.
func EditorFile(e *lessons.Exercise) string {
	if e = e.In(lessons.JavaScript); e == nil || !strings.EqualFold(path.Ext(e.Starter.File), ".js") {
		return ""
	}
	if e.Scenario(e.Starter).Runtime == lab.Node {
		return ""
	}
	return "exercise-" + strings.ReplaceAll(e.ID, "/", "-") + ".html"
}

// Editors returns the playground, a page for each exercise that has an [EditorFile], and the engine.
func Editors(c *lessons.Course, exercises []*lessons.Exercise, engine []byte) ([]File, error) {
	playground, err := renderEditor(editorData{Head: headOf("Playground", c), Setup: setup{Place: "playground", File: "workflow.js", Starter: playgroundStarter}})
	if err != nil {
		return nil, err
	}
	files := []File{{PlaygroundFile, playground}, {EngineFile, engine}}
	exercises = slices.DeleteFunc(slices.Clone(exercises), func(e *lessons.Exercise) bool { return EditorFile(e) == "" })
	for i, e := range exercises {
		page, err := Editor(c, e, exercises[i+1:]...)
		if err != nil {
			return nil, err
		}
		files = append(files, File{EditorFile(e), page})
	}
	return files, nil
}

// Editor returns the page of an exercise that has a [EditorFile]. It links to the first of the later ones, if any.
func Editor(c *lessons.Course, e *lessons.Exercise, later ...*lessons.Exercise) ([]byte, error) {
	e = e.In(lessons.JavaScript)
	s := setup{Place: e.ID, File: e.Starter.File, Starter: e.Starter.Source, Line: e.Line, Exercise: new(e.Portable())}
	all := c.Exercises()
	for i := 1; i < len(all) && e.Continues; i++ {
		if all[i].ID == e.ID {
			s.Continues = all[i-1].ID
		}
	}
	data := editorData{Head: headOf(e.Title, c), Exercise: e, Diff: (&practice.Exercise{Exercise: e}).Diff(), Setup: s}
	if len(later) > 0 {
		data.Next.Title, data.Next.File = later[0].Title, EditorFile(later[0])
	}
	return renderEditor(data)
}

func renderEditor(data editorData) ([]byte, error) {
	data.Actions, data.Setup.Worker = lab.ActionSyntax, source("worker.js")
	return render("editor.html", data)
}
