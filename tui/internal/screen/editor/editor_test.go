package editor

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"
	"pgregory.net/rapid"

	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
)

var named = map[string]rune{
	"left": tea.KeyLeft, "right": tea.KeyRight, "up": tea.KeyUp, "down": tea.KeyDown, "home": tea.KeyHome,
	"end": tea.KeyEnd, "pgup": tea.KeyPgUp, "pgdown": tea.KeyPgDown, "enter": tea.KeyEnter, "tab": tea.KeyTab,
	"backspace": tea.KeyBackspace, "delete": tea.KeyDelete, "space": tea.KeySpace,
}

func keyPress(name string) tea.KeyPressMsg {
	var k tea.KeyPressMsg
	if rest, found := strings.CutPrefix(name, "ctrl+"); found {
		name, k.Mod = rest, tea.ModCtrl
	}
	if rest, found := strings.CutPrefix(name, "shift+"); found {
		name, k.Mod = rest, k.Mod|tea.ModShift
	}
	if k.Code = named[name]; k.Code == 0 {
		k.Code, _ = utf8.DecodeRuneInString(name)
	}
	if k.Mod == 0 && (named[name] == 0 || name == "space") {
		k.Text = string(k.Code)
	}
	return k
}

// open returns an editor with its cursor at the ‸ in source.
func open(language, source string) *Editor {
	before, after, _ := strings.Cut(source, "‸")
	e := New(language, before+after)
	e.SetSize(20, 3)
	e.moveTo(position{}.after(before))
	return e
}

func (e *Editor) pressAll(keys string) {
	for name := range strings.FieldsSeq(keys) {
		e.Update(keyPress(name))
	}
}

func (e *Editor) withCursor() string {
	return e.lines.between(position{}, e.cursor) + "‸" + e.lines.between(e.cursor, e.lines.end())
}

func TestKeys(t *testing.T) {
	for name, c := range map[string]struct{ before, keys, want string }{
		"a tab stays a tab":         {"‸a", "tab", "\t‸a"},
		"indentation carries on":    {"\ta‸", "enter b", "\ta\n\tb‸"},
		"a block indents":           {"\tif a {‸", "enter b enter }", "\tif a {\n\t\tb\n\t}‸"},
		"a brace finds its block":   {"a {\n\tb {\n\t} c {\n\t}\n\t‸", "}", "a {\n\tb {\n\t} c {\n\t}\n}‸"},
		"brackets open up":          {"f(‸)", "enter", "f(\n\t‸\n)"},
		"no blanks are left behind": {"\ta‸", "enter enter", "\ta\n\n\t‸"},
		"lines join":                {"a\n‸b\nc", "backspace end delete", "ab‸c"},
		"an accent goes with it":    {"ae\u0301‸", "backspace", "a‸"},
		"words":                     {"‸sim.Step(ctx)", "ctrl+right ctrl+right ctrl+left", "sim.‸Step(ctx)"},
		"delete a word":             {"one two ‸", "ctrl+w", "one ‸"},
		"home is the code first":    {"\tab‸", "home x home home y", "y‸\txab"},
		"the column is kept":        {"abcd‸e\n\n步骤三", "down down", "abcde\n\n步骤‸三"},
		"pages":                     {"‸1\n2\n3\n4\n5\n6", "pgdown pgdown pgup", "1\n2\n‸3\n4\n5\n6"},
		"typing replaces":           {"a‸bc\nd", "shift+down x", "ax‸"},
		"cuts add up":               {"a‸\nb\nc\n", "ctrl+k ctrl+k down ctrl+v", "c\na\nb\n‸"},
		"a selection indents":       {"‸a\nb\nc", "shift+down shift+down tab tab shift+tab", "\ta\n\tb‸\nc"},
		"a line outdents":           {"\t\ta‸b", "shift+tab", "\ta‸b"},
		"undo takes a word":         {"‸", "a b space c d ctrl+z", "ab ‸"},
		"redo":                      {"‸", "a enter b ctrl+z ctrl+z ctrl+y", "a\n‸"},
		"an edit ends redo":         {"‸", "a ctrl+z b ctrl+y", "b‸"},
	} {
		e := open("go", c.before)
		e.pressAll(c.keys)
		if got := e.withCursor(); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestJavaScriptIndentsAsItsFileDoes(t *testing.T) {
	e := open("js", "f(() => {\n  if (a) {‸")
	e.pressAll("enter")
	if got, want := e.withCursor(), "f(() => {\n  if (a) {\n    ‸"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestPasteIsLiteralAndOneUndo(t *testing.T) {
	for _, lineBreak := range []string{"\n", "\r\n", "\r"} {
		e := open("go", "\t‸")
		e.Update(tea.PasteMsg{Content: "a {" + lineBreak + "\tb" + lineBreak})
		if got, want := e.withCursor(), "\ta {\n\tb\n‸"; got != want {
			t.Errorf("with %q got %q, want %q", lineBreak, got, want)
		}
		if e.pressAll("ctrl+z"); e.Text() != "\t" {
			t.Errorf("undo leaves %q", e.Text())
		}
	}
}

func TestSetTextKeepsThePlaceAndCanBeUndone(t *testing.T) {
	e := open("go", "a\n  b‸c")
	e.SetText("a\n\tbc\n")
	if got := e.withCursor(); got != "a\n\tb‸c\n" {
		t.Errorf("got %q", got)
	}
	if e.pressAll("ctrl+z"); e.withCursor() != "a\n  b‸c" {
		t.Errorf("undo leaves %q", e.withCursor())
	}
}

func TestViewScrollsBothWaysAndClicksLand(t *testing.T) {
	e := New("go", strings.Repeat("x\n", 20_000)+"\t步骤 := 12345678901234567890\nend")
	e.SetSize(20, 2)
	view := func() string {
		return strings.Join(e.View(theme.Theme{}, map[int]Mark{20_001: Error}, true), "\n")
	}
	e.GoTo(20_001, 0)
	if got, want := view(), " 20000 x            \n✗20001     步骤 := …"; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	e.Update(tea.MouseClickMsg{X: 14, Y: 1})
	if line, column := e.Cursor(); line != 20_001 || column != 7 {
		t.Errorf("a click on the second wide character lands at %d:%d", line, column)
	}
	if e.pressAll("end"); !strings.HasSuffix(view(), "✗20001 01234567890  ") {
		t.Errorf("the end of the line is not in view:\n%s", view())
	}
}

func anyInput() *rapid.Generator[tea.Msg] {
	keys := strings.Fields("a { } ( 步 \u0301 ` space enter tab shift+tab backspace delete left right up down home end " +
		"pgup pgdown shift+left shift+down shift+up ctrl+left ctrl+right ctrl+end ctrl+w ctrl+k ctrl+v ctrl+z ctrl+y")
	return rapid.Custom(func(t *rapid.T) tea.Msg {
		switch rapid.IntRange(0, 9).Draw(t, "kind") {
		case 7:
			return tea.PasteMsg{Content: rapid.SampledFrom([]string{"a\r\n\tb", "\x1b[2J", "/* 👍🏽", "\n\n\n"}).Draw(t, "paste")}
		case 8:
			return tea.MouseClickMsg{X: rapid.IntRange(-2, 30).Draw(t, "x"), Y: rapid.IntRange(-2, 9).Draw(t, "y")}
		default:
			return keyPress(rapid.SampledFrom(keys).Draw(t, "key"))
		}
	})
}

func TestAnyInputKeepsTheSizeAndCanBeUndone(t *testing.T) {
	const source = "func f() {\n\t步骤()\n}\n"
	rapid.Check(t, func(t *rapid.T) {
		e := New("go", source)
		width, height := rapid.IntRange(0, 30).Draw(t, "width"), rapid.IntRange(0, 6).Draw(t, "height")
		e.SetSize(width, height)
		for _, msg := range rapid.SliceOfN(anyInput(), 10, 60).Draw(t, "input") {
			e.Update(msg)
			if err := checkView(e, width, height); err != nil {
				t.Fatal(err)
			}
		}
		edited, changes := e.Text(), len(e.done)
		if e.pressAll(strings.Repeat("ctrl+z ", changes)); e.Text() != source || !utf8.ValidString(edited) {
			t.Fatalf("undoing all of %q leaves %q", edited, e.Text())
		}
		if e.pressAll(strings.Repeat("ctrl+y ", changes)); e.Text() != edited {
			t.Fatalf("redoing all gives %q, want %q", e.Text(), edited)
		}
	})
}

func checkView(e *Editor, width, height int) error {
	view := e.View(theme.Dark, nil, true)
	if len(view) != height {
		return fmt.Errorf("%d lines in a height of %d", len(view), height)
	}
	for _, line := range view {
		if text.Width(line) != width || strings.Contains(line, "\x1b[2J") {
			return fmt.Errorf("line %q is unsafe or not %d cells", line, width)
		}
	}
	if height > 0 && (e.cursor.row < e.top || e.cursor.row >= e.top+height) {
		return fmt.Errorf("row %d is out of view from row %d", e.cursor.row, e.top)
	}
	return nil
}
