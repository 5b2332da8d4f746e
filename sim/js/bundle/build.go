package bundle

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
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

	"reentry/sim/mock/script"
	"reentry/tracer/textfile"
)

// A builder takes the entry file from source, which may be unsaved, and the rest from disk.
type builder struct {
	entry, source           string
	forGoja, onDisk, mocked bool
	// Each look-up reads its folder anew, so at first only the name of an installed package gets one.
	looksUpAll bool
	metPackage atomic.Bool // an import with no look-up led into a node_modules
	found      sync.Map    // by lookUp, a func() string

	mu    sync.Mutex
	files []string
	sdks  []SDK
}

func (b *builder) build(format api.Format, supported map[string]bool) api.BuildResult {
	b.sdks = nil
	plugin := api.Plugin{Name: "own files", Setup: func(build api.PluginBuild) {
		build.OnResolve(api.OnResolveOptions{Filter: ".*"}, func(args api.OnResolveArgs) (api.OnResolveResult, error) {
			if b.forGoja && args.Kind != api.ResolveEntryPoint {
				return api.OnResolveResult{}, b.refuseOnGoja(args.Path)
			}
			return b.resolve(build, args, format), nil
		})
		build.OnLoad(api.OnLoadOptions{Filter: ".*", Namespace: "file"}, b.load)
		build.OnLoad(api.OnLoadOptions{Filter: ".*", Namespace: "mock"}, loadMock)
		build.OnLoad(api.OnLoadOptions{Filter: ".*", Namespace: "serve"}, loadMock)
	}}
	options := api.BuildOptions{
		EntryPoints: []string{"entry"}, Plugins: []api.Plugin{plugin}, AbsWorkingDir: filepath.Dir(b.entry), Outfile: "bundle.js",
		Bundle: true, Format: format, Platform: api.PlatformNode, MainFields: []string{"main"}, Conditions: []string{},
		Target: api.ES2022, JSX: api.JSXAutomatic, Supported: supported, Metafile: true, Sourcemap: api.SourceMapExternal,
		TreeShaking: api.TreeShakingFalse, IgnoreAnnotations: true, LegalComments: api.LegalCommentsNone,
	}
	if options.Loader = map[string]api.Loader{}; !b.forGoja { // a web framework lets any file import these
		for extension := range strings.FieldsSeq(".css .scss .png .jpg .jpeg .gif .svg .webp .ico .woff .woff2 .ttf") {
			options.Loader[extension] = api.LoaderEmpty
		}
	}
	if b.mocked && !b.forGoja { // the search for mock values can follow a copy of an object only through a helper function
		options.Supported = map[string]bool{"object-rest-spread": false}
		maps.Copy(options.Supported, supported)
	}
	if b.forGoja {
		options.Platform, options.TsconfigRaw = api.PlatformNeutral, "{}"
	}
	built := api.Build(options)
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
	if script.Replaces(args.Path, b.mocked) {
		return api.OnResolveResult{Path: args.Path, Namespace: "mock"}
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
		b.noteSDK(SDK{args.ResolveDir, find("inngest"), find("inngest/edge"), required})
	}
	switch {
	case !isPackage:
		return api.OnResolveResult{}
	case servingModule.MatchString(args.Path):
		return api.OnResolveResult{Path: args.Path, Namespace: "serve"}
	case required:
		return api.OnResolveResult{Path: path, External: true}
	}
	return api.OnResolveResult{Path: fileURL(path), External: true}
}

var servingModule = regexp.MustCompile(`^inngest/(astro|bun|cloudflare|connect|deno/fresh|digitalocean|edge|express|fastify|h3|hono|koa|lambda|next|nitro|node|nuxt|redwood|remix|sveltekit)$`)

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

func (b *builder) noteSDK(found SDK) {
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
		if inPackage(args.Path) && !b.looksUpAll && !b.forGoja {
			b.metPackage.Store(true)
			return api.OnLoadResult{Contents: new("")}, nil
		}
		b.mu.Lock()
		b.files = append(b.files, args.Path)
		b.mu.Unlock()
		switch text, isLargeJSON, err := readImport(args.Path); {
		case b.forGoja:
			return api.OnLoadResult{}, err
		case isLargeJSON:
			source = fmt.Sprintf(`module.exports = JSON.parse(require("node:fs").readFileSync(%q, "utf8").trimStart());`, args.Path)
		case loader != api.LoaderNone && asksWhereItIs.MatchString(text):
			source = withOwnPath(text, args.Path, loader)
		default:
			return api.OnLoadResult{}, err // with none, esbuild reads it
		}
	}
	return api.OnLoadResult{Contents: &source, Loader: cmp.Or(loader, api.LoaderJS), ResolveDir: filepath.Dir(args.Path)}, nil
}

// loadMock returns a module that gets its exports from the runner. Its source map is empty, since it is not the user's code.
func loadMock(args api.OnLoadArgs) (api.OnLoadResult, error) {
	const noMappings = `data:application/json,{"version":3,"sources":[""],"sourcesContent":[""],"mappings":"A"}`
	source := fmt.Sprintf("module.exports = globalThis[Symbol.for(%q)](%q);\n//# sourceMappingURL=%s", "reentry."+args.Namespace, args.Path, noMappings)
	return api.OnLoadResult{Contents: &source}, nil
}

// withOwnPath writes its own path into an imported file, which in a bundle would get the entry's.
func withOwnPath(source, path string, loader api.Loader) string {
	file, dir := strconv.Quote(path), strconv.Quote(filepath.Dir(path))
	result := api.Transform(source, api.TransformOptions{
		Loader: loader, JSX: api.JSXPreserve, Sourcefile: filepath.Base(path), Sourcemap: api.SourceMapInline,
		Define: map[string]string{
			"__filename": file, "import.meta.filename": file, "__dirname": dir, "import.meta.dirname": dir,
			"import.meta.url": strconv.Quote(fileURL(path)),
		},
	})
	if len(result.Errors) > 0 {
		return source // the build reports the same error
	}
	return string(result.Code)
}

func (b *builder) refuseOnGoja(path string) error {
	switch {
	case !strings.HasPrefix(path, ".") && !filepath.IsAbs(path):
		return fmt.Errorf("cannot import %q: there are no packages or Node modules here, only your own files, such as \"./mail.js\". Node has them: use --runtime node", path)
	case !b.onDisk:
		return fmt.Errorf("cannot import %q: this program is not in a folder", path)
	}
	return nil
}

var textExtensions = []string{".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx", ".json", ".txt"}

// readImport returns the text of a file that a program imports, and refuses one
// that is not UTF-8. If it returns no text, esbuild reads the file or reports the error.
//
// Large JSON is best parsed as the program runs, since its syntax tree takes a
// hundred times its size.
func readImport(path string) (text string, isLargeJSON bool, err error) {
	const large = 32 << 10
	extension := strings.ToLower(filepath.Ext(path))
	if !slices.Contains(textExtensions, extension) {
		return "", false, nil
	}
	data, _ := os.ReadFile(path)
	if text, err = textfile.Decode(data); err != nil {
		return "", false, fmt.Errorf("cannot import %s: %w", filepath.Base(path), err)
	}
	return text, extension == ".json" && len(text) > large && json.Valid(textfile.TrimMark(data)), nil
}
