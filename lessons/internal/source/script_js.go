package source

// asScript changes nothing in a browser, which has no esbuild and runs only plain scripts.
func asScript(_, text string) (script string, ok bool) { return text, true }
