package play

import (
	"slices"
	"testing"
)

func TestAnEditorsCommandIsSplitAsItWasMeant(t *testing.T) {
	for command, want := range map[string][]string{
		"code  --wait":                         {"code", "--wait"},
		`"/My Apps/subl" -w`:                   {"/My Apps/subl", "-w"},
		`/My\ Apps/subl -w`:                    {"/My Apps/subl", "-w"},
		`emacsclient -a '' -c`:                 {"emacsclient", "-a", "", "-c"},
		`vim --cmd='set ts="4"'`:               {"vim", `--cmd=set ts="4"`},
		`"C:\Program Files\np.exe" -multiInst`: {`C:\Program Files\np.exe`, "-multiInst"},
		`vim "open`:                            nil,
	} {
		if got, err := words(command); !slices.Equal(got, want) || (err != nil) != (want == nil) {
			t.Errorf("words(%s) = %q, %v; want %q", command, got, err, want)
		}
	}
}

func TestAMissingEditorIsNamed(t *testing.T) {
	l := newLearner(t)
	l.openFile(newFile(t, "a.js", script(1)))
	t.Setenv("VISUAL", "")
	t.Setenv("EDITOR", "")
	l.Do("e")
	l.sees("neither $VISUAL nor $EDITOR is set")
	t.Setenv("EDITOR", "no-such-editor --wait")
	l.Do("e")
	l.sees(`"no-such-editor"`)
}
