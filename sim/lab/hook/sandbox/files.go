package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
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

func Create(name string) (*os.File, error) {
	return OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_TRUNC, 0o666)
}

func OpenFile(name string, flag int, perm fs.FileMode) (*os.File, error) {
	f := follow(name)
	if name == os.DevNull || name == "/dev/stdout" || name == "/dev/stderr" || flag == os.O_RDONLY && f.current() == f.real {
		return os.OpenFile(name, flag, perm)
	}
	return f.open(name, flag, perm)
}

// lenders keeps alive the files whose descriptors other files share. Collecting one would close the
// descriptor.
var lenders sync.Map

// open opens the copy, under the program's name for it.
func (f file) open(name string, flag int, perm fs.FileMode) (opened *os.File, err error) {
	open := func(path string) error {
		lender, err := os.OpenFile(path, flag, perm)
		if err == nil {
			lenders.Store(lender, nil)
			opened = os.NewFile(lender.Fd(), name)
		}
		return err
	}
	if flag == os.O_RDONLY {
		err = f.named("open", open(f.copy))
	} else {
		err = f.change("open", open)
	}
	return opened, err
}

func WriteFile(name string, data []byte, perm fs.FileMode) error {
	f, err := OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, perm)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	return errors.Join(err, f.Close())
}

func Mkdir(name string, perm fs.FileMode) error {
	f := entry(name)
	if exists(f.current()) {
		return f.named("mkdir", syscall.EEXIST)
	}
	return f.mkdir(perm)
}

func (f file) mkdir(perm fs.FileMode) error {
	return f.change("mkdir", func(path string) error { return os.Mkdir(path, perm) })
}

func MkdirAll(name string, perm fs.FileMode) error {
	if parent := filepath.Dir(filepath.Clean(name)); parent != name && !exists(follow(parent).current()) {
		if err := MkdirAll(parent, perm); err != nil {
			return err
		}
	}
	err := Mkdir(name, perm)
	if info, missing := Stat(name); missing == nil && info.IsDir() {
		return nil
	}
	return err
}

// temporary returns a random name, and a file that is reported by its pattern, which is the same in every
// schedule.
func temporary(dir, pattern string) (name string, f file) {
	if !strings.Contains(pattern, "*") {
		pattern += "*"
	}
	dir, star := cmp.Or(dir, os.TempDir()), strings.LastIndex(pattern, "*")
	name = filepath.Join(dir, fmt.Sprint(pattern[:star], rand.Uint64(), pattern[star+1:]))
	return name, fileAt(filepath.Join(dir, pattern), resolved(name))
}

func CreateTemp(dir, pattern string) (*os.File, error) {
	name, f := temporary(dir, pattern)
	return f.open(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
}

func MkdirTemp(dir, pattern string) (string, error) {
	name, f := temporary(dir, pattern)
	if err := f.mkdir(0o700); err != nil {
		return "", err
	}
	return name, nil
}

func Remove(name string) error {
	f := entry(name)
	info, err := os.Lstat(f.current())
	if err != nil {
		return f.named("remove", err)
	}
	if entries, _ := f.list(); info.IsDir() && len(entries) > 0 {
		return f.named("remove", syscall.ENOTEMPTY)
	}
	return RemoveAll(name)
}

func RemoveAll(name string) error {
	changing.Lock()
	defer changing.Unlock()
	f := entry(name)
	if !exists(f.current()) {
		return nil
	}
	if filepath.Base(name) == "." {
		return f.named("RemoveAll", syscall.EINVAL)
	}
	f.reporter()()
	return f.named("remove", cmp.Or(os.RemoveAll(f.copy), f.hide()))
}

func Rename(oldName, newName string) error {
	changing.Lock()
	defer changing.Unlock()
	from, to := entry(oldName), entry(newName)
	reportFrom, reportTo := from.reporter(), to.reporter()
	_, err := os.Lstat(from.current())
	if err == nil {
		err = cmp.Or(from.prepareAll(), to.prepare())
	}
	if err == nil {
		err = os.Rename(from.copy, to.copy)
	}
	if err != nil {
		return &os.LinkError{Op: "rename", Old: oldName, New: newName, Err: cmp.Or(errors.Unwrap(err), err)}
	}
	reportFrom()
	reportTo()
	return errors.Join(from.hide(), to.hide())
}

func Truncate(name string, size int64) error {
	return follow(name).change("truncate", func(path string) error { return os.Truncate(path, size) })
}

func Chmod(name string, mode fs.FileMode) error {
	return follow(name).change("chmod", func(path string) error { return os.Chmod(path, mode) })
}

func Chtimes(name string, accessed, modified time.Time) error {
	return follow(name).change("chtimes", func(path string) error { return os.Chtimes(path, accessed, modified) })
}
