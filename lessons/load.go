package lessons

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/language"

	"reentry/tracer/textfile"
)

// Limits on a course's size.
const (
	maxFileBytes   = 256 << 10
	maxCourseBytes = 16 << 20
	maxProblems    = 200
)

//go:embed course
var builtin embed.FS

// Load returns the pack in dir, or with no dir the built-in course, for a learner of a language. With no
// language, each lesson is in the one that its shared keys are for. It reads nothing outside dir, and runs no code.
//
// If the error is [Problems], the course holds all that did load, so that
// [Check] can report the rest at the same time.
func Load(dir string, language Language) (*Course, error) {
	if dir == "" {
		return loadBuiltin(loader{chosen: language})
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, fmt.Errorf("cannot open the pack %s: %w", dir, textfile.Cause(err))
	}
	defer root.Close() //nolint:errcheck // it was only read
	if _, err := root.Lstat(manifestFile); errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s is not a lesson pack: it has no %s (reentry pack new makes one)", dir, manifestFile)
	}
	absolute, err := filepath.Abs(dir)
	if err == nil {
		absolute, err = filepath.EvalSymlinks(absolute)
	}
	if err != nil {
		return nil, err
	}
	course, err := loadWith(loader{fsys: root.FS(), dir: dir, chosen: language})
	course.Dir, course.reload = absolute, func(l Language) (*Course, error) { return Load(dir, l) }
	if err == nil && len(course.Lessons) == 0 {
		err = Problems{{Position{File: filepath.Join(dir, manifestFile)}, "the pack has no lessons: list them in a ```part block"}}
	}
	return course, err
}

func loadBuiltin(l loader) (*Course, error) {
	l.fsys, _ = fs.Sub(builtin, "course") // it fails only for an invalid name
	l.dir, l.compiled, l.skipParsing = "lessons/course", true, true
	return loadWith(l)
}

// A loader reads one course, and goes on past a problem to find the next.
type loader struct {
	fsys        fs.FS
	dir         string            // the prefix of each file's name in a problem
	compiled    bool              // the scenarios' Go files are part of this program
	skipParsing bool              // leave out the checks that parse programs, which would delay the first frame
	chosen      Language          // the learner's; may be empty
	language    Language          // of the lesson or exercise that is being read
	files       map[string]string // those read so far
	listed      map[string]bool   // the lessons that a part names, whether or not they load
	asked       map[string]bool   // the predictions' IDs
	library     []*Lesson         // the built-in lessons, once a pack's agenda names one
	borrower    map[string]bool   // the lessons of the pack for which the built-in ones are being read; nil otherwise
	size        int64
	problems    Problems
}

func loadWith(l loader) (*Course, error) {
	l.files, l.listed, l.asked = map[string]string{}, map[string]bool{}, map[string]bool{}
	fresh := l
	course := l.course()
	course.Language, course.problems = l.chosen, l.problems
	course.reload = func(language Language) (*Course, error) {
		again := fresh
		again.chosen = language
		return loadWith(again)
	}
	return course, l.problems.err()
}

// failed reports an error as a problem, unless it is nil.
func (l *loader) failed(at Position, err error) bool {
	if err != nil {
		l.problems.addf(at, "%v", err)
	}
	return err != nil
}

func (l *loader) position(name string, line int) Position {
	return Position{filepath.Join(l.dir, filepath.FromSlash(name)), line}
}

// read returns a file's text as if it had been saved with LF and no byte-order
// mark. A failure is reported at from, the line that named the file.
func (l *loader) read(name string, from Position) (string, bool) {
	if text, seen := l.files[name]; seen {
		return text, true
	}
	text, err := l.readText(name)
	if err != nil {
		l.problems.addf(from, "cannot read %s: %v", name, textfile.Cause(err))
		return "", false
	}
	l.files[name] = text
	return text, true
}

func (l *loader) readText(name string) (string, error) {
	if !fs.ValidPath(name) {
		return "", errors.New("the path leads outside the pack")
	}
	info, err := fs.Stat(l.fsys, name)
	switch {
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", errors.New("it is not a plain file")
	case info.Size() > maxFileBytes:
		return "", fmt.Errorf("it is too large: the limit is %d KB", maxFileBytes>>10)
	}
	if l.size += info.Size(); l.size > maxCourseBytes {
		return "", fmt.Errorf("the pack is too large: the limit is %d MB", maxCourseBytes>>20)
	}
	data, err := fs.ReadFile(l.fsys, name)
	if err != nil {
		return "", err
	}
	return textfile.Decode(data)
}

// list returns the entries of a folder that need not exist, without the hidden files that editors and file
// managers leave.
func (l *loader) list(dir string) []fs.DirEntry {
	all, err := fs.ReadDir(l.fsys, dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		l.problems.addf(l.position(dir, 0), "cannot read the folder: %v", textfile.Cause(err))
	}
	return slices.DeleteFunc(all, func(entry fs.DirEntry) bool { return strings.HasPrefix(entry.Name(), ".") })
}

const (
	manifestFile  = "pack.md"
	lessonName    = "lesson.md"
	formatVersion = 1
)

func (l *loader) course() *Course {
	c := &Course{}
	blocks := l.blocks(manifestFile, l.position(manifestFile, 0), "pack", "part", "agenda", "slide", "notes")
	head, ok := l.opening(manifestFile, blocks, "pack")
	if !ok {
		return c
	}
	es := l.entries(head, "version", "name", "title", "lang")
	version := es.required("version")
	if n, _ := strconv.Atoi(version.value); n > formatVersion {
		l.problems = nil // a later format's keys are not mistakes
		l.problems.addf(version.at, "the pack is version %d, newer than this reentry reads (%d): upgrade reentry", n, formatVersion)
		return c
	}
	es.number(version)
	c.Pack, c.Title = l.name(es.required("name")), es.required("title").value
	if l.compiled {
		c.Pack = ""
	}
	c.About = strings.TrimSpace(head.prose.text)
	if lang := es.optional("lang"); lang.value != "" {
		tag, err := language.Parse(lang.value)
		if err != nil {
			l.problems.addf(lang.at, "lang is the tag of a language, such as ja or pt-BR")
		}
		c.Lang = tag.String()
	}

	blocks = append(blocks, l.folder("parts", "part")...)
	blocks = append(blocks, l.folder("agendas", "agenda", "slide", "notes")...)
	for _, b := range ofKind(blocks, "part") {
		l.addPart(c, b)
	}
	c.putCoreFirst()
	c.noteUntaught()
	if l.borrower != nil {
		return c
	}
	slides := l.slides(blocks)
	for _, b := range ofKind(blocks, "agenda") {
		l.addAgenda(c, b, slides)
	}
	if len(l.listed) == 0 { // a pack that is only a talk opens as the lessons that it shows
		c = c.Including(c.Agendas...)
	}
	for _, folder := range l.list(".") {
		name := path.Join(folder.Name(), lessonName)
		if _, err := fs.Stat(l.fsys, name); err == nil && !l.listed[strings.ToLower(folder.Name())] && name[0] != '_' {
			c.unlisted.addf(l.position(name, 0), "no part lists this lesson: add it to one, or begin its folder's name with _")
		}
	}
	return c
}

// folder returns the blocks of every Markdown file in dir, in order of name.
func (l *loader) folder(dir string, kinds ...string) []block {
	var blocks []block
	for _, file := range l.list(dir) {
		if name := path.Join(dir, file.Name()); strings.EqualFold(path.Ext(name), ".md") {
			blocks = append(blocks, l.blocks(name, l.position(name, 0), kinds...)...)
		}
	}
	return blocks
}

func (l *loader) addPart(c *Course, b block) {
	es := l.entries(b, "title", "lessons")
	part := Part{Title: es.required("title").value, About: strings.TrimSpace(b.prose.text)}
	folders := l.list(".")
	for _, e := range es.names("lessons") {
		if l.name(e) == "" {
			continue
		}
		twice := l.listed[e.value]
		if l.listed[e.value] = true; twice {
			l.problems.addf(e.at, "the lesson %s is listed twice", e.value)
		} else if folder, err := find("folder", e.value, folders, fs.DirEntry.Name); err != nil {
			l.problems.addf(e.at, "the lesson %s has no folder", e.value)
		} else if lesson := l.lesson(folder.Name(), e.at); lesson != nil {
			part.Lessons = append(part.Lessons, lesson)
			c.Lessons = append(c.Lessons, lesson)
		}
	}
	c.Parts = append(c.Parts, part)
}
