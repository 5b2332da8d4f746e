// Package play is the playground: an editor beside the trace of what was last
// saved. An exercise is the same screen, with a task and a verdict.
package play

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"reentry/lessons"
	"reentry/sim/lab"
	"reentry/tui/internal/flow/playground"
	"reentry/tui/internal/flow/practice"
	"reentry/tui/internal/flow/walk"
	"reentry/tui/internal/play/starter"
	"reentry/tui/internal/screen"
	"reentry/tui/internal/screen/editor"
	"reentry/tui/internal/screen/stepper"
	"reentry/tui/internal/view/timeline"
)

// Env is what the playground needs of the app around it.
type Env struct {
	practice.Desk
	Work *screen.Work
	// Lesson leaves an exercise for the lesson that follows it.
	Lesson func(*lessons.Lesson) screen.Next
	// Farewell receives messages to print after the program exits.
	Farewell func(string)
	// NoWatch ignores saves from other editors, so that a test can wait
	// until nothing is pending.
	NoWatch bool
}

// File opens a user's own file, which is given a starter if it is new. With no
// path, it opens the one that the workspace has for the purpose.
func File(env Env, path string) (screen.Screen, error) {
	env.Runner.InPlace, env.Runner.Spare = true, &lab.Spare{}
	session := playground.New(env.Runner)
	if path == "" {
		program := lessons.Program{File: "workflow.go", Source: starter.Go}
		if env.Progress.Language() == lessons.JavaScript {
			program = lessons.Program{File: "workflow.js", Source: starter.JS}
		}
		session.File = new(env.Workspace.Playground(lessons.Scenario{Program: program}))
		return inWorkspace(env, session), nil
	}
	source, known := map[string]string{"go": starter.Go, "js": starter.JS}[lab.Language(path)]
	if !known {
		return nil, fmt.Errorf("%s: the playground opens a .go, .js or .ts file", path)
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	doc := &document{path: path}
	if _, err = os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		err = doc.save(source)
	} else {
		err = doc.load()
	}
	if err != nil {
		return nil, err
	}
	return newModel(env, session, doc, doc.text()), nil
}

// Copy opens the learner's own copy of a scenario's code, and runs it as the
// scenario does.
func Copy(env Env, v walk.Visit) screen.Screen {
	return inWorkspace(env, playground.Copy(env.Desk, v))
}

// Resume opens an exercise in the language that suits the learner.
func Resume(env Env, e *lessons.Exercise) screen.Screen {
	return Exercise(env, env.Choose(context.Background(), e))
}

// Exercise opens the learner's answer to one version of an exercise.
func Exercise(env Env, e *lessons.Exercise) screen.Screen {
	p := inWorkspace(env, playground.Exercise(env.Desk, e))
	p.exercise = &exercise{Exercise: p.session.Exercise}
	p.editor.GoTo(playground.MapLines(e.Starter.Source, p.editor.Text()).Follow(e.Line), 0)
	return p
}

// inWorkspace opens even a file that cannot be made or read, and says why.
func inWorkspace(env Env, session *playground.Session) *model {
	file := session.File
	doc, source := &document{path: file.Path}, file.Starter
	err := file.Create()
	if err == nil {
		err = doc.load()
	}
	if err == nil {
		source = doc.text()
	}
	p := newModel(env, session, doc, source)
	if p.complain(err); source != file.Starter && source == file.Carried() {
		p.inform("This is your code from the last exercise. R replaces it with ours.")
	} else if source != file.Starter {
		p.inform("This is your file as you left it. R starts over, and keeps a copy.")
	}
	return p
}

var entryPoint = regexp.MustCompile(`(?m)^(func (Workflow|Main)|(async )?function\*? workflow|\S.*\.createFunction)\(`)

func newModel(env Env, session *playground.Session, doc *document, source string) *model {
	p := &model{
		env: env, session: session, doc: doc, editor: editor.New(lab.Language(doc.path), source),
		stepper: stepper.New(timeline.New(nil)), visited: -1,
	}
	if at := entryPoint.FindStringIndex(source); at != nil {
		p.editor.GoTo(strings.Count(source[:at[0]], "\n")+1, 0)
	}
	return p
}
