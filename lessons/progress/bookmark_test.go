package progress

import (
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"time"

	"reentry/lessons"
)

func TestABookmarkReadsVersion1AndLeavesALaterOneAlone(t *testing.T) {
	const sample = `{"format":"reentry-talk","version":1,"lesson":"gc","turn":1,"beat":"beat main start #1","slide":3}` + "\n"
	stored, moved := TalkPlace{Lesson: "gc", Turn: 1, Beat: "beat main start #1", Slide: 3}, TalkPlace{Lesson: "park"}
	for _, c := range []struct {
		file          string
		before, after TalkPlace
	}{
		{sample, stored, moved},
		{"\ufeff" + sample + "\r\n", stored, moved},
		{sample[:40], TalkPlace{}, moved},
		{`{"format":"reentry-talk","version":3,"lesson":{}}`, TalkPlace{}, TalkPlace{}},
	} {
		dir, pack := t.TempDir(), &lessons.Course{Pack: "mine"}
		if err := os.WriteFile(filepath.Join(dir, "pack-mine+talk.json"), []byte(c.file), 0o644); err != nil {
			t.Fatal(err)
		}
		b := OpenBookmark(dir, pack, "talk")
		before := b.Place()
		b.Move(moved)
		err := b.Save()
		if after := OpenBookmark(dir, pack, "talk").Place(); before != c.before || after != c.after || (err == nil) != (after == moved) {
			t.Errorf("%q gives %v, and after a save (%v) %v", c.file, before, err, after)
		}
		if other := OpenBookmark(dir, pack, "").Place(); other != (TalkPlace{}) {
			t.Errorf("another agenda is at %v", other)
		}
	}
}

func TestABookmarkReadsVersion2AndKeepsItsRoom(t *testing.T) {
	const sample = `{"format":"reentry-talk","version":2,"lesson":"gc","room":{"opened":"2027-01-02T03:04:05Z","port":8080,` +
		`"secret":"abcdefghijklmnop","votes":{"q":{"options":3,"byVoter":{"V":2},"closed":true}}}}`
	want := TalkRoom{time.Date(2027, 1, 2, 3, 4, 5, 0, time.UTC), 8080, "abcdefghijklmnop", map[string]TalkVotes{"q": {3, map[string]int{"V": 2}, true}}}
	dir, course := t.TempDir(), &lessons.Course{}
	if err := os.WriteFile(filepath.Join(dir, "course.json"), []byte(sample), 0o644); err != nil {
		t.Fatal(err)
	}
	b := OpenBookmark(dir, course, "")
	before := b.Place()
	b.Move(TalkPlace{Lesson: "park"})
	err := b.Save()
	if got := OpenBookmark(dir, course, "").Room(); err != nil || before.Lesson != "gc" || !reflect.DeepEqual(got, want) {
		t.Errorf("it was at %v, and after a save (%v) the room is %v", before, err, got)
	}
}
