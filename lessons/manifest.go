package lessons

import (
	"io/fs"
	"path"
	"strconv"
	"strings"

	"golang.org/x/text/language"
)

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
	for _, b := range blocks {
		if b.kind == "part" {
			l.addPart(c, b)
		}
	}
	c.putCoreFirst()
	c.noteUntaught()
	if l.borrower != nil {
		return c
	}
	slides := l.slides(blocks)
	for _, b := range blocks {
		if b.kind == "agenda" {
			l.addAgenda(c, b, slides)
		}
	}
	if len(l.listed) == 0 { // a pack that is only a talk opens as the lessons that it shows
		c = c.Including(c.Agendas...)
	}
	for _, folder := range l.list(".") {
		name := path.Join(folder.Name(), lessonName)
		if _, err := fs.Stat(l.fsys, name); err == nil && !l.listed[strings.ToLower(folder.Name())] && name[0] != '_' {
			c.unlisted = append(c.unlisted, l.position(name, 0))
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
	folders := map[string]string{}
	for _, folder := range l.list(".") {
		folders[strings.ToLower(folder.Name())] = folder.Name()
	}
	for _, e := range es.names("lessons") {
		if l.name(e) == "" {
			continue
		}
		twice := l.listed[e.value]
		if l.listed[e.value] = true; twice {
			l.problems.addf(e.at, "the lesson %s is listed twice", e.value)
		} else if folder, exists := folders[e.value]; !exists {
			l.problems.addf(e.at, "the lesson %s has no folder", e.value)
		} else if lesson := l.lesson(folder, e.at); lesson != nil {
			part.Lessons = append(part.Lessons, lesson)
			c.Lessons = append(c.Lessons, lesson)
		}
	}
	c.Parts = append(c.Parts, part)
}
