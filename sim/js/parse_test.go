package js

import (
	"errors"
	"testing"
)

func TestExportsWithNoBundler(t *testing.T) {
	for source, badLine := range map[string]int{
		"export async function workflow(step) {}":                                 0,
		"export const a = 1;\r\n  export default async function workflow() {}":    0,
		"const é = 1; export const workflow = async () => {};":                    0,
		"await 1;\nexport function* workflow() {}":                                0,
		"export async function workflow() {}\nimport fs from 'fs';":               2,
		"async function workflow() {}\nexport { workflow };":                      2,
		"export async function workflow() {}\nconst text = `\nexport let a`;\n)(": 4,
	} {
		tree, err := Parse(Options{File: "a.js", Source: source})
		if syntax, failed := errors.AsType[*SyntaxError](err); failed && syntax.Line != badLine {
			t.Errorf("%q: %v, want an error on line %d", source, err, badLine)
		} else if !failed && (badLine != 0 || tree.Workflow == nil || !tree.IsModule) {
			t.Errorf("%q: want a module with a workflow, or an error on line %d", source, badLine)
		}
	}
}
