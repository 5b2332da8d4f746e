package main

import (
	"bytes"
	"io/fs"
	"os"
	"path"
	"testing"
)

func TestTheCopiesAreFresh(t *testing.T) {
	for folder := range folders {
		want, err := generate(os.DirFS("../../course"), folder)
		if err != nil {
			t.Fatal(err)
		}
		compiled := os.DirFS("../" + folder)
		for name, file := range want {
			if got, _ := fs.ReadFile(compiled, name); !bytes.Equal(got, file.Data) {
				t.Errorf("%s/%s is out of date: run go generate ./lessons/compiled", folder, name)
			}
		}
		_ = fs.WalkDir(compiled, ".", func(name string, _ fs.DirEntry, _ error) error {
			if path.Ext(name) == ".go" && want[name] == nil {
				t.Errorf("%s/%s is no longer in the course: run go generate ./lessons/compiled", folder, name)
			}
			return nil
		})
	}
}
