package progress

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"reentry/lessons"
	"reentry/lessons/internal/disk"
)

// A Store is one learner's progress in one course. It is safe for concurrent use.
type Store struct {
	home   string
	path   string     // empty if it is kept in memory only
	saving sync.Mutex // held for a whole Save, so that mu never waits for the disk

	mu       sync.Mutex
	now      *record
	language lessons.Language
	// Save reapplies these changes to what is on disk, so that two instances add to each other's progress.
	unsaved []func(*record)
	aside   string // where a damaged file was put
	failure error  // of the last Save
}

// Open reads the progress kept under home. With an empty home it starts from
// nothing and saves nothing, which suits a presenter.
func Open(home string, c *lessons.Course) *Store {
	name := "course.json"
	if c.Pack != "" {
		name = "pack-" + c.Pack + ".json"
	}
	s := open(home, name)
	s.language = c.Language
	return s
}

func open(home, name string) *Store {
	s := &Store{home: home, now: newRecord()}
	if home == "" {
		return s
	}
	s.path = filepath.Join(home, "progress", name)
	if s.Save() != nil {
		if r, err := read(s.path); err == nil { // a home that cannot be written can still be read
			s.now = r
		}
	}
	return s
}

// Notice returns what the learner should be told, in plain text: that progress
// cannot be saved, or that a damaged file was set aside. It is usually empty.
func (s *Store) Notice() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	var sentences []string
	if s.failure != nil {
		sentences = append(sentences, fmt.Sprintf("Progress can't be saved: %v.", s.failure))
	}
	if s.aside != "" {
		sentences = append(sentences, fmt.Sprintf("The progress file was damaged, and is set aside as %s.", s.aside))
	}
	return strings.Join(sentences, " ")
}

func (s *Store) change(edit func(*record)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	edit(s.now)
	if s.path != "" {
		s.unsaved = append(s.unsaved, edit)
	}
}

// Save writes the changes so far, and merges those of other instances. It waits for the disk, so a screen
// calls it in the background. After an error, the changes are kept for the next try.
func (s *Store) Save() error {
	if s.path == "" {
		return nil
	}
	s.saving.Lock()
	defer s.saving.Unlock()
	s.mu.Lock()
	edits := slices.Clip(s.unsaved)
	s.mu.Unlock()

	merged, err := s.merge(edits)

	s.mu.Lock()
	defer s.mu.Unlock()
	if s.failure = err; err != nil {
		return fmt.Errorf("progress can't be saved: %w", err)
	}
	s.now, s.unsaved = merged, s.unsaved[len(edits):]
	for _, edit := range s.unsaved {
		edit(s.now)
	}
	return nil
}

func (s *Store) merge(edits []func(*record)) (*record, error) {
	unlock, err := disk.Lock(filepath.Dir(s.path))
	if err != nil {
		return nil, err
	}
	defer unlock()
	r, err := read(s.path)
	if errors.Is(err, errDamaged) {
		r, err = s.rescue()
	} else if len(edits) == 0 {
		return r, err
	}
	if err != nil {
		return nil, err
	}
	for _, edit := range edits {
		edit(r)
	}
	return r, write(s.path, r)
}

// rescue sets a damaged file aside, and returns a copy of what is in memory.
func (s *Store) rescue() (*record, error) {
	aside, err := disk.Keep(s.path, "damaged", nil) // which claims a free name
	if err != nil {
		return nil, err
	}
	if err := os.Rename(s.path, aside); err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.aside = aside
	return decode(s.now.encode())
}
