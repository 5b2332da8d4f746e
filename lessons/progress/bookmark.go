package progress

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"reentry/lessons"
	"reentry/lessons/disk"
	"reentry/tracer/textfile"
)

// Version 2 added the room.
var bookmarkStamp = stamp{"reentry-talk", 2}

// A TalkPlace identifies a slide of a talk by names that survive an edit of the course. The zero TalkPlace
// is the opening slide.
type TalkPlace struct {
	Lesson string `json:"lesson,omitempty"`
	Turn   int    `json:"turn,omitempty"`  // how often the agenda has shown that lesson before
	Beat   string `json:"beat,omitempty"`  // empty for a lesson's title and its exercises
	Slide  int    `json:"slide,omitempty"` // from the lesson's title, for when there is no such beat
}

// A TalkRoom is what an audience needs to rejoin a talk after the presenter restarts.
type TalkRoom struct {
	Opened time.Time            `json:"opened"` // when the presenter last started
	Port   int                  `json:"port"`
	Secret string               `json:"secret"`
	Votes  map[string]TalkVotes `json:"votes,omitempty"` // by question
}

// TalkVotes are the votes on one question.
type TalkVotes struct {
	Options int            `json:"options"`
	ByVoter map[string]int `json:"byVoter"`
	Closed  bool           `json:"closed,omitempty"`
}

type bookmarkRecord struct {
	stamp
	TalkPlace
	Room TalkRoom `json:"room,omitzero"`
}

// A Bookmark is the saved place in one talk. It is separate from the learner's progress, and is safe for
// concurrent use.
type Bookmark struct {
	path  string
	newer bool // the file is from a later version, and is left alone

	saving sync.Mutex // held for a whole Save, and guards saved
	saved  []byte

	place atomic.Pointer[TalkPlace]
	room  atomic.Pointer[func() TalkRoom]
}

// OpenBookmark reads the place that dir keeps for an agenda, or with no name for
// the whole course. A file that is missing or damaged gives the opening.
func OpenBookmark(dir string, c *lessons.Course, agenda string) *Bookmark {
	name := storedName(c)
	if agenda != "" {
		name += "+" + agenda
	}
	b := &Bookmark{path: filepath.Join(dir, name+".json")}
	var r bookmarkRecord
	data, _ := os.ReadFile(b.path)
	err := json.Unmarshal(textfile.TrimMark(data), &r)
	ours := r.Format == bookmarkStamp.Format
	if b.newer = ours && r.Version > bookmarkStamp.Version; err != nil || !ours || b.newer {
		r = bookmarkRecord{}
	}
	b.Move(r.TalkPlace)
	b.Track(func() TalkRoom { return r.Room })
	b.saved = b.encode()
	return b
}

func (b *Bookmark) encode() []byte {
	data, _ := json.Marshal(bookmarkRecord{bookmarkStamp, b.Place(), b.Room()}) // every field always encodes
	return append(data, '\n')
}

// Room returns the talk's room, which is zero if it has never had one.
func (b *Bookmark) Room() TalkRoom { return (*b.room.Load())() }

// Track makes each Save store what room returns at that time.
func (b *Bookmark) Track(room func() TalkRoom) { b.room.Store(&room) }

// Place returns where the talk stands.
func (b *Bookmark) Place() TalkPlace { return *b.place.Load() }

// Move changes the place in memory.
func (b *Bookmark) Move(to TalkPlace) { b.place.Store(&to) }

// Save writes the place and the room, if either has changed. It waits for the disk.
func (b *Bookmark) Save() error {
	b.saving.Lock()
	defer b.saving.Unlock()
	data := b.encode()
	if bytes.Equal(data, b.saved) {
		return nil
	}
	if b.newer {
		return fmt.Errorf("%s is from a newer reentry, and is left as it is", b.path)
	}
	if err := os.MkdirAll(filepath.Dir(b.path), 0o700); err != nil {
		return err
	}
	err := disk.Replace(b.path, data)
	if err == nil {
		b.saved = data
	}
	return err
}
