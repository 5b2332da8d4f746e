package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"reentry/lessons"
	"reentry/sim/js"
	"reentry/sim/js/bundle"
	"reentry/sim/lab"
	"reentry/sim/verify"
)

var (
	definesFunction = regexp.MustCompile(`\bcreateFunction\s*[(<]`)
	servesFunctions = regexp.MustCompile(`(?s)["']inngest/[\w/-]+["'].*\bfunctions\b`)
	// These match a path within the project, after a slash. A folder named build may hold TypeScript that a person wrote.
	skippedFolder = regexp.MustCompile(`/(\.[^/]*|node_modules|__tests__|__mocks__|tests?|e2e)$`)
	skippedFile   = regexp.MustCompile(`[._-](test|spec)\.\w+$|\.d\.\w+$|/(dist|build|out|coverage)([._-][^/]*)?/.*\.[cm]?jsx?$`)
	compiledName  = regexp.MustCompile(`\.([cm]?)jsx?$`)
)

// An entry is a file that defines Inngest functions, or serves them.
type entry struct {
	target
	defines, serves bool
	imports         []string // the user's files, and its own, by their real paths
	functions       []string
}

// entriesIn returns a project's entries. A file comes after those that it imports.
func entriesIn(ctx context.Context, dir string) (entries []*entry, err error) {
	ignored := (&repository{ctx: ctx, dir: dir}).files("--others", "--ignored", "--exclude-standard", "--directory") // none outside a repository
	if slices.Contains(ignored, "./") {
		ignored = nil // the user asked for this folder
	}
	err = fs.WalkDir(os.DirFS(dir), ".", func(name string, d fs.DirEntry, err error) error {
		e := &entry{target: target{file: filepath.Join(dir, name), Report: verify.Report{Err: err}}}
		isCompiled := func(source string) bool {
			return compiledName.MatchString(name) && exists(compiledName.ReplaceAllString(e.file, source))
		}
		switch {
		case name == ".":
			return err
		case d.IsDir() && (skippedFolder.MatchString("/"+name) || slices.Contains(ignored, name+"/")):
			return fs.SkipDir
		case err != nil:
			entries = append(entries, e)
		case !d.Type().IsRegular(), lab.Language(name) != "js", skippedFile.MatchString("/" + name), slices.Contains(ignored, name), isCompiled(".${1}ts"), isCompiled(".tsx"):
		case e.read():
			entries = append(entries, e)
		}
		return ctx.Err()
	})
	slices.SortStableFunc(entries, func(a, b *entry) int { return len(a.imports) - len(b.imports) })
	return entries, err
}

// read reports whether the file is an entry, or may be one.
func (e *entry) read() bool {
	source, err := os.ReadFile(e.file)
	if e.defines, e.serves = definesFunction.Match(source), servesFunctions.Match(source); err == nil && !e.defines && !e.serves {
		return false
	}
	if e.Program, e.Err = lab.ReadProgram(e.file); e.Err != nil {
		e.Err = errors.Unwrap(e.Err) // without the path
		return true
	}
	imports := bundle.Follow(js.Options{File: e.Program.File, Source: e.Program.Source, Path: e.Program.Path})
	own, _ := filepath.EvalSymlinks(e.Program.Path) // it has just been read
	e.imports = append([]string{own}, slices.DeleteFunc(imports.Files, func(path string) bool { return path == own })...)
	return imports.Inngest || strings.Contains(e.Program.Source, "inngest.createFunction") // its client may be in a package
}

func (e *entry) leadsTo(other *entry) bool {
	return e != other && other.imports != nil && slices.Contains(e.imports, other.imports[0])
}

// packageOf returns the nearest folder above a file that has a package.json, or else the current one.
func packageOf(file, absolute string) string {
	for ; absolute != filepath.Dir(absolute); absolute = filepath.Dir(absolute) {
		if file = filepath.Join(file, ".."); exists(filepath.Join(file, "package.json")) {
			return file
		}
	}
	return "."
}

// functionsIn returns each Inngest function in a project once, and the files that may have more but can't be loaded.
func (v *verification) functionsIn(ctx context.Context, pool *lab.Pool, dir string) (functions, unloaded []*target, err error) {
	switch r := v.runner; {
	case v.from != "" || r.Runtime == lab.Goja:
		return nil, nil, errors.New("--from and --runtime goja need a file, not a folder")
	case r.Function == "" && (r.Input != nil || len(r.Results) > 0 || len(v.search.Events) > 0):
		return nil, nil, errors.New("--input, --result and --send are for one function: add --function, or name its file")
	}
	defer showWait("Looking for Inngest functions")()
	entries, err := entriesIn(ctx, dir)
	opts, optionsErr := v.verifyOptions(ctx, lab.Program{})
	if err = cmp.Or(err, optionsErr); err != nil {
		return nil, nil, err
	}
	var listing sync.WaitGroup
	for _, e := range entries {
		opts.Program, opts.Runtime, opts.Dir = e.Program, lab.Node, cmp.Or(v.search.Dir, packageOf(e.file, e.Program.Path))
		if e.Options = opts; e.Err == nil {
			simulation := &lab.Simulation{Pool: pool, Local: e.Local, Online: e.Online}
			spec := lab.Spec{Program: e.Program, Runtime: lab.Node, Dir: e.Dir, Limits: e.Limits, Simulation: simulation}
			listing.Go(func() { e.functions, e.Err = e.Lab.Functions(ctx, spec) })
		}
	}
	listing.Wait()
	var known []string
	for i, e := range entries {
		if e.Function = ""; e.Err != nil && e.hidesFunctions(entries) {
			unloaded = append(unloaded, &e.target)
		}
		for _, id := range e.functions {
			hasIt := func(other *entry) bool {
				return slices.Contains(other.functions, id) && (e.leadsTo(other) || !e.defines && other.Dir == e.Dir)
			}
			if known = append(known, id); !slices.ContainsFunc(entries[:i], hasIt) && id == cmp.Or(opts.Function, id) {
				t := e.target
				t.Function, functions = id, append(functions, &t)
			}
		}
	}
	slices.SortStableFunc(functions, func(a, b *target) int { return cmp.Compare(a.file, b.file) })
	switch {
	case len(functions) > 0 && opts.Function != "":
		unloaded = nil
	case len(functions)+len(unloaded) > 0:
	case known != nil:
		return nil, nil, &lessons.UnknownError{What: "function", Name: opts.Function, Known: slices.Compact(slices.Sorted(slices.Values(known)))}
	default:
		return nil, nil, fmt.Errorf("found no Inngest function in %s: no source file there calls createFunction or serve. For any other workflow, name its file", dir)
	}
	return functions, unloaded, ctx.Err()
}

// hidesFunctions reports whether an entry that failed may have functions that no other entry gave.
func (e *entry) hidesFunctions(entries []*entry) bool {
	imported := slices.DeleteFunc(slices.Clone(entries), func(other *entry) bool { return !e.leadsTo(other) })
	if !e.defines && len(imported) > 0 {
		return slices.ContainsFunc(imported, func(other *entry) bool { return errors.As(other.Err, new(*lab.Refusal)) }) // it exports none
	}
	return !slices.ContainsFunc(entries, func(other *entry) bool { return other.Err == nil && other.leadsTo(e) })
}
