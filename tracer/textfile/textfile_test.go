package textfile

import (
	"strings"
	"testing"
)

func TestEveryWayOfSavingGivesTheSameText(t *testing.T) {
	const clean = "é\n\n\"\uFEFF\"\n"
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	for _, saved := range []string{clean, crlf, byteOrderMark + clean, byteOrderMark + crlf} {
		text, err := Decode([]byte(saved))
		if text != clean || err != nil {
			t.Errorf("%q was read as %q, %v", saved, text, err)
		}
		if again := Encode(text, saved); again != saved {
			t.Errorf("%q was saved again as %q", saved, again)
		}
	}
	if text := Clean("a\rb\r"); text != "a\nb\n" {
		t.Errorf("a lone CR gave %q", text)
	}
}

func TestWhatIsNotUTF8IsRefusedWithItsCause(t *testing.T) {
	for saved, want := range map[string]string{
		"\xff\xfea\x00": "UTF-16", "\x00a\x00b": "UTF-16", "a\r\ncaf\xe9": "line 2 is not UTF-8",
	} {
		if _, err := Decode([]byte(saved)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", saved, err, want)
		}
	}
}
