package progress

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"reentry/lessons"
	"reentry/lessons/internal/disk"
	"reentry/tracer/textfile"
)

var bookmarkStamp = stamp{"reentry-talk", 1}

// A TalkPlace identifies a slide of a talk by names that survive an edit of the course. The zero TalkPlace
// is the opening slide.
type TalkPlace struct {
	Lesson string `json:"lesson,omitempty"`
	Turn   int    `json:"turn,omitempty"`  // how often the agenda has shown that lesson before
	Beat   string `json:"beat,omitempty"`  // empty for a lesson's title and its exercises
	Slide  int    `json:"slide,omitempty"` // from the lesson's title, for when there is no such beat
}

type bookmarkRecord struct {
	stamp
	TalkPlace
}

// A Bookmark is the saved place in one talk. It is separate from the learner's progress, and is safe for
// concurrent use.
type Bookmark struct {
	path  string
	newer bool // the file is from a later version, and is left alone

	saving sync.Mutex // held for a whole Save, and guards saved
	saved  TalkPlace

	mu    sync.Mutex
	place TalkPlace
}

// OpenBookmark reads the place that dir keeps for an agenda, or with no name for
// the whole course. A file that is missing or damaged gives the opening.
func OpenBookmark(dir string, c *lessons.Course, agenda string) *Bookmark {
	name := "course"
	if c.Pack != "" {
		name = "pack-" + c.Pack
	}
	if agenda != "" {
		name += "+" + agenda
	}
	b := &Bookmark{path: filepath.Join(dir, name+".json")}
	var r bookmarkRecord
	data, _ := os.ReadFile(b.path)
	if json.Unmarshal(textfile.TrimMark(data), &r) == nil && r.stamp == bookmarkStamp {
		b.place, b.saved = r.TalkPlace, r.TalkPlace
	}
	b.newer = r.Format == bookmarkStamp.Format && r.Version > bookmarkStamp.Version
	return b
}

// Place returns where the talk stands.
func (b *Bookmark) Place() TalkPlace {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.place
}

// Move changes the place in memory.
func (b *Bookmark) Move(to TalkPlace) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.place = to
}

// Save writes the place, if it has moved. It waits for the disk.
func (b *Bookmark) Save() error {
	b.saving.Lock()
	defer b.saving.Unlock()
	place := b.Place()
	if place == b.saved {
		return nil
	}
	if b.newer {
		return fmt.Errorf("%s is from a newer reentry, and is left as it is", b.path)
	}
	if err := os.MkdirAll(filepath.Dir(b.path), 0o700); err != nil {
		return err
	}
	data, _ := json.Marshal(bookmarkRecord{bookmarkStamp, place}) // strings and integers always encode
	err := disk.Replace(b.path, append(data, '\n'))
	if err == nil {
		b.saved = place
	}
	return err
}
