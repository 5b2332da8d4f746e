package lessons

import (
	"io/fs"
	"path"
	"testing/fstest"
)

// A Portable holds the files of one version of an exercise, so that a program without the course can judge
// answers to it. It has no wrong answers.
type Portable struct {
	ID, Dir string
	Files   map[string]string // by their paths in the course
}

// Portable returns the files that this version of the exercise was read from.
func (e *Exercise) Portable() Portable {
	programs := append(e.starters(), e.written, e.Solution, e.first.setting.Program)
	for _, c := range append([]testCase{e.first}, e.cases...) {
		for _, action := range c.setting.Actions {
			if action.Deploy != nil {
				programs = append(programs, *action.Deploy)
			}
		}
	}
	files := map[string]string{}
	for _, p := range programs {
		if fs.ValidPath(p.Path) {
			files[p.Path] = p.Source
		}
	}
	return Portable{e.ID, path.Dir(e.written.Path), files}
}

// Exercise reads the exercise again.
func (p Portable) Exercise() (*Exercise, error) {
	files := fstest.MapFS{}
	for name, text := range p.Files {
		files[name] = &fstest.MapFile{Data: []byte(text)}
	}
	l := loader{fsys: files, skipParsing: true, files: map[string]string{}}
	e := l.exercise(p.Dir)
	if e == nil {
		return nil, l.problems.err()
	}
	e.ID, e.Name = p.ID, path.Base(p.ID)
	return e, nil
}
