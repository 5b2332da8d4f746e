package export

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"reentry/lessons"
	"reentry/sim/lab"
	"reentry/tui/internal/flow/practice"
	"reentry/tui/internal/view/text"
)

const indexFile = "index.html"

// A Site is an index, and a page for each lesson of an agenda.
type Site struct {
	course  *lessons.Course
	agenda  lessons.Agenda
	pages   []lessons.AgendaItem // each lesson once
	editors []File               // nil without an engine
}

// A File is a page of a site.
type File struct {
	Name string
	Data []byte
}

// NewSite plans a site. A lesson that appears several times in the agenda gets one page, with all of those beats.
func NewSite(c *lessons.Course, agenda lessons.Agenda) (*Site, error) {
	s := &Site{course: c.Including(agenda), agenda: agenda}
	for _, item := range agenda.Items {
		if i := s.pageOf(item.Lesson); i < 0 {
			s.pages = append(s.pages, item)
		} else {
			s.pages[i].Beats = slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.pages[i].Beats, item.Beats))))
		}
	}
	return s, s.checkNames()
}

func (s *Site) pageOf(l *lessons.Lesson) int {
	return slices.IndexFunc(s.pages, func(page lessons.AgendaItem) bool { return page.Lesson == l })
}

func fileOf(l *lessons.Lesson) string { return l.ID + ".html" }

func linkTo(l *lessons.Lesson) *link { return &link{text.Safe(l.Title), url.PathEscape(fileOf(l))} }

// Pages runs the lessons, and returns their pages, the editors and then the index.
func (s *Site) Pages(ctx context.Context, run lessons.Runner) ([]File, error) {
	items := s.pages
	files := make([]File, len(items))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, item := range items {
		group.Go(func() error {
			m, err := Maker{s.course, run, true}.item(ctx, item)
			if err != nil {
				return err
			}
			to := links{Index: &link{text.Safe(s.agenda.Title), indexFile}, practice: s.practice(m.exercises)}
			if i+1 < len(items) {
				to.Next = linkTo(items[i+1].Lesson)
			}
			data, err := linkedPage(m, to)
			files[i] = File{fileOf(item.Lesson), withChecksum(data)}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for _, f := range s.editors {
		files = append(files, File{f.Name, withChecksum(f.Data)}) // to a script, that is a comment too
	}
	index, err := s.index()
	return append(files, File{indexFile, withChecksum(index)}), err
}

type indexData struct {
	Head           head
	About, Install string
	Practice       string
	Parts          []indexPart
}

type indexPart struct {
	lessons.Part
	Entries []indexEntry
}

type indexEntry struct {
	Number int
	Link   *link
	Lesson *lessons.Lesson
	Beats  [][]string // the IDs of each
}

func (s *Site) index() ([]byte, error) {
	data := indexData{Head: headOf(text.Safe(s.agenda.Title), s.course), About: s.course.About, Install: Install(s.course)}
	data.Practice = s.practice(s.exercises())
	last, listed := -1, 0
	addSlides := func(before int) {
		for _, slide := range s.agenda.SlidesBefore(before) {
			last, data.Parts = -1, append(data.Parts, indexPart{Part: lessons.Part{Title: slide.Title, About: slide.Text}})
		}
	}
	for n, item := range s.agenda.Items {
		if addSlides(n); s.pageOf(item.Lesson) < listed {
			continue
		}
		part := slices.IndexFunc(s.course.Parts, func(p lessons.Part) bool { return slices.Contains(p.Lessons, item.Lesson) })
		if part != last {
			last, data.Parts = part, append(data.Parts, indexPart{Part: s.course.Parts[part]})
		}
		entry := indexEntry{Number: listed + 1, Link: linkTo(item.Lesson), Lesson: item.Lesson}
		for _, i := range s.pages[listed].Beats {
			entry.Beats = append(entry.Beats, beatIDs(item.Lesson, i))
		}
		entries := &data.Parts[len(data.Parts)-1].Entries
		*entries, listed = append(*entries, entry), listed+1
	}
	addSlides(len(s.agenda.Items))
	return render("index.html", data)
}

// CheckFolder returns an error if writing the site into dir would replace anything
// other than an unedited page from an earlier export.
func (s *Site) CheckFolder(dir string) error {
	for _, name := range s.fileNames() {
		path := filepath.Join(dir, name)
		info, err := os.Lstat(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		var data []byte
		if err == nil && info.Mode().IsRegular() {
			data, err = os.ReadFile(path)
		}
		if err != nil {
			return err
		}
		if !isUnedited(data) {
			return fmt.Errorf("%s is not a page as --site wrote it, so nothing is written: move it, or choose another folder", path)
		}
	}
	return nil
}

const checksumStart = "<!-- reentry "

// withChecksum appends a page's checksum, so that a later export can detect edits.
func withChecksum(page []byte) []byte {
	return fmt.Appendf(slices.Clip(page), "%s%x -->\n", checksumStart, sha256.Sum256(withLF(page)))
}

func isUnedited(file []byte) bool {
	file = withLF(file)
	end := bytes.LastIndex(file, []byte(checksumStart))
	return end >= 0 && bytes.Equal(file, withChecksum(file[:end]))
}

// withLF undoes what a checkout on Windows does to a file.
func withLF(file []byte) []byte { return bytes.ReplaceAll(file, []byte("\r\n"), []byte("\n")) }

func (s *Site) exercises() (all []*lessons.Exercise) {
	for _, item := range s.pages {
		all = append(all, item.Lesson.Exercises...)
	}
	return all
}

// AddEditors adds the pages on which a reader runs code, so that the other pages link to them.
func (s *Site) AddEditors(engine []byte) (err error) {
	s.editors, err = Editors(s.course, s.exercises(), engine)
	return cmp.Or(err, s.checkNames())
}

func (s *Site) checkNames() error {
	names := s.fileNames()
	for i, name := range names {
		if slices.ContainsFunc(names[:i], func(other string) bool { return strings.EqualFold(name, other) }) {
			return fmt.Errorf("two pages of the site would be named %s: rename the folder of that lesson or exercise", name)
		}
	}
	return nil
}

func (s *Site) fileNames() []string {
	names := []string{indexFile}
	for _, item := range s.pages {
		names = append(names, fileOf(item.Lesson))
	}
	for _, f := range s.editors {
		names = append(names, f.Name)
	}
	return names
}

// practice returns Markdown that links to the pages of some exercises and to the playground, or "" if there are no editors.
func (s *Site) practice(exercises []*lessons.Exercise) string {
	if s.editors == nil {
		return ""
	}
	list := "**Practice in your browser**, in JavaScript:\n"
	for _, exercise := range exercises {
		if file := EditorFile(exercise); file != "" {
			list += fmt.Sprintf("\n- [%s](%s)", Literal(text.Safe(exercise.In(lessons.JavaScript).Title)), url.PathEscape(file))
		}
	}
	return list + fmt.Sprintf("\n- [The playground](%s), for a workflow of your own\n\n", PlaygroundFile)
}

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
