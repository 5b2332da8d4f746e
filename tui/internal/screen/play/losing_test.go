package play

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	tea "charm.land/bubbletea/v2"
)

func TestOfSavesAtOneInstantOnlyTheFirstIsWritten(t *testing.T) {
	path := newFile(t, "a.js", script(0))
	for round := range 20 {
		var results [3]error
		var loaded, saved sync.WaitGroup
		loaded.Add(len(results))
		for i := range results {
			saved.Go(func() {
				doc := &document{path: path}
				err := doc.load()
				loaded.Done()
				loaded.Wait()
				results[i] = errors.Join(err, doc.save(script(1+round*len(results)+i)))
			})
		}
		saved.Wait()
		conflicts := 0
		for i, err := range results {
			if errors.Is(err, errChanged) {
				conflicts++
			} else {
				holds(t, path, script(1+round*len(results)+i))
			}
		}
		if conflicts != len(results)-1 {
			t.Fatalf("got %v, want one save and the rest conflicts", results)
		}
	}
	if left, _ := os.ReadDir(filepath.Dir(path)); len(left) != 1 {
		t.Errorf("the folder holds %v, want only the file", left)
	}
}

func TestWhatCouldNotBeOpenedIsNotPasted(t *testing.T) {
	l, path := newLearner(t), newFile(t, "a.js", script(1))
	l.openFile(path)
	l.sees("answer 1")
	l.Send(tea.PasteMsg{Content: strings.Repeat("// a long comment\n", 60_000)})
	l.sees("limit of 1 MB")
	l.lacks("unsaved")
	if doc := (&document{path: path + ".new.js"}); doc.save("\x00") == nil {
		t.Error("it saved what is not text")
	}
}
