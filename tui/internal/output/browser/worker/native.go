//go:build !js

package main

import "log"

// This keeps the package buildable with the rest of the module.
func main() { log.Fatal("this program runs in a browser: build it with GOOS=js GOARCH=wasm") }
