package lessons

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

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
	Panes       []Pane    // to show beside the editor; empty for all that have content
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

var exerciseKeys = append([]string{"title", "code", "panes", "continues", "first", "expect", "keep", "verify", "tolerate"}, runKeys...)

// exercise returns nil if the exercise has any problem, because it could not judge fairly.
func (l *loader) exercise(dir string) *Exercise {
	name, before := path.Join(dir, "exercise.md"), len(l.problems)
	blocks := l.blocks(name, l.position(dir, 0), append([]string{"exercise", "case", "hint", "solution", "ending"}, inEachLanguage("case", "task", "hint", "solution")...)...)
	head, ok := l.opening(name, blocks, "exercise")
	if !ok {
		return nil
	}
	for _, b := range blocks[1:] {
		l.noProse(b)
	}
	es := l.entries(head, slices.Concat(exerciseKeys, inEachLanguage(exerciseKeys...))...)
	answers := l.answers(dir, head.at)
	var versions []*Exercise
	for _, language := range languages {
		if own := answers[language]; own != nil {
			l.language, own.written = language, Program{Path: name, Source: l.files[name]}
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
				l.problems.addf(line.at, "in %s: %v", e.Starter.Path, &UnknownError{"declaration", name, slices.Compact(declared)})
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
	versionOf := func(p Program) *Exercise {
		e := versions[languageOf(p.File)]
		if e == nil && len(versions) > 0 {
			l.problems.addf(from, "%s has no starter in its language", p.Path)
		}
		return cmp.Or(e, &Exercise{})
	}
	solutions := l.programsIn(path.Join(dir, "solution"), from)
	for _, solution := range solutions {
		versionOf(solution).Solution = solution
	}
	for _, e := range versions {
		if e.Solution.File == "" && len(solutions) > 0 {
			l.problems.addf(from, "%s has no solution in its language", e.Starter.Path)
		}
	}
	for _, folder := range l.list(dir) {
		wrong, earlier := strings.HasPrefix(folder.Name(), "wrong"), strings.HasPrefix(folder.Name(), "starter-until-")
		if !folder.IsDir() || !wrong && !earlier {
			continue
		}
		for _, p := range l.programsIn(path.Join(dir, folder.Name()), from) {
			if e := versionOf(p); wrong {
				e.Wrong = append(e.Wrong, p)
			} else {
				e.earlier = append(e.earlier, p)
			}
		}
	}
	return versions
}

// programsIn reads a folder of an exercise: one program, or one in each language.
func (l *loader) programsIn(dir string, from Position) []Program {
	var names []string
	for _, file := range l.list(dir) {
		if languageOf(file.Name()) != "" {
			names = append(names, file.Name())
		}
	}
	if len(names) != 1 && (len(names) != 2 || languageOf(names[0]) == languageOf(names[1])) {
		l.problems.addf(from, "%s must hold one .go, .js or .ts file, and it has %d. Two must be one in Go and one in JavaScript", dir, len(names))
		return nil
	}
	var programs []Program
	for _, name := range names {
		if p := l.program(dir, entry{value: name, at: from}); p.File != "" {
			programs = append(programs, p)
		}
	}
	return programs
}
