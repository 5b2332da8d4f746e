package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Each exported function here replaces the one of its name in os or path/filepath.

func Open(name string) (*os.File, error) { return OpenFile(name, os.O_RDONLY, 0) }

func ReadFile(name string) ([]byte, error) {
	f := follow(name)
	data, err := os.ReadFile(f.current())
	return data, f.named("open", err)
}

func Stat(name string) (fs.FileInfo, error) {
	f := follow(name)
	if f.current() == f.real && f.real != f.copy {
		return os.Stat(name) // which keeps the name of a link
	}
	info, err := os.Stat(f.copy)
	return info, f.named("stat", err)
}

func Lstat(name string) (fs.FileInfo, error) {
	f := entry(name)
	info, err := os.Lstat(f.current())
	return info, f.named("lstat", err)
}

func ReadDir(name string) ([]fs.DirEntry, error) { return follow(name).list() }

func (f file) list() ([]fs.DirEntry, error) {
	entries, err := os.ReadDir(f.current())
	if f.current() != f.copy {
		written, _ := os.ReadDir(f.copy) // most folders have no copy
		entries = append(slices.DeleteFunc(entries, func(real fs.DirEntry) bool {
			inside := f.child(real.Name())
			return exists(inside.copy) || inside.isRemoved()
		}), written...)
		slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	}
	return entries, f.named("open", err)
}

// ReadDirInfo replaces ioutil.ReadDir.
func ReadDirInfo(name string) (infos []fs.FileInfo, _ error) {
	entries, err := ReadDir(name)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			infos = append(infos, info)
		}
	}
	return infos, err
}

// A folder is a file system that takes any path, also one that is absolute or has "..".
type folder string

func (d folder) path(name string) string                    { return filepath.Join(string(d), name) }
func (d folder) Stat(name string) (fs.FileInfo, error)      { return Stat(d.path(name)) }
func (d folder) ReadDir(name string) ([]fs.DirEntry, error) { return ReadDir(d.path(name)) }
func (d folder) Open(name string) (fs.File, error)          { return Open(d.path(name)) }

func DirFS(dir string) fs.FS { return folder(dir) }

func Glob(pattern string) ([]string, error) {
	matches, err := fs.Glob(folder(""), filepath.ToSlash(pattern))
	for i, match := range matches {
		matches[i] = filepath.FromSlash(match)
	}
	return matches, err
}

func WalkDir(root string, visit fs.WalkDirFunc) error {
	return fs.WalkDir(folder(""), filepath.ToSlash(root), func(path string, entry fs.DirEntry, err error) error {
		return visit(filepath.FromSlash(path), entry, err)
	})
}

func Walk(root string, visit filepath.WalkFunc) error {
	return WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		var info fs.FileInfo
		if err == nil {
			info, err = entry.Info()
		}
		return visit(path, info, err)
	})
}

func Chdir(dir string) error {
	f := follow(dir)
	return f.named("chdir", os.Chdir(f.current()))
}
