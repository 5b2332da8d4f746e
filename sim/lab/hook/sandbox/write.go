package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"
)

// Each exported function here replaces the one of its name in os.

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
