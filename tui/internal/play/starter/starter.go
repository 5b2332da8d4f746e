// Package starter holds the files that a new playground begins with.
package starter

import _ "embed"

// The starters, in Go and in JavaScript.
var (
	//go:embed workflow.go.txt
	Go string
	//go:embed workflow.js
	JS string
)
