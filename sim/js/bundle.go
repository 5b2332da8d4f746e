package js

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/dop251/goja/file"
	"github.com/evanw/esbuild/pkg/api"
	"github.com/go-sourcemap/sourcemap"
)

// bundleName is the file, in stacks, of code that esbuild added.
const bundleName = nodePrefix + "bundle"

// noRequire is how esbuild's stand-in for require fails. A catch could hide that, so require is used first.
const noRequire = "throw Error('Dynamic require of"

// A bundle is a file and those that it imports, as one script with no types.
type bundle struct {
	code      string
	sourceMap *sourcemap.Consumer
	entry     string            // what stacks call the file that imports the rest
	exports   map[string]string // the name in code, by exported name
}

func isTypeScript(name string) bool {
	return slices.Contains([]string{".ts", ".mts", ".cts"}, strings.ToLower(filepath.Ext(name)))
}

// newBundle takes the entry file from source, which may be unsaved, and its
// imports from beside path.
func newBundle(name, path, source string) (*bundle, *SyntaxError) {
	entry, _ := filepath.Abs(cmp.Or(path, name)) // if it fails, so does the build
	if target, err := filepath.EvalSymlinks(entry); err == nil {
		entry = target // as esbuild will name it, should an import lead back to it
	}
	dir, loader := filepath.Dir(entry), api.LoaderJS
	if isTypeScript(name) {
		loader = api.LoaderTS
	}
	ownFiles := api.Plugin{Name: "own files", Setup: func(build api.PluginBuild) {
		build.OnResolve(api.OnResolveOptions{Filter: ".*"}, func(args api.OnResolveArgs) (api.OnResolveResult, error) {
			if args.Kind == api.ResolveEntryPoint {
				return api.OnResolveResult{Path: entry}, nil
			}
			return api.OnResolveResult{}, refuseImport(args.Path, path != "")
		})
		build.OnLoad(api.OnLoadOptions{Filter: ".*", Namespace: "file"}, func(args api.OnLoadArgs) (api.OnLoadResult, error) {
			if args.Path == entry {
				return api.OnLoadResult{Contents: &source, Loader: loader, ResolveDir: dir}, nil
			}
			_, _, err := ReadImport(args.Path)
			return api.OnLoadResult{}, err
		})
	}}
	built := api.Build(api.BuildOptions{
		EntryPoints: []string{"entry"}, Plugins: []api.Plugin{ownFiles}, AbsWorkingDir: dir, Outfile: "bundle.js",
		Bundle: true, Format: api.FormatESModule, Platform: api.PlatformNeutral,
		Target: api.ES2022, Supported: map[string]bool{"import-meta": false}, TsconfigRaw: "{}",
		TreeShaking: api.TreeShakingFalse, IgnoreAnnotations: true, LegalComments: api.LegalCommentsNone,
		Sourcemap: api.SourceMapExternal,
	})
	if len(built.Errors) > 0 {
		return nil, explainBuild(built.Errors[0], filepath.Base(entry))
	}
	b := &bundle{exports: map[string]string{}}
	for _, output := range built.OutputFiles {
		switch filepath.Base(output.Path) {
		case "bundle.js":
			b.takeCode(strings.Replace(string(output.Contents), noRequire, "require; "+noRequire, 1))
		case "bundle.js.map":
			if err := b.takeMap(output.Contents, source); err != nil {
				return nil, &SyntaxError{Text: "reading the source map: " + err.Error()}
			}
		}
	}
	return b, nil
}

func refuseImport(path string, onDisk bool) error {
	switch {
	case !strings.HasPrefix(path, ".") && !filepath.IsAbs(path):
		return fmt.Errorf("cannot import %q: there are no packages or Node modules here, only your own files, such as \"./mail.js\". Node has them: use --runtime node", path)
	case !onDisk:
		return fmt.Errorf("cannot import %q: this program is not in a folder", path)
	}
	return nil
}

func explainBuild(m api.Message, entry string) *SyntaxError {
	at := m.Location
	if at == nil {
		return &SyntaxError{Text: m.Text}
	}
	return syntaxErrorAt(file.Position{Filename: at.File, Line: at.Line, Column: at.Column + 1}, entry, m.Text)
}

// exportClause is how esbuild ends a module. goja has no such statement.
var exportClause = regexp.MustCompile(`\nexport (?:\{([^{}]*)\}|default (.*));\n$`)

func (b *bundle) takeCode(code string) {
	b.code = exportClause.ReplaceAllString(code, "\n$2")
	if clause := exportClause.FindStringSubmatch(code); clause != nil {
		for export := range strings.SplitSeq(clause[1], ",") {
			local, public, _ := strings.Cut(strings.TrimSpace(export), " as ")
			b.exports[cmp.Or(public, local)] = local
		}
	}
}

func (b *bundle) takeMap(data []byte, entrySource string) error {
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

// writtenName returns what the user called the variable that is named name at
// a position in the code. esbuild renames one that another file has too.
func (b *bundle) writtenName(name string, at file.Position) string {
	_, written, _, _, _ := b.sourceMap.Source(at.Line, at.Column-1)
	return cmp.Or(written, name)
}
