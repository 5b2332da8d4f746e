package lessons

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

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

// Builtin returns the course that is compiled into the program.
func Builtin() (*Course, error) { return Load("", "") }

// Load returns the pack in dir, or with no dir the built-in course, for a learner of a language. With no
// language, each lesson is in the one that its shared keys are for.
func Load(dir string, language Language) (*Course, error) {
	if dir != "" {
		return open(dir, language)
	}
	return loadBuiltin(loader{chosen: language})
}

func loadBuiltin(l loader) (*Course, error) {
	files, err := fs.Sub(builtin, "course")
	if err != nil {
		return nil, err
	}
	l.fsys, l.dir, l.compiled, l.skipParsing = files, "lessons/course", true, true
	course, err := loadWith(l)
	course.Pack, course.reload = "", func(l Language) (*Course, error) { return Load("", l) }
	return course, err
}

// Open loads the pack in dir, and reads nothing outside it. It runs no code.
//
// If the error is [Problems], the course holds all that did load, so that
// [Check] can report the rest at the same time.
func Open(dir string) (*Course, error) { return open(dir, "") }

func open(dir string, language Language) (*Course, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, fmt.Errorf("cannot open the pack %s: %w", dir, cause(err))
	}
	defer root.Close() //nolint:errcheck // it was only read
	if _, err := root.Lstat(manifestFile); errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s is not a lesson pack: it has no %s (reentry pack new makes one)", dir, manifestFile)
	}
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if absolute, err = filepath.EvalSymlinks(absolute); err != nil {
		return nil, err
	}
	course, err := loadWith(loader{fsys: root.FS(), dir: dir, chosen: language})
	course.Dir, course.reload = absolute, func(l Language) (*Course, error) { return open(dir, l) }
	if err == nil && len(course.Lessons) == 0 {
		err = Problems{{Position{File: filepath.Join(dir, manifestFile)}, "the pack has no lessons: list them in a ```part block"}}
	}
	return course, err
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
		fresh.chosen = language
		return loadWith(fresh)
	}
	return course, l.problems.err()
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
		l.problems.addf(from, "cannot read %s: %v", name, cause(err))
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
		l.problems.addf(l.position(dir, 0), "cannot read the folder: %v", cause(err))
	}
	var visible []fs.DirEntry
	for _, entry := range all {
		if !strings.HasPrefix(entry.Name(), ".") {
			visible = append(visible, entry)
		}
	}
	return visible
}

// cause drops the system call and the path from an error, for a message that names the file itself.
func cause(err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return failed.Err
	}
	return err
}
