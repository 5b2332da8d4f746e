package main

import (
	"bytes"
	"io/fs"
	"os"
	"path"
	"strings"
	"testing"
)

func TestTheCopiesAreFresh(t *testing.T) {
	want, err := generate(os.DirFS("../../course"))
	if err != nil {
		t.Fatal(err)
	}
	compiled := os.DirFS("..")
	for name, file := range want {
		if got, _ := fs.ReadFile(compiled, name); !bytes.Equal(got, file.Data) {
			t.Errorf("%s is out of date: run go generate ./lessons/compiled", name)
		}
	}
	_ = fs.WalkDir(compiled, ".", func(name string, _ fs.DirEntry, _ error) error {
		if folder, _, _ := strings.Cut(name, "/"); (folder == copies || folder == byLine) && path.Ext(name) == ".go" && want[name] == nil {
			t.Errorf("%s is no longer in the course: run go generate ./lessons/compiled", name)
		}
		return nil
	})
}
