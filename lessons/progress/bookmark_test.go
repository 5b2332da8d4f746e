package progress

import (
	"os"
	"path/filepath"
	"testing"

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
		{`{"format":"reentry-talk","version":2,"lesson":{}}`, TalkPlace{}, TalkPlace{}},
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
