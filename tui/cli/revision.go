package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"reentry/sim/lab"
)

// A repository runs git in one folder, and keeps the first error.
type repository struct {
	ctx context.Context
	dir string
	env []string
	err error
}

func (r *repository) git(input string, args ...string) string {
	if r.err != nil {
		return ""
	}
	git := exec.CommandContext(r.ctx, "git", args...)
	git.Dir, git.Env, git.Stdin = r.dir, append(os.Environ(), r.env...), strings.NewReader(input)
	out, err := git.Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		err = errors.New(strings.TrimSpace(string(failed.Stderr)))
	}
	r.err = err
	return string(out)
}

func (r *repository) files(options ...string) []string {
	listed := r.git("", append([]string{"ls-files", "-z"}, options...)...)
	return strings.FieldsFunc(listed, func(c rune) bool { return c == 0 })
}

// oldProgram reads the file that --from names, or else the program's own file at that revision.
// If that imports files, its Path is in a scratch copy of the repository at the revision.
func (a *app) oldProgram(ctx context.Context, program lab.Program) (lab.Program, error) {
	if exists(a.from) || isProgramFile(a.from) {
		return lab.ReadProgram(a.from)
	}
	repo := &repository{ctx: ctx, dir: filepath.Dir(program.Path)}
	program.Source = repo.git("", "show", "--end-of-options", a.from+":./"+program.File)
	if repo.err != nil {
		return program, fmt.Errorf("%q is not a file, and git can't find %s at that revision: %w", a.from, program.File, repo.err)
	}
	imports := strings.Contains(program.Source, "from") || strings.Contains(program.Source, "import") || strings.Contains(program.Source, "require")
	if lab.Language(program.File) != "js" || !imports {
		return program, nil
	}
	if a.scratch, repo.err = os.MkdirTemp("", "reentry-old-"); repo.err == nil {
		within := strings.TrimSuffix(repo.git("", "rev-parse", "--show-prefix"), "\n")
		repo.dir = strings.TrimSuffix(repo.git("", "rev-parse", "--show-toplevel"), "\n")
		program.Path = filepath.Join(repo.copyTo(a.scratch, a.from), within, program.File)
	}
	return program, repo.err
}

// copyTo writes out a revision's code, and links to the current files for everything else, such as node_modules.
func (r *repository) copyTo(scratch, revision string) (top string) {
	top = filepath.Join(scratch, "tree")
	others := r.files("--others", "--directory")
	r.env = []string{"GIT_INDEX_FILE=" + filepath.Join(scratch, "index")} // so that the user's is left alone
	r.git("", "read-tree", "--end-of-options", revision)
	tracked := r.files()
	code := slices.DeleteFunc(slices.Clone(tracked), func(name string) bool { return lab.Language(name) != "js" && path.Ext(name) != ".json" })
	r.git(strings.Join(code, "\x00"), "checkout-index", "-z", "--stdin", "--prefix="+filepath.ToSlash(top)+"/")

	// A link fails where the revision has its own. One that is missed shows as an import that is not found.
	for _, name := range slices.Concat(tracked, others) {
		link := filepath.Join(top, name)
		if !leadsOut(top, filepath.Dir(filepath.Clean(name))) {
			_ = cmp.Or(os.MkdirAll(filepath.Dir(link), 0o700), os.Symlink(filepath.Join(r.dir, name), link))
		}
	}
	for dir := r.dir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if above := filepath.Join(filepath.Dir(dir), "node_modules"); exists(above) {
			_ = os.Symlink(above, filepath.Join(scratch, "node_modules"))
			break
		}
	}
	return top
}

// leadsOut reports whether a folder under top passes through a link, and so is the user's own.
func leadsOut(top, dir string) bool {
	for ; dir != "."; dir = filepath.Dir(dir) {
		if info, err := os.Lstat(filepath.Join(top, dir)); err == nil && !info.IsDir() {
			return true
		}
	}
	return false
}
