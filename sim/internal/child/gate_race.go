//go:build race

package child

// The gate changes os.Stdout under the workflow, which is a data race by the book.
const gateAllowed = false
