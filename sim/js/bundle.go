package js

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/dop251/goja/file"
	"github.com/go-sourcemap/sourcemap"
)

// bundleName is the file, in stacks, of code that esbuild added.
const bundleName = LibraryPrefix + "bundle"

// A Bundle is a file and the user's other files that it imports, as one script with no types.
type Bundle struct {
	Code      string
	SourceMap []byte
	Source    string // of the file that imports the rest
}

// A Bundler returns a [*SyntaxError] if it fails. It is passed in, so that a build
// for the browser can leave it out.
type Bundler func(Options) (Bundle, error)

// A module is what a [Tree] needs to know about the bundle that it came from.
type module struct {
	code      string
	sourceMap *sourcemap.Consumer
	entry     string            // what stacks call the file that imports the rest
	exports   map[string]string // the name in code, by exported name
}

func (b Bundle) parse() (*Tree, error) {
	m := &module{exports: map[string]string{}}
	m.takeCode(b.Code)
	if err := m.takeMap(b.SourceMap, b.Source); err != nil {
		return nil, &SyntaxError{Text: "reading the source map: " + err.Error()}
	}
	tree, err := parseScript(bundleName, Tree{source: m.code, Entry: m.entry, bundle: m})
	if err != nil {
		return nil, err
	}
	return tree, nil
}

var (
	importStatement  = regexp.MustCompile(`(?m)^(?:import |export \* )[^;]*";$`)
	importExpression = strings.NewReplacer("import(", "impor_(", "import.meta", "impor_.meta")
)

// withoutImports hides the imports of packages, which goja cannot parse. Positions stay the same.
func (b Bundle) withoutImports() Bundle {
	b.Code = importExpression.Replace(importStatement.ReplaceAllStringFunc(b.Code, func(statement string) string {
		return strings.Repeat("\n", strings.Count(statement, "\n"))
	}))
	return b
}

// exportClause is how esbuild ends a module. goja has no such statement.
var exportClause = regexp.MustCompile(`\nexport (?:\{([^{}]*)\}|default (.*));\n$`)

func (b *module) takeCode(code string) {
	b.code = exportClause.ReplaceAllString(code, "\n$2")
	if clause := exportClause.FindStringSubmatch(code); clause != nil {
		for export := range strings.SplitSeq(clause[1], ",") {
			local, public, _ := strings.Cut(strings.TrimSpace(export), " as ")
			b.exports[cmp.Or(public, local)] = local
		}
	}
}

func (b *module) takeMap(data []byte, entrySource string) error {
	var m struct {
		Version        int      `json:"version"`
		Sources        []string `json:"sources"`
		SourcesContent []string `json:"sourcesContent"`
		Names          []string `json:"names"`
		Mappings       string   `json:"mappings"`
	}
	if err := json.Unmarshal(data, &m); err != nil {
		return err
	}
	if i := slices.Index(m.SourcesContent, entrySource); i >= 0 {
		b.entry = m.Sources[i]
		if resolved := file.ResolveSourcemapURL(bundleName, b.entry); resolved != nil {
			b.entry = resolved.String()
		}
	}
	m.Mappings += ";AAAA" // the reader finds nothing past the last mapping, so there is one after the code
	data, err := json.Marshal(m)
	if err == nil {
		b.sourceMap, err = sourcemap.Parse("", data)
	}
	return err
}

// WrittenName returns what the user called the variable that is named name at
// a position in the code. esbuild renames one that another file has too.
func (b *module) writtenName(name string, at file.Position) string {
	_, written, _, _, _ := b.sourceMap.Source(at.Line, at.Column-1)
	return cmp.Or(written, name)
}
