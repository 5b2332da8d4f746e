package export

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"reentry/lessons"
	"reentry/tui/internal/view/text"
)

// Editors are the pages of a site on which a reader runs code, with the files that those load.
type Editors struct {
	Files      []File
	Playground string                         // the name of its page
	FileOf     func(*lessons.Exercise) string // "" for an exercise with no page
}

// Exercises returns those of the site's lessons, in order.
func (s *Site) Exercises() (all []*lessons.Exercise) {
	for _, item := range s.agenda.Items {
		all = append(all, item.Lesson.Exercises...)
	}
	return all
}

// Add makes the editors part of the site, so that its other pages link to them.
func (s *Site) Add(e Editors) error {
	s.editors = e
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
	for _, item := range s.agenda.Items {
		names = append(names, fileOf(item.Lesson))
	}
	for _, f := range s.editors.Files {
		names = append(names, f.Name)
	}
	return names
}

// practice returns Markdown that links to the pages of some exercises and to the playground, or "" if there are no editors.
func (e Editors) practice(exercises []*lessons.Exercise) string {
	if e.Playground == "" {
		return ""
	}
	list := "**Practice in your browser**, in JavaScript:\n"
	for _, exercise := range exercises {
		if file := e.FileOf(exercise); file != "" {
			list += fmt.Sprintf("\n- [%s](%s)", literal(text.Safe(exercise.In(lessons.JavaScript).Title)), url.PathEscape(file))
		}
	}
	return list + fmt.Sprintf("\n- [The playground](%s), for a workflow of your own\n\n", e.Playground)
}
