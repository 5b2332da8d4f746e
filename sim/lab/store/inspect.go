package store

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"runtime/debug"
	"syscall"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

func damaged(how string) error { return fmt.Errorf("it is damaged: %s", how) }

// inspect reads the whole file in read-only mode. Opened for writing,
// bbolt may alter another program's file, and it trusts every page.
func inspect(path string) error {
	if err := view(path, false, checkContents); err != nil {
		return err
	}
	// Only a file that is known to be intact can have its free list loaded.
	return view(path, true, checkPages)
}

func checkContents(tx *bbolt.Tx) error {
	file, err := os.Open(tx.DB().Path())
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if info.Size() < tx.Size() {
		return damaged("it was cut short")
	}
	if isBlank(tx) {
		return nil
	}
	if err := checkTrees(tx, file); err != nil {
		return err
	}
	_, err = readContents(tx)
	return err
}

// view runs check on the file. On a damaged page, bbolt panics or reads outside
// its memory map.
func view(path string, freeList bool, check func(*bbolt.Tx) error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if recover() != nil {
			err = damaged("a page is unreadable")
		}
	}()
	db, err := bbolt.Open(path, 0, &bbolt.Options{ReadOnly: true, PreLoadFreelist: freeList, Timeout: lockTimeout})
	switch {
	case err == nil:
	case errors.Is(err, bolterrors.ErrTimeout), errors.As(err, new(syscall.Errno)), errors.As(err, new(*fs.PathError)):
		return err
	case errors.Is(err, bolterrors.ErrInvalid):
		return errors.New("it is some other kind of file, or its start is lost")
	default:
		return damaged("it was cut short, or its header is unreadable")
	}
	defer func() { _ = db.Close() }()
	return db.View(check)
}

// bbolt trusts each page's length and links, so one wrong byte can make it loop
// until memory runs out. Its API has no safe way to find that: a cursor can't be
// interrupted, Tx.Check follows the same links, and Tx.Page doesn't show them.
// So the code below reads bbolt's page layout itself, before bbolt walks any tree.
// The work is bounded by the size of the file.

var errPages = damaged("its pages do not add up")

// Where a page keeps its links, in bbolt's format.
const (
	flagsAt, countAt, overflowAt, linksAt = 8, 10, 12, 16
	linkSize, childAt                     = 16, 8
	branchFlag, leafFlag                  = 1, 2
	bucketFlag, bucketSize                = 1, 16
)

// isLeaf reports whether a page is a leaf whose keys and values lie within it. Each
// inline bucket in it must be a leaf too, because a branch there would be its own child.
func isLeaf(page []byte) bool {
	if len(page) < linksAt || binary.NativeEndian.Uint16(page[flagsAt:]) != leafFlag {
		return false
	}
	number := func(at int) int { return int(binary.NativeEndian.Uint32(page[at:])) }
	for i := range int(binary.NativeEndian.Uint16(page[countAt:])) {
		link := linksAt + i*linkSize
		if link+linkSize > len(page) {
			return false
		}
		flags, offset, keySize, valueSize := number(link), number(link+4), number(link+8), number(link+12)
		start := link + offset + keySize
		if offset < linkSize || start+valueSize > len(page) {
			return false
		}
		value := page[start : start+valueSize]
		if flags&bucketFlag != 0 && (len(value) < bucketSize || binary.NativeEndian.Uint64(value) == 0 && !isLeaf(value[bucketSize:])) {
			return false
		}
	}
	return true
}

// checkTrees makes sure that no page of the memo's trees is reached twice.
func checkTrees(tx *bbolt.Tx, file io.ReaderAt) error {
	size := tx.DB().Info().PageSize
	seen := map[uint64]bool{}
	var isTree func(id uint64) bool
	isTree = func(id uint64) bool {
		page := make([]byte, size)
		if _, err := file.ReadAt(page, int64(id)*int64(size)); err != nil || seen[id] {
			return false
		}
		seen[id] = true
		if binary.NativeEndian.Uint16(page[flagsAt:]) != branchFlag {
			length := int64(size) * (1 + int64(binary.NativeEndian.Uint32(page[overflowAt:])))
			if length > tx.Size() {
				return false
			}
			page = make([]byte, length)
			_, err := file.ReadAt(page, int64(id)*int64(size))
			return err == nil && isLeaf(page)
		}
		links := int(binary.NativeEndian.Uint16(page[countAt:]))
		for i := range links {
			at := linksAt + i*linkSize + childAt
			if at >= size || !isTree(binary.NativeEndian.Uint64(page[at:])) {
				return false
			}
		}
		return links > 0
	}
	if !isTree(uint64(tx.Cursor().Bucket().Root())) {
		return errPages
	}
	if tx.Bucket(headBucket) == nil {
		return nil // another program's file, which is read no further
	}
	for _, name := range [][]byte{headBucket, stepsBucket, effectsBucket} {
		// A small bucket lies within its parent's page, and has no root.
		if b := tx.Bucket(name); b != nil && b.Root() != 0 && !isTree(uint64(b.Root())) {
			return errPages
		}
	}
	return nil
}

// checkPages finds the damage that would otherwise show only in a later write.
func checkPages(tx *bbolt.Tx) (err error) {
	pages := int(tx.Size()) / tx.DB().Info().PageSize
	free := 0
	for id := 2; id < pages; id++ {
		page, err := tx.Page(id)
		if err != nil {
			return err
		}
		if page.Type == "free" {
			free++
		} else if id += page.OverflowCount; id >= pages {
			return errPages
		}
	}
	if free != tx.DB().Stats().FreePageN {
		return errPages
	}
	for range tx.Check(bbolt.WithKVStringer(unquoted{})) {
		err = errPages
	}
	return err
}

// unquoted keeps bbolt's checker from reading a key whose length is damaged.
type unquoted struct{}

func (unquoted) KeyToString([]byte) string   { return "" }
func (unquoted) ValueToString([]byte) string { return "" }
