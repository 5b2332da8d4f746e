//go:build js

// Command worker is the engine of the exercise and playground pages, built for WebAssembly.
//
// The page starts one Web Worker, which holds the session, the judge and the panes. That starts
// another for each child of the session, so that it can terminate one. web/worker.js starts both kinds.
package main

import (
	"os"
	"syscall/js"
)

func main() {
	if os.Args[0] == "child" {
		serveChild()
	} else {
		servePage()
	}
	select {} // until the Worker is terminated
}

// A message is an object that is posted between Workers.
type message = map[string]any

func post(to js.Value, m any) { to.Call("postMessage", m) }

// listen passes each message of a Worker to receive, which must not block.
func listen(from js.Value, receive func(data js.Value)) js.Func {
	handler := js.FuncOf(func(_ js.Value, args []js.Value) any {
		receive(args[0].Get("data"))
		return nil
	})
	from.Set("onmessage", handler)
	return handler
}
