package timeline

// InNode reports whether the trace was made in Node. Other JavaScript ran on goja.
func (t *Timeline) InNode() bool { return t.trace.Header.Runtime == "node" }

// Collector says in a word whose garbage collector a JavaScript trace shows. It is empty for Go.
func (t *Timeline) Collector() string {
	switch {
	case t.InNode():
		return "V8's"
	case t.JavaScript():
		return "Go's"
	}
	return ""
}

// CollectorInFull also says where that collector ran.
func (t *Timeline) CollectorInFull() string {
	switch {
	case t.InNode():
		return "V8's collector, in Node"
	case t.JavaScript():
		return "Go's collector, under goja"
	}
	return ""
}
