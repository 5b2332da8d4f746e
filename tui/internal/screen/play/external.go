package play

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"unicode"
)

// EditorCommand returns the command that opens absolute paths in the learner's own
// editor. It uses no shell, so each path is one argument, whatever it contains.
func EditorCommand(paths ...string) (*exec.Cmd, error) {
	setting := cmp.Or(strings.TrimSpace(os.Getenv("VISUAL")), strings.TrimSpace(os.Getenv("EDITOR")))
	if setting == "" {
		return nil, errors.New("neither $VISUAL nor $EDITOR is set")
	}
	call, err := words(setting)
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(call[0], append(call[1:], paths...)...)
	return cmd, cmd.Err
}

// words splits a command at the spaces that are not quoted or escaped. Other
// backslashes stay, since Windows paths are made of them.
func words(command string) ([]string, error) {
	var (
		all   []string
		word  []rune
		begun bool // an empty pair of quotes is a word too
		quote rune
	)
	for _, r := range command + " " {
		switch {
		case quote != 0 && r == quote:
			quote = 0
		case quote != 0:
			word = append(word, r)
		case r == '"' || r == '\'':
			quote, begun = r, true
		case !unicode.IsSpace(r):
			word, begun = append(word, r), true
		case len(word) > 0 && word[len(word)-1] == '\\':
			word[len(word)-1] = r
		case begun:
			all, word, begun = append(all, string(word)), nil, false
		}
	}
	if begun {
		return nil, fmt.Errorf("the editor's command has an open quote or ends in a backslash: %s", command)
	}
	return all, nil
}
