package node

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/evanw/esbuild/pkg/api"
	"github.com/go-sourcemap/sourcemap"

	"reentry/sim/js"
	"reentry/tracer/textfile"
)

// A bundle is a file and the user's own files that it imports, with no types.
// Packages stay outside it, named by where they are.
type bundle struct {
	*js.Survey
	code      string
	isModule  bool // and not CommonJS
	entry     string
	sourceMap *sourcemap.Consumer
	sdks      []sdkImport // in the same order, however they were found

	// With [js.Options.Lines].
	breakpoints []probe
	insertions  map[int][]insertion // by line
}

// An sdkImport is how a program comes by Inngest's SDK.
type sdkImport struct {
	dir        string // of the file that imports it
	path, edge string // of "inngest" and "inngest/edge"; empty if not found
	required   bool
}

func (b *bundle) isInngest() bool { return b.sdks != nil && b.Interrupts == nil }

func (b *bundle) interrupts() []string {
	if b.isInngest() {
		return []string{park}
	}
	return b.Interrupts
}

// Reach is what a file leads to, as far as it can be followed.
type Reach struct {
	Files   []string // the user's others, by absolute path
	Inngest bool
}

// Follow follows a file's imports, and runs nothing.
func Follow(opts js.Options) Reach {
	if !strings.Contains(opts.Source, "port") && !strings.Contains(opts.Source, "require") {
		return Reach{} // most files: no import, export or require
	}
	b := newBuilder(opts)
	b.build(api.FormatESModule, nil)
	slices.Sort(b.files)
	return Reach{slices.Compact(b.files), b.sdks != nil}
}

// newBundle's error is a [*js.SyntaxError].
func newBundle(opts js.Options) (*bundle, error) {
	b, format := newBuilder(opts), api.FormatESModule
	built := b.build(format, nil)
	if b.isCommonJS(built) {
		format = api.FormatCommonJS
		built = b.build(format, nil)
	}
	if len(built.Errors) > 0 {
		return nil, b.explain(rootCause(built))
	}
	code, sourceMap := outputOf(built)
	survey, err := js.SurveyBundle(code, sourceMap, b.source)
	if err != nil { // say the same in older syntax, and run that only if its positions are needed
		older, olderMap := outputOf(b.build(format, map[string]bool{"async-generator": false, "for-await": false}))
		if survey, err = js.SurveyBundle(older, olderMap, b.source); err != nil {
			return nil, err
		}
		if opts.Lines {
			code, sourceMap = older, olderMap
		}
	}
	if survey.IsEngine {
		return nil, &js.SyntaxError{Text: "an engine is tried on goja, and not in Node"}
	}
	made := &bundle{Survey: survey, code: code, isModule: format == api.FormatESModule, entry: b.entry, sdks: b.sdks}
	slices.SortFunc(made.sdks, func(a, b sdkImport) int { return cmp.Compare(a.dir+a.path, b.dir+b.path) })
	if made.sourceMap, err = sourcemap.Parse("", sourceMap); err == nil && opts.Lines {
		made.placeProbes()
	}
	return made, err
}

var mappings = regexp.MustCompile(`(\n  "mappings": ";*);([^"]*)`)

func outputOf(built api.BuildResult) (code string, sourceMap []byte) {
	for _, output := range built.OutputFiles {
		switch filepath.Ext(output.Path) {
		case ".js":
			code = string(output.Contents)
		case ".map":
			// The reader drops a mapping to the very start of a file, and finds nothing past the
			// last. So one before the code makes all columns count from 1, and one comes after it.
			sourceMap = mappings.ReplaceAll(output.Contents, []byte("${1}AAAC;${2};AAAA"))
			sourceMap = bytes.Replace(sourceMap, []byte(`"mappings": ""`), []byte(`"mappings": "A"`), 1) // it refuses none, as when all is types
		}
	}
	return code, sourceMap
}

// A builder takes the entry file from source, which may be unsaved, and the rest from disk.
type builder struct {
	entry, source string
	// Each look-up reads its folder anew, so at first only the name of an installed package gets one.
	looksUpAll bool
	metPackage atomic.Bool // an import with no look-up led into a node_modules
	found      sync.Map    // by lookUp, a func() string

	mu    sync.Mutex
	files []string
	sdks  []sdkImport
}

func newBuilder(opts js.Options) *builder {
	entry, _ := filepath.Abs(cmp.Or(opts.Path, opts.File, "script.js")) // if it fails, so does the build
	if target, err := filepath.EvalSymlinks(entry); err == nil {
		entry = target // as esbuild will name it, should an import lead back to it
	}
	source := textfile.Clean(opts.Source)
	if rest, ok := strings.CutPrefix(source, "#!"); ok {
		source = "//" + rest
	}
	return &builder{entry: entry, source: source}
}

func (b *builder) build(format api.Format, supported map[string]bool) api.BuildResult {
	b.sdks = nil
	plugin := api.Plugin{Name: "own files", Setup: func(build api.PluginBuild) {
		build.OnResolve(api.OnResolveOptions{Filter: ".*"}, func(args api.OnResolveArgs) (api.OnResolveResult, error) {
			return b.resolve(build, args, format), nil
		})
		build.OnLoad(api.OnLoadOptions{Filter: ".*", Namespace: "file"}, b.load)
	}}
	built := api.Build(api.BuildOptions{
		EntryPoints: []string{"entry"}, Plugins: []api.Plugin{plugin}, AbsWorkingDir: filepath.Dir(b.entry), Outfile: "bundle.js",
		Bundle: true, Format: format, Platform: api.PlatformNode, MainFields: []string{"main"}, Conditions: []string{},
		Target: api.ES2022, JSX: api.JSXAutomatic, Supported: supported, Metafile: true, Sourcemap: api.SourceMapExternal,
		TreeShaking: api.TreeShakingFalse, IgnoreAnnotations: true, LegalComments: api.LegalCommentsNone,
	})
	if b.metPackage.Load() && !b.looksUpAll {
		b.looksUpAll = true
		return b.build(format, supported)
	}
	return built
}

func (b *builder) isCommonJS(built api.BuildResult) bool {
	var meta struct {
		Inputs map[string]struct{ Format string }
	}
	return json.Unmarshal([]byte(built.Metafile), &meta) == nil && meta.Inputs[filepath.Base(b.entry)].Format != "esm" &&
		!slices.Contains([]string{".mjs", ".mts"}, strings.ToLower(filepath.Ext(b.entry)))
}

// resolve leaves to Node whatever is in a node_modules, and bundles the rest.
func (b *builder) resolve(build api.PluginBuild, args api.OnResolveArgs, format api.Format) api.OnResolveResult {
	if args.PluginData != nil { // it is the look-up below
		return api.OnResolveResult{}
	}
	if args.Kind == api.ResolveEntryPoint {
		return api.OnResolveResult{Path: b.entry}
	}
	if format == api.FormatCommonJS && args.Kind == api.ResolveJSImportStatement {
		args.Kind = api.ResolveJSRequireCall
	}
	name, _, _ := strings.Cut(args.Path, "/")
	if !b.looksUpAll && name != "inngest" && !isInstalled(name, args.ResolveDir) {
		return api.OnResolveResult{}
	}
	find := func(path string) string {
		found, _ := b.found.LoadOrStore(lookUp{path, args.ResolveDir, args.Kind}, sync.OnceValue(func() string {
			return build.Resolve(path, api.ResolveOptions{Importer: args.Importer, ResolveDir: args.ResolveDir, Kind: args.Kind, PluginData: b}).Path
		}))
		return found.(func() string)()
	}
	path, required := find(args.Path), args.Kind == api.ResolveJSRequireCall || args.Kind == api.ResolveJSRequireResolve
	isPackage := inPackage(path)
	if name == "inngest" && (isPackage || path == "") {
		b.noteSDK(sdkImport{dir: args.ResolveDir, path: find("inngest"), edge: find("inngest/edge"), required: required})
	}
	switch {
	case !isPackage:
		return api.OnResolveResult{}
	case required:
		return api.OnResolveResult{Path: path, External: true}
	}
	return api.OnResolveResult{Path: fileURL(path), External: true}
}

type lookUp struct {
	path, dir string
	kind      api.ResolveKind
}

func inPackage(path string) bool {
	return slices.Contains(strings.Split(filepath.ToSlash(path), "/"), "node_modules")
}

// isInstalled reports whether a node_modules in or above dir has a package or a scope of this name.
func isInstalled(name, dir string) bool {
	for below := ""; dir != below && strings.Trim(name, ".") != ""; below, dir = dir, filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "node_modules", name)); err == nil {
			return true
		}
	}
	return false
}

func (b *builder) noteSDK(found sdkImport) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !slices.Contains(b.sdks, found) {
		b.sdks = append(b.sdks, found)
	}
}

func fileURL(path string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}

var (
	loaders = map[string]api.Loader{
		".js": api.LoaderJS, ".mjs": api.LoaderJS, ".cjs": api.LoaderJS, ".ts": api.LoaderTS, ".mts": api.LoaderTS, ".cts": api.LoaderTS,
		".jsx": api.LoaderJSX, ".tsx": api.LoaderTSX,
	}
	asksWhereItIs = regexp.MustCompile(`__dirname|__filename|import\.meta\.`)
)

func (b *builder) load(args api.OnLoadArgs) (api.OnLoadResult, error) {
	loader, source := loaders[strings.ToLower(filepath.Ext(args.Path))], b.source
	if args.Path != b.entry {
		if inPackage(args.Path) && !b.looksUpAll {
			b.metPackage.Store(true)
			return api.OnLoadResult{Contents: new("")}, nil
		}
		b.mu.Lock()
		b.files = append(b.files, args.Path)
		b.mu.Unlock()
		switch text, isLargeJSON, err := js.ReadImport(args.Path); {
		case isLargeJSON:
			source = fmt.Sprintf(`module.exports = JSON.parse(require("node:fs").readFileSync(%q, "utf8").trimStart());`, args.Path)
		case loader != api.LoaderNone && asksWhereItIs.MatchString(text):
			source = placed(text, args.Path, loader)
		default:
			return api.OnLoadResult{}, err // with none, esbuild reads it
		}
	}
	return api.OnLoadResult{Contents: &source, Loader: cmp.Or(loader, api.LoaderJS), ResolveDir: filepath.Dir(args.Path)}, nil
}

// placed writes its own path into an imported file, which in a bundle would get the entry's.
func placed(source, path string, loader api.Loader) string {
	file, dir := strconv.Quote(path), strconv.Quote(filepath.Dir(path))
	result := api.Transform(source, api.TransformOptions{
		Loader: loader, JSX: api.JSXPreserve, Sourcefile: filepath.Base(path), Sourcemap: api.SourceMapInline,
		Define: map[string]string{
			"__filename": file, "import.meta.filename": file, "__dirname": dir, "import.meta.dirname": dir,
			"import.meta.url": strconv.Quote(fileURL(path)),
		},
	})
	if len(result.Errors) > 0 {
		return source // the build says the same
	}
	return string(result.Code)
}

var unresolved = regexp.MustCompile(`^Could not resolve "(.*)"$`)

// brokenConfig matches the warnings with which esbuild drops the paths of a tsconfig.json.
var brokenConfig = regexp.MustCompile(`^(Cannot find base config file "\.|Non-relative path |Invalid pattern |Base config file .* forms cycle)`)

// rootCause prefers a mistake in a project's settings to the imports that fail because of it.
func rootCause(built api.BuildResult) api.Message {
	if !unresolved.MatchString(built.Errors[0].Text) {
		return built.Errors[0]
	}
	inJSON := func(m api.Message) bool { return m.Location != nil && filepath.Ext(m.Location.File) == ".json" }
	if i := slices.IndexFunc(built.Errors, inJSON); i >= 0 {
		return built.Errors[i]
	}
	if i := slices.IndexFunc(built.Warnings, func(m api.Message) bool { return brokenConfig.MatchString(m.Text) }); i >= 0 {
		return built.Warnings[i]
	}
	return built.Errors[0]
}

func (b *builder) explain(m api.Message) *js.SyntaxError {
	text, at := m.Text, m.Location
	if match := unresolved.FindStringSubmatch(text); match != nil {
		text = fmt.Sprintf("cannot import %q: there is no such file", match[1])
		if !strings.HasPrefix(match[1], ".") && !filepath.IsAbs(match[1]) {
			text = fmt.Sprintf("cannot import %q: no node_modules in or above the file's folder has it, "+
				"and no path of tsconfig.json. Run npm install in your project", match[1])
		}
	}
	switch {
	case at == nil:
		return &js.SyntaxError{Text: text}
	case at.File != filepath.Base(b.entry):
		return &js.SyntaxError{Text: fmt.Sprintf("%s:%d:%d: %s", at.File, at.Line, at.Column+1, text)}
	}
	return &js.SyntaxError{Line: at.Line, Column: at.Column + 1, Text: text}
}
