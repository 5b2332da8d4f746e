package replay

// What both hosts of JavaScript say of its mistakes.

// Remedies for [Engine.WarnUnawaited].
const (
	NeverYielded   = "It was never yielded, and so never run."
	AwaitIt        = "Await it, or nobody hears if it fails."
	AwaitTheCaller = "Await the function that calls it; for a list, use for…of or await Promise.all, and not forEach."
)

// WarnCaught is [Engine.WarnSwallowed] for a catch.
func (e *Engine) WarnCaught(c *Call) {
	e.WarnSwallowed(c, "a catch", "Throw the interrupt again, or use park, which throws nothing.")
}

// WarnNotPlain is [Engine.WarnLossy] for a result that holds a value such as "a function".
func (e *Engine) WarnNotPlain(c *Call, value string) {
	e.WarnLossy(c, "it holds "+value+", so return plain objects, arrays, strings and numbers")
}
