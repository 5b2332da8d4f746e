package internal_test

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"
)

// A letter is bound in one place, or else each of its bindings has the meaning that is given here.
func TestALetterHasOneMeaningOnEveryScreen(t *testing.T) {
	meanings := map[string]string{
		"r": "again|restart", "v": "view", "n": "next", "N": "previous", "V": "verify", "J": "Go.*JavaScript", "I": "invite|back to the slide", "q": "quit|leave",
		"h": "h/l", "l": "h/l|open", "j": "down|scroll|pick", "k": "up|scroll|pick", // the arrows, for vi users
	}
	binding, letter := regexp.MustCompile(`Bind\("[^"]*", "([^"]*)"((?:, "[^"]*")+)\)`), regexp.MustCompile(`"([a-zA-Z])"`)
	bound, screens := map[string][]string{}, os.DirFS("screen")
	err := fs.WalkDir(screens, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return err
		}
		source, err := fs.ReadFile(screens, name)
		for _, b := range binding.FindAllStringSubmatch(string(source), -1) {
			for _, key := range letter.FindAllStringSubmatch(b[2], -1) {
				if b[1] != "answer" && b[1] != "stay" { // an open question takes its options' letters, and the one about quitting takes n
					bound[key[1]] = append(bound[key[1]], b[1])
				}
			}
		}
		return err
	})
	if err != nil || len(bound) < 20 {
		t.Fatalf("found %d letters: %v", len(bound), err)
	}
	for key, all := range bound {
		for _, does := range all {
			if len(all) > 1 && (meanings[key] == "" || !regexp.MustCompile(meanings[key]).MatchString(does)) {
				t.Errorf("%s has several meanings: %q", key, all)
				break
			}
		}
	}
}
