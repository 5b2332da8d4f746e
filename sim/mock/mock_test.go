package mock_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"reentry/sim/mock"
)

func TestAFileOfMocksOpensAsPeopleSaveIt(t *testing.T) {
	sample, err := os.ReadFile("testdata/v1.json")
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]string{
		string(sample): "",
		"\uFEFF" + strings.ReplaceAll(string(sample), "\n", "\r\n\r\n"):      "",
		strings.Replace(string(sample), `"answers"`, `"answer"`, 1):          `unknown field "answer"`,
		strings.Replace(string(sample), `"version": 1`, `"version": 2`, 1):   "version 2",
		strings.Replace(string(sample), `"status": "new"`, `status: new`, 1): "mocks.json:20: ",
	} {
		path := filepath.Join(t.TempDir(), "mocks.json")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		worlds, err := mock.ReadFile(path)
		if want == "" && (err != nil || string(worlds.Encode()) != string(sample)) || want != "" && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("got %v and %s, want %q from %s", err, worlds.Encode(), want, text)
		}
	}
}
