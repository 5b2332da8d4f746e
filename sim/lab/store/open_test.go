package store

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"go.etcd.io/bbolt"

	"reentry/sim"
	"reentry/sim/testkit/sweep"
)

func read(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return data
}

func fileOf(t testing.TB, data []byte) string {
	t.Helper()
	path := newPath(t)
	must(t, os.WriteFile(path, data, 0o600))
	return path
}

// edited changes a database as another program would, keeping no free list.
func edited(t *testing.T, path string, edit func(*bbolt.Tx) error) string {
	t.Helper()
	db, err := bbolt.Open(path, 0o600, &bbolt.Options{NoFreelistSync: true})
	must(t, err)
	must(t, db.Update(edit))
	must(t, db.Close())
	return path
}

func wantRefusal(t *testing.T, path, want string) {
	t.Helper()
	m, err := Open(path)
	if err == nil {
		must(t, m.Close())
	}
	if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), path) {
		t.Fatalf("Open: %v, want an error with the path and %q", err, want)
	}
}

func TestRefusedFilesAreLeftAlone(t *testing.T) {
	whole, page := read(t, saved(t, sampleSteps)), os.Getpagesize()
	for name, tc := range map[string]struct{ path, want string }{
		"short text": {fileOf(t, []byte("package main\n")), "other kind of file"},
		"long text":  {fileOf(t, bytes.Repeat([]byte("package main\n"), 9000)), "other kind of file"},
		"one page":   {fileOf(t, whole[:page]), "cut short"},
		"three":      {fileOf(t, whole[:3*page]), "cut short"},
		"altered":    {fileOf(t, bytes.ReplaceAll(whole, []byte(`"repeat":1`), []byte(`"repeat":2`))), "checksum"},
		"foreign": {edited(t, newPath(t), func(tx *bbolt.Tx) error {
			_, err := tx.CreateBucket(stepsBucket)
			return err
		}), "another program's"},
		"newer": {edited(t, saved(t, nil), func(tx *bbolt.Tx) error {
			return tx.Bucket(headBucket).Put(versionKey, []byte("3"))
		}), "format version 3"},
		"lost step": {edited(t, saved(t, sampleSteps), func(tx *bbolt.Tx) error {
			key, _ := tx.Bucket(stepsBucket).Cursor().First()
			return tx.Bucket(stepsBucket).Delete(key)
		}), "steps are missing"},
	} {
		t.Run(name, func(t *testing.T) {
			before := read(t, tc.path)
			wantRefusal(t, tc.path, tc.want)
			if !bytes.Equal(read(t, tc.path), before) {
				t.Error("the file changed")
			}
		})
	}
}

func TestPathsThatAreNoFile(t *testing.T) {
	wantRefusal(t, t.TempDir(), "it is a folder")
	wantRefusal(t, filepath.Join(t.TempDir(), "gone", "memo.db"), "there is no folder")
}

func TestUnfinishedFilesOpen(t *testing.T) {
	blank := newPath(t)
	db, err := bbolt.Open(blank, 0o600, nil)
	must(t, err)
	must(t, db.Close())
	for _, path := range []string{fileOf(t, nil), blank} {
		m := mustOpen(t, path)
		must(t, m.SaveState(sampleState))
		must(t, m.Close())
		wantContents(t, mustOpen(t, path), nil)
	}
}

func TestOneOfSeveralCreatorsWins(t *testing.T) {
	path := newPath(t)
	memos := make(chan *Memo, 4)
	var group sync.WaitGroup
	for range cap(memos) {
		group.Go(func() {
			if m, err := Open(path); err == nil {
				memos <- m
			} else if !strings.Contains(err.Error(), "another process is using it") {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if len(memos) != 1 {
		t.Fatalf("%d hold the memo at once", len(memos))
	}
	must(t, (<-memos).Close())
	if files, _ := os.ReadDir(filepath.Dir(path)); len(files) != 1 {
		t.Errorf("the folder holds %v", files)
	}
}

func manySteps() (steps []step) {
	for i := range 200 {
		steps = append(steps, step{sim.Key{ID: "item", Repeat: i}, sim.Record{Value: json.RawMessage(strconv.Itoa(i))}})
	}
	return steps
}

func TestPagesThatWouldLoopAreRefused(t *testing.T) {
	m := mustOpen(t, saved(t, manySteps()))
	var root int
	must(t, m.db.View(func(tx *bbolt.Tx) error { root = int(tx.Bucket(stepsBucket).Root()); return nil }))
	must(t, m.Close())
	start := root * os.Getpagesize()

	ownChild := read(t, m.path)
	binary.NativeEndian.PutUint64(ownChild[start+linksAt+childAt:], uint64(root))
	wantRefusal(t, fileOf(t, ownChild), "do not add up")

	endless := read(t, m.path)
	binary.NativeEndian.PutUint32(endless[start+overflowAt:], 1<<30)
	wantRefusal(t, fileOf(t, endless), "do not add up")

	// The empty ledger lies within its parent's page, after its name. Pages that are free have it too.
	ledger := slices.Concat(effectsBucket, make([]byte, bucketSize+flagsAt))
	ownPage := bytes.ReplaceAll(read(t, m.path), binary.NativeEndian.AppendUint16(slices.Clone(ledger), leafFlag), binary.NativeEndian.AppendUint16(ledger, branchFlag))
	wantRefusal(t, fileOf(t, ownPage), "do not add up")
}

// Damage may miss all that is in use. If it does not, it must be reported.
func TestDamageNeverGivesWrongSteps(t *testing.T) {
	steps := manySteps()
	whole, page := read(t, saved(t, steps)), os.Getpagesize()
	random := rand.New(rand.NewPCG(1, 2))
	folder, refused := t.TempDir(), 0
	for i := range sweep.Of(60, 300) {
		data := bytes.Clone(whole)
		// bbolt takes a bad header page for a torn write, and uses the other one.
		start := (2 + random.IntN(len(data)/page-2)) * page
		at := start + random.IntN([]int{16, 128, page - 8}[i%3])
		for j := range 1 + random.IntN(8) {
			data[at+j] = byte(random.Uint32())
		}
		path := filepath.Join(folder, strconv.Itoa(i))
		must(t, os.WriteFile(path, data, 0o600))
		m, err := Open(path)
		if err != nil {
			refused++
			if !bytes.Equal(read(t, path), data) {
				t.Fatalf("damage at %d: the file changed", at)
			}
			continue
		}
		wantContents(t, m, steps)
		m.db.NoSync = true
		must(t, m.Save(sim.Key{ID: "more"}, sim.Record{}))
		must(t, m.Close())
	}
	if refused == 0 {
		t.Error("no damage was noticed")
	}
}
