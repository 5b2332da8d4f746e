package progress

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"reentry/lessons"
	"reentry/lessons/disk"
	"reentry/tracer/textfile"
)

// A Store is one learner's progress in one course. It is safe for concurrent use.
type Store struct {
	home   string
	path   string     // empty if it is kept in memory only
	saving sync.Mutex // held for a whole Save, so that mu never waits for the disk

	now      atomic.Pointer[record] // replaced under mu, and never changed in place
	language atomic.Pointer[lessons.Language]

	mu sync.Mutex
	// Save reapplies these changes to what is on disk, so that two instances add to each other's progress.
	unsaved []func(*record)
	aside   string // where a damaged file was put
	failure error  // of the last Save
}

// Open reads the progress kept under home. With an empty home it starts from
// nothing and saves nothing, which suits a presenter.
func Open(home string, c *lessons.Course) *Store {
	s := open(home, storedName(c)+".json")
	s.language.Store(new(c.Language))
	return s
}

func storedName(c *lessons.Course) string {
	if c.Pack == "" {
		return "course"
	}
	return "pack-" + c.Pack
}

func open(home, name string) *Store {
	s := &Store{home: home}
	s.now.Store(newRecord())
	if home == "" {
		return s
	}
	s.path = filepath.Join(home, "progress", name)
	if s.Save() != nil {
		if r, err := read(s.path); err == nil { // a home that cannot be written can still be read
			s.now.Store(r)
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
	r := s.now.Load().clone()
	edit(r)
	s.now.Store(r)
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
	s.unsaved = s.unsaved[len(edits):]
	for _, edit := range s.unsaved {
		edit(merged)
	}
	s.now.Store(merged)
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
	data, _ := json.MarshalIndent(r, "", "  ") // strings and integers always encode
	return r, disk.Replace(s.path, append(data, '\n'))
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
	return s.now.Load().clone(), nil
}

const (
	formatName    = "reentry-progress"
	formatVersion = 1
)

var errDamaged = errors.New("the file is damaged")

// A record is a progress file. It is keyed by names that outlast an edit of the course.
type record struct {
	stamp
	Lesson      string                    `json:"lesson,omitempty"` // the last visited
	Lessons     map[string]lessonRecord   `json:"lessons,omitempty"`
	Predictions map[string]string         `json:"predictions,omitempty"` // the chosen option's text
	Exercises   map[string]exerciseRecord `json:"exercises,omitempty"`
	Warned      []string                  `json:"warned,omitempty"` // packs' folders
	Language    lessons.Language          `json:"language,omitempty"`
}

type stamp struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
}

type lessonRecord struct {
	Beat  string   `json:"beat"`
	Index int      `json:"index"` // for when that beat is gone
	Seen  []string `json:"seen"`
}

type exerciseRecord struct {
	Passed bool `json:"passed,omitempty"`
	Hints  int  `json:"hints,omitempty"`
}

func newRecord() *record {
	return &record{
		stamp: stamp{formatName, formatVersion}, Lessons: map[string]lessonRecord{},
		Predictions: map[string]string{}, Exercises: map[string]exerciseRecord{},
	}
}

// clone copies the maps. The lists are shared, because they are never changed in place.
func (r record) clone() *record {
	r.Lessons, r.Predictions, r.Exercises = maps.Clone(r.Lessons), maps.Clone(r.Predictions), maps.Clone(r.Exercises)
	return &r
}

func read(path string) (*record, error) {
	r := newRecord()
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return r, nil
	} else if err != nil {
		return nil, err
	}
	data = textfile.TrimMark(data)
	var s stamp // read alone first, as a later version may give the rest another shape
	switch {
	case json.Unmarshal(data, &s) != nil || s.Format != formatName || s.Version < 1:
		return nil, errDamaged
	case s.Version > formatVersion:
		return nil, fmt.Errorf("%s: it is version %d, newer than this reentry reads (%d), and is left as it is", path, s.Version, formatVersion)
	case json.Unmarshal(data, r) != nil || r.Lessons == nil || r.Predictions == nil || r.Exercises == nil:
		return nil, errDamaged
	}
	return r, nil
}
