package source

import "testing"

func TestOnlyAChangeOfCodeChangesADeclaration(t *testing.T) {
	given := map[string]string{
		"a.go": "package a\nvar limit = 3\nfunc pay(n int) (string, error) {\n\treturn \"a b\", nil\n}\n",
		"a.js": "let limit = 3;\nasync function pay(n) {\n  return \"a b\";\n}\n",
	}
	for _, c := range []struct {
		file, text string
		same       bool
	}{
		{"a.go", "\ufeffpackage a\r\n// Pay.\r\nfunc pay(\r\nn int,\r\n) (string, error) { /* so */ return \"a b\", nil }\r\nvar (\r\nlimit=3\r\nmine=1\r\n)", true},
		{"a.go", "package a\nvar limit = 3\nfunc pay(n int) (string, error) { return \"a  b\", nil }", false},
		{"a.go", "package a\nvar limit = 4\nfunc pay(n int) (string, error) { return \"a b\", nil }", false},
		{"a.js", "\ufeff// Pay.\r\nexport async function pay(n,) { /*! so */ return ('a b') }\r\nlet mine = 1, limit=3\r\n", true},
		{"a.js", "let limit = 4; async function pay(n) { return 'a b' }", false},
		{"a.js", "let limit = 3; async function pay(n) { return 'a  b' }", false},
		{"a.js", "let limit = 3; function pay(n) { return 'a b' }", false},
		{"a.js", given["a.js"] + "async function pay(n) { return 1 }", false},
	} {
		was, is := Declarations(c.file, given[c.file]), Declarations(c.file, c.text)
		if same := was["pay"] == is["pay"] && was["limit"] == is["limit"]; same != c.same || is["pay"] == "" {
			t.Errorf("%q gives %q against %q", c.text, is, was)
		}
	}
}

func TestASwapIgnoresLayoutAndKeepsLineNumbers(t *testing.T) {
	swap, err := ParseSwap(`f("x") return 12 -> f("y"); return 5`)
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]string{
		"f( 'x' );\r\n  return 12, nil\r\nend": "f(\"y\"); return 5, nil\r\n\nend",
		`f("x"); return 120`:                   `f("x"); return 120`,
	} {
		if got, fits := swap.Apply(text); got != want || fits != (text != want) {
			t.Errorf("%q gives %q, %v", text, got, fits)
		}
	}
}

func TestAnEllipsisChangesAGoDeclaration(t *testing.T) {
	if Declarations("a.go", "package a\nvar x = f(y...)")["x"] == Declarations("a.go", "package a\nvar x = f(y)")["x"] {
		t.Error("f(y...) and f(y) are taken to be the same")
	}
}
