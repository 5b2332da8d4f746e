package lessons

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"

	"reentry/sim/lab/near"
)

// A block is a fenced block of instructions for the loader, and the prose after it.
type block struct {
	kind  string
	at    Position // of the opening fence
	body  passage
	prose passage
}

// A passage is some lines of a file.
type passage struct {
	text string
	at   Position // of the first line
}

// position returns where the byte at offset is.
func (p passage) position(offset int) Position {
	return Position{p.at.File, p.at.Line + strings.Count(p.text[:offset], "\n")}
}

// Prose is left to whoever draws it, so only the block structure is parsed here.
var markdown = parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...))

// blocks reads a Markdown file and cuts it at the fenced blocks of the given
// kinds. What comes before the first is a heading or a comment, and is dropped.
func (l *loader) blocks(name string, from Position, kinds ...string) []block {
	source, ok := l.read(name, from)
	if !ok {
		return nil
	}
	lines := strings.SplitAfter(source, "\n")
	between := func(from, to int) passage {
		return passage{strings.Join(lines[from:to], ""), l.position(name, from+1)}
	}
	var all []block
	end := len(lines) // of the prose, which runs to the next block
	for node := markdown.Parse(text.NewReader([]byte(source))).LastChild(); node != nil; node = node.PreviousSibling() {
		fence, ok := node.(*ast.FencedCodeBlock)
		if !ok || fence.Info == nil {
			continue
		}
		info := fence.Info.Segment
		kind := strings.ToLower(strings.TrimSpace(source[info.Start:info.Stop]))
		opening := strings.Count(source[:info.Start], "\n")
		closing, at := opening+1+fence.Lines().Len(), l.position(name, opening+1)
		switch {
		case !slices.Contains(kinds, kind):
			if len(kind) > 2 && slices.ContainsFunc(kinds, func(k string) bool { return near.Distance(kind, k) == 1 }) {
				l.failed(at, &UnknownError{"block", kind, likeMarked(kind, kinds)})
			}
		case closing >= len(lines) || lines[closing] == "":
			l.problems.addf(at, "this %s block has no closing fence", kind)
			all, end = append(all, block{kind: kind, at: at}), opening
		default:
			all, end = append(all, block{kind, at, between(opening+1, closing), between(closing+1, end)}), opening
		}
	}
	slices.Reverse(all)
	return all
}

func ofKind(blocks []block, kind string) []block {
	return slices.DeleteFunc(slices.Clone(blocks), func(b block) bool { return b.kind != kind })
}

// opening returns the first block, which must be the only one of that kind.
func (l *loader) opening(name string, blocks []block, kind string) (block, bool) {
	if len(blocks) == 0 || blocks[0].kind != kind {
		if _, readable := l.files[name]; readable {
			l.problems.addf(l.position(name, 1), "the file must begin with a ```%s block", kind)
		}
		return block{}, false
	}
	for _, b := range ofKind(blocks[1:], kind) {
		l.problems.addf(b.at, "a file has one %s block", kind)
	}
	return blocks[0], true
}

// noProse reports text that would otherwise be dropped silently.
func (l *loader) noProse(b block) {
	if trimmed := strings.TrimSpace(b.prose.text); trimmed != "" {
		l.problems.addf(b.prose.position(strings.Index(b.prose.text, trimmed)), "text after a %s block is never shown", b.kind)
	}
}

// An entry is one "key: value" line of a block.
type entry struct {
	key, value string
	at         Position
}

// entries is the lines of one block.
type entries struct {
	block    block
	lines    []entry
	problems *Problems
}

// optionKey is the key given to a prediction's "[x] text" lines.
const optionKey = "[ ]"

func (l *loader) entries(b block, keys ...string) entries {
	all := entries{block: b, problems: &l.problems}
	at := b.at
	for line := range strings.Lines(b.body.text) {
		at.Line++
		line = strings.TrimSpace(line)
		key, value, found := strings.Cut(line, ":")
		key = strings.ToLower(strings.TrimSpace(key))
		switch {
		case line == "" || line[0] == '#':
		case line[0] == '[' && b.kind == "predict":
			all.lines = append(all.lines, entry{optionKey, line, at})
		case !found:
			l.problems.addf(at, "expected \"key: value\" in this %s block", b.kind)
		case !slices.Contains(keys, key):
			l.failed(at, &UnknownError{"key", key, likeMarked(key, keys)})
		case strings.TrimSpace(value) != "":
			all.lines = append(all.lines, entry{key, strings.TrimSpace(value), at})
		}
	}
	return all
}

func (es entries) all(key string) []entry {
	return slices.DeleteFunc(slices.Clone(es.lines), func(e entry) bool { return e.key != key })
}

// optional returns the entry for a key that is given once at most.
func (es entries) optional(key string) entry {
	found := es.all(key)
	if len(found) == 0 {
		return entry{key: key, at: es.block.at}
	}
	if len(found) > 1 {
		es.problems.addf(found[1].at, "%s is given twice", key)
	}
	return found[0]
}

func (es entries) required(key string) entry {
	e := es.optional(key)
	if e.value == "" {
		es.problems.addf(e.at, "this %s block needs a %s", es.block.kind, key)
	}
	return e
}

func (es entries) flag(key string) bool {
	e := es.optional(key)
	switch strings.ToLower(e.value) {
	case "yes", "true":
		return true
	case "no", "false", "":
	default:
		es.problems.addf(e.at, "%s is yes or no", key)
	}
	return false
}

func (es entries) number(e entry) int {
	n, err := strconv.Atoi(e.value)
	if e.value != "" && (err != nil || n < 1) {
		es.problems.addf(e.at, "%s is a whole number, from 1", e.key)
	}
	return n
}

// names returns each word given for a key, in lower case.
func (es entries) names(key string) (names []entry) {
	for _, e := range es.all(key) {
		for _, name := range e.words() {
			names = append(names, entry{key, name, e.at})
		}
	}
	return names
}

func (e entry) words() []string {
	return strings.Fields(strings.ReplaceAll(strings.ToLower(e.value), ",", " "))
}

// Names become folders and command-line arguments, on every system.
var namePattern = regexp.MustCompile(`^[\p{L}\p{N}][\p{L}\p{M}\p{N}_-]*$`)

// name returns e's value in lower case, or "" if it is not a valid name.
func (l *loader) name(e entry) string {
	if e.value != "" && (!namePattern.MatchString(e.value) || utf8.RuneCountInString(e.value) > 64) {
		l.problems.addf(e.at, "%q cannot be a name: use up to 64 letters, digits, - and _", e.value)
		return ""
	}
	return strings.ToLower(e.value)
}
