package node

import (
	"embed"
	"path"
	"sync"

	"github.com/evanw/esbuild/pkg/api"
)

//go:embed runner/*.js
var runnerFiles embed.FS

// bootstrap is all that fits on a command line. It says which Node this is, and
// evaluates the runner, which comes on standard input between its length and the marker.
const bootstrap = `((fs) => {
  fs.writeSync(1, "\n` + greeting + `" + process.version + "\n");
  const read = (size) => {
    const bytes = Buffer.alloc(size);
    for (let at = 0, got; at < size; at += got) if (!(got = fs.readSync(0, bytes, at, size - at))) process.exit(1);
    return bytes.toString();
  };
  const runner = require("vm").compileFunction(read(Number(read(8))), ["marker", "require", "nativeImport"], { filename: "reentry:runner" });
  runner(read(12), require, (url, isJSON) => import(url, isJSON ? { with: { type: "json" } } : undefined));
})(require("fs"))`

const greeting = "reentry runs on "

// runnerCode is the files of runner/ as one script.
var runnerCode = sync.OnceValue(func() []byte {
	embedded := api.Plugin{Name: "embedded", Setup: func(build api.PluginBuild) {
		build.OnResolve(api.OnResolveOptions{Filter: `^\./`}, func(args api.OnResolveArgs) (api.OnResolveResult, error) {
			return api.OnResolveResult{Path: path.Join("runner", args.Path), Namespace: "runner"}, nil
		})
		build.OnLoad(api.OnLoadOptions{Filter: ".*", Namespace: "runner"}, func(args api.OnLoadArgs) (api.OnLoadResult, error) {
			text, err := runnerFiles.ReadFile(args.Path)
			return api.OnLoadResult{Contents: new(string(text))}, err
		})
	}}
	built := api.Build(api.BuildOptions{
		Stdin: &api.StdinOptions{Contents: `import "./main.js"`}, Plugins: []api.Plugin{embedded},
		Bundle: true, Format: api.FormatCommonJS, Platform: api.PlatformNode, Banner: map[string]string{"js": `"use strict";`},
	})
	if len(built.Errors) > 0 {
		panic("the runner does not compile: " + built.Errors[0].Text)
	}
	return built.OutputFiles[0].Contents
})
