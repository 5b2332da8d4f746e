package builddir

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestKeepDeletesOnlyWhatIsOldAndItsOwn(t *testing.T) {
	home := t.TempDir()
	dir, err := Open(home, Engine{})
	if err != nil {
		t.Fatal(err)
	}
	kept := map[string]bool{}
	create := func(name string, age time.Duration, stays bool) string {
		path := filepath.Join(string(dir), name)
		if err := errors.Join(os.MkdirAll(path, 0o700), os.Chtimes(path, time.Time{}, time.Now().Add(-age))); err != nil {
			t.Fatal(err)
		}
		kept[path] = stays
		return path
	}
	for i := range maxBuilt + 2 {
		create(fmt.Sprint("built/", i), inUseFor+time.Duration(i+1)*time.Minute, i < maxBuilt)
	}
	create(programs+"/killed", 2*inUseFor, false)
	create(programs+"/compiling", time.Minute, true)
	create("../0123456789ab/"+programs, 2*inUseFor, false)
	create("../ba9876543210/"+programs, time.Minute, true)
	create("../browser/"+programs, 2*inUseFor, true)
	if err := dir.Keep("new", create(programs+"/new", 0, false)); err != nil {
		t.Fatal(err)
	}
	for path, want := range kept {
		if _, err := os.Stat(path); (err == nil) != want {
			t.Errorf("%s: got %v, want it kept: %t", path, err, want)
		}
	}
	if _, built := dir.Executable("new"); !built {
		t.Error("the new executable was not kept")
	}
}
