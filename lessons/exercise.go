package lessons

import (
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"testing/fstest"

	"reentry/lessons/internal/source"
)

// An Exercise is a file to fix, judged by what it does when it runs. If it exists in both languages, a
// lesson lists the Go version.
type Exercise struct {
	ID          string // "lesson/name"
	Name        string
	Title       string
	Task        string   // Markdown
	Hints       []string // Markdown, the gentlest first
	Explanation string   // Markdown, to go with the solution; may be empty
	Starter     Program
	Solution    Program
	Wrong       []Program // tempting answers that must fail
	Line        int       // where in the starter the work is, or 0 for the workflow
	Panes       []string  // to show beside the editor; empty for all that have content
	Continues   bool      // it starts from the learner's answer to the exercise before it
	Ending      string    // Markdown that ends the course once this is passed; may be empty
	Twin        *Exercise // the same exercise, under the same ID, in the other language; may be nil

	written   Program   // its exercise.md
	earlier   []Program // starters from earlier releases
	first     testCase
	cases     []testCase // for an answer that passes the first
	keep      []string   // the declarations that an answer must leave as they are
	verified  bool
	tolerated []string // the codes of verify's findings that do not count
}

func (e *Exercise) starters() []Program { return append([]Program{e.Starter}, e.earlier...) }

// Language returns the language of this version of the exercise.
func (e *Exercise) Language() Language { return languageOf(e.Starter.File) }

// Versions returns the exercise, and then its twin if it has one.
func (e *Exercise) Versions() []*Exercise {
	if e.Twin == nil {
		return []*Exercise{e}
	}
	return []*Exercise{e, e.Twin}
}

// In returns the version of the exercise in a language, or nil.
func (e *Exercise) In(l Language) *Exercise {
	for _, version := range e.Versions() {
		if version.Language() == l {
			return version
		}
	}
	return nil
}

func (l *loader) addExercises(lesson *Lesson, dir string) {
	for _, folder := range l.list(dir) {
		if folder.Type().IsRegular() {
			continue
		}
		own := path.Join(dir, folder.Name())
		name := l.name(entry{value: folder.Name(), at: l.position(own, 0)})
		if e := l.exercise(own); e != nil && name != "" {
			for _, v := range e.Versions() {
				v.Name, v.ID = name, lesson.ID+"/"+name
			}
			lesson.Exercises = append(lesson.Exercises, e)
		}
	}
}

var exerciseKeys = withPrefixes(append([]string{"title", "code", "panes", "continues", "first", "expect", "keep", "verify", "tolerate"}, runKeys...)...)
var exerciseBlocks = append(withPrefixes("case", "hint", "solution"), "exercise", "ending", "go task", "js task")

// exercise returns nil if the exercise has any problem, because it could not judge fairly.
func (l *loader) exercise(dir string) *Exercise {
	name, before := path.Join(dir, "exercise.md"), len(l.problems)
	blocks := l.blocks(name, l.position(dir, 0), exerciseBlocks...)
	head, ok := l.opening(name, blocks, "exercise")
	if !ok {
		return nil
	}
	for _, b := range blocks[1:] {
		l.noProse(b)
	}
	es := l.entries(head, exerciseKeys...)
	answers := l.answers(dir, head.at)
	var versions []*Exercise
	for _, language := range languages {
		if own := answers[language]; own != nil {
			l.language, own.written = language, Program{InCourse: name, Source: l.files[name]}
			versions = append(versions, l.version(own, es.in(language), blocks, dir))
		}
	}
	if len(l.problems) > before || len(versions) == 0 {
		return nil
	}
	if len(versions) == 2 {
		versions[0].Twin, versions[1].Twin = versions[1], versions[0]
	}
	return versions[0]
}

// version adds the text and keys of its language to an exercise that has its programs.
func (l *loader) version(e *Exercise, es entries, blocks []block, dir string) *Exercise {
	e.Title, e.Task = es.required("title").value, strings.TrimSpace(l.language.pick(es.block.prose.text))
	e.first, e.keep = l.firstCase(es, dir), l.kept(es, e)
	e.verified, e.tolerated = es.flag("verify"), es.optional("tolerate").words()
	e.Panes, e.Continues = l.panes(es), es.flag("continues")
	e.Line = l.codeLine(es.optional("code"), e.Starter)
	if first := e.first.setting.Program; first.File != "" && languageOf(first.File) != e.Language() {
		l.problems.addf(es.optional("first").at, "an answer in %s cannot take over from %s: add %q",
			e.Language().Name(), first.File, e.Language().mark("first: FILE"))
	}
	for _, b := range blocks {
		switch text := strings.TrimSpace(l.language.pick(b.body.text)); strings.TrimPrefix(b.kind, e.Language().mark("")) {
		case "case":
			e.cases = append(e.cases, l.laterCase(e, b, es, dir))
		case "task":
			e.Task = strings.TrimSpace(e.Task + "\n\n" + text)
		case "ending":
			e.Ending = text
		case "hint":
			e.Hints = append(e.Hints, text)
		case "solution":
			e.Explanation = strings.TrimSpace(e.Explanation + "\n\n" + text)
		}
	}
	if e.Task == "" {
		l.problems.addf(es.block.at, "this exercise block has no task after it")
	}
	return e
}

// kept reads the names of the declarations that an answer must leave as they are.
func (l *loader) kept(es entries, e *Exercise) (names []string) {
	for _, line := range es.all("keep") {
		own := strings.Fields(strings.ReplaceAll(line.value, ",", " "))
		if names = append(names, own...); l.skipParsing {
			continue
		}
		var declared []string
		for _, starter := range e.starters() {
			declared = slices.AppendSeq(declared, maps.Keys(source.Declarations(starter.File, starter.Source)))
		}
		slices.Sort(declared)
		for _, name := range own {
			if !slices.Contains(declared, name) {
				l.problems.addf(line.at, "in %s: %v", e.Starter.InCourse, &UnknownError{"declaration", name, slices.Compact(declared)})
			}
		}
	}
	return names
}

// answers returns an exercise with only its programs, for each language that has a starter.
func (l *loader) answers(dir string, from Position) map[Language]*Exercise {
	versions := map[Language]*Exercise{}
	for _, starter := range l.programsIn(path.Join(dir, "starter"), from) {
		versions[languageOf(starter.File)] = &Exercise{Starter: starter}
	}
	solutions := l.programsIn(path.Join(dir, "solution"), from)
	add := func(programs []Program, to func(*Exercise, Program)) {
		for _, p := range programs {
			if e := versions[languageOf(p.File)]; e != nil {
				to(e, p)
			} else if len(versions) > 0 {
				l.problems.addf(from, "%s has no starter in its language", p.InCourse)
			}
		}
	}
	add(solutions, func(e *Exercise, p Program) { e.Solution = p })
	for _, e := range versions {
		if e.Solution.File == "" && len(solutions) > 0 {
			l.problems.addf(from, "%s has no solution in its language", e.Starter.InCourse)
		}
	}
	for _, folder := range l.list(dir) {
		switch name := folder.Name(); {
		case folder.IsDir() && strings.HasPrefix(name, "wrong"):
			add(l.programsIn(path.Join(dir, name), from), func(e *Exercise, p Program) { e.Wrong = append(e.Wrong, p) })
		case folder.IsDir() && strings.HasPrefix(name, "starter-until-"):
			add(l.programsIn(path.Join(dir, name), from), func(e *Exercise, p Program) { e.earlier = append(e.earlier, p) })
		}
	}
	return versions
}

// programsIn reads a folder of an exercise: one program, or one in each language.
func (l *loader) programsIn(dir string, from Position) []Program {
	names := slices.DeleteFunc(each(l.list(dir), fs.DirEntry.Name), func(name string) bool { return languageOf(name) == "" })
	if len(names) != 1 && (len(names) != 2 || languageOf(names[0]) == languageOf(names[1])) {
		l.problems.addf(from, "%s must hold one .go, .js or .ts file, and it has %d. Two must be one in Go and one in JavaScript", dir, len(names))
		return nil
	}
	programs := each(names, func(name string) Program { return l.program(dir, entry{value: name, at: from}) })
	return slices.DeleteFunc(programs, func(p Program) bool { return p.File == "" })
}

// Position returns where the exercise's block is.
func (e *Exercise) Position() Position { return e.first.setting.at }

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
		if fs.ValidPath(p.InCourse) {
			files[p.InCourse] = p.Source
		}
	}
	return Portable{e.ID, path.Dir(e.written.InCourse), files}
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
