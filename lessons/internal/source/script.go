//go:build !js

package source

import (
	"path"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
)

// asScript removes the types and exports that goja can't parse.
func asScript(file, text string) (script string, ok bool) {
	options := api.TransformOptions{Loader: api.LoaderJS, Format: api.FormatCommonJS}
	if strings.EqualFold(path.Ext(file), ".ts") {
		options.Loader = api.LoaderTS
	}
	printed := api.Transform(text, options)
	return string(printed.Code), len(printed.Errors) == 0
}
