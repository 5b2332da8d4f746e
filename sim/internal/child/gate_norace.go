//go:build !race

package child

const gateAllowed = true
