// Package secret finds the secrets among environment variables, and puts $NAME
// in their place in text.
package secret

import (
	"cmp"
	"encoding/base64"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"reentry/tracer/textfile"
)

// shortest is the length below which a value would turn up in other text by chance.
const shortest = 6

var (
	secretName = regexp.MustCompile(`(?i)secret|passw|credential|(key|token|pass|pwd|auth|salt|dsn|cookie|phrase|jwt|signature)s?(_|\d|$)|_(pat|pin|pw)$`)
	// A settingName describes a secret, or holds something else: KEY_FILE, TOKEN_TTL.
	settingName = regexp.MustCompile(`(?i)(path|file|dirs?|home|sock|name|ttl|timeout|length|size|type|mode|provider|prefix|region|version|` +
		`_(ms|seconds|enabled|algorithm|expiry))$|public_key|publishable|^(next_)?public_|^(old)?pwd$|(^|_)max_`)
	// An identifierName holds something that looks random and is no secret.
	identifierName = regexp.MustCompile(`(?i)(^|_)(id|sha|commit|ref|rev|revision|hash|digest|tag|image|host)(_|$)`)
	ordinaryValue  = regexp.MustCompile(`(?i)^(true|false|undefined|default|enabled|disabled|required|optional|production|development|` +
		`staging|testing|localhost|postgres|password|secret|example|bearer)$`)
	plainWords = regexp.MustCompile(`^[A-Za-z_ -]+$`)
	longRun    = regexp.MustCompile(`[\w+=-]{20,}`)
	randomPart = regexp.MustCompile(`[A-Za-z]\d+[A-Za-z]+\d`)
	password   = regexp.MustCompile(`^(?:\w[\w+.:-]*://[^:/@\s]*:(\S+)@|\w+:([^/\s]\S*)@(?:tcp|unix)\()`)
	parameter  = regexp.MustCompile(`(?:^|[?&; {,])"?(\w+)(?:=|":\s*")([^&;"\s]+)`)
	assignment = regexp.MustCompile(`(?m)^[ \t]*(?:export +)?([\w.]+)[ \t]*=[ \t]*(?:"((?:\\.|[^"\\])*)"|'([^']*)'|(\S.*?)(?:[ \t]+#.*)?[ \t]*$)`)
)

// Find returns the secrets among variables, each given as NAME=value. A plain word that also appears in
// the program's source is not treated as a secret.
func Find(variables []string, source string) *Set {
	set := &Set{}
	nameOf := func(variable string) string { return variable[:max(0, strings.IndexByte(variable, '='))] }
	byName := func(a, b string) int { return strings.Compare(nameOf(a), nameOf(b)) }
	for _, variable := range slices.SortedStableFunc(slices.Values(variables), byName) {
		name, value, _ := strings.Cut(variable, "=")
		for _, text := range secretsIn(name, strings.TrimSpace(value)) {
			if !ordinaryValue.MatchString(text) && (!plainWords.MatchString(text) || !strings.Contains(source, text)) {
				set.add("$"+name, text)
			}
		}
	}
	return set
}

// secretsIn returns the value, if it is or holds a secret, and each secret that may be taken out of it.
func secretsIn(name, value string) (texts []string) {
	if len(value) < shortest || settingName.MatchString(name) {
		return nil
	}
	if match := password.FindStringSubmatch(value); match != nil {
		texts = append(texts, match[1]+match[2])
	}
	for _, match := range parameter.FindAllStringSubmatch(value, -1) {
		if secretName.MatchString(match[1]) && len(match[2]) >= shortest {
			texts = append(texts, match[2])
		}
	}
	for _, text := range texts {
		if decoded, err := url.PathUnescape(text); err == nil && decoded != text {
			texts = append(texts, decoded)
		}
	}
	named := secretName.MatchString(name)
	if filepath.IsAbs(value) && (!named || exists(value)) {
		return nil
	}
	if named || !identifierName.MatchString(name) {
		// The token of a webhook's URL, or a line of a private key.
		for _, run := range longRun.FindAllString(strings.ReplaceAll(value, `\n`, "\n"), -1) {
			if randomPart.MatchString(run) {
				texts = append(texts, run)
			}
		}
	}
	if len(texts) > 0 || named && !strings.Contains(value, "://") {
		texts = append(texts, value, strings.ReplaceAll(value, `\n`, "\n"))
	}
	return texts
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// inBase64 returns the base64 characters that depend only on text, at each of the three offsets that it
// can have in a longer string, such as a Basic authorization header.
func inBase64(text string) (forms []string) {
	for offset := range 3 {
		encoded := base64.RawStdEncoding.EncodeToString(append(make([]byte, offset), text...))
		forms = append(forms, encoded[(offset*8+5)/6:(offset+len(text))*8/6])
	}
	return forms
}

// InDotenv returns the variables of the folders' .env files, which a program may load by itself.
func InDotenv(folders ...string) (variables []string) {
	for _, folder := range slices.Compact(folders) {
		for _, mode := range []string{"", ".development", ".production", ".test"} {
			variables = slices.Concat(variables, inFile(filepath.Join(folder, ".env"+mode)), inFile(filepath.Join(folder, ".env"+mode+".local")))
		}
	}
	return variables
}

func inFile(path string) (variables []string) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() { // a password manager's pipe would block
		return nil
	}
	data, _ := os.ReadFile(path) // if it fails, the program cannot read it either
	for _, match := range assignment.FindAllStringSubmatch(textfile.Clean(string(data)), -1) {
		variables = append(variables, match[1]+"="+cmp.Or(match[2], match[3], match[4]))
	}
	return variables
}

// A Set hides secrets. The nil Set has none.
type Set struct {
	all     []secret
	byStart [256][]secret // by the first byte, in any spelling
}

type secret struct{ label, text string }

func (s *Set) add(label, text string) {
	if len(text) < shortest || slices.ContainsFunc(s.all, func(known secret) bool { return known.text == text }) {
		return
	}
	s.all = append(s.all, secret{label, text})
	for _, form := range append(inBase64(text), text) {
		for _, start := range []byte{form[0], '%', '\\'} {
			s.byStart[start] = append(s.byStart[start], secret{label, form})
		}
	}
}

// Hide returns text with $NAME in the place of each secret, even one that is
// escaped for a URL or a string literal, or cut short by an ellipsis.
func (s *Set) Hide(text string) string {
	if s == nil || s.all == nil {
		return text
	}
	var hidden strings.Builder
	copied := 0
	for at := 0; at < len(text); at++ {
		label, longest := "", 0
		for _, candidate := range s.byStart[text[at]] {
			if length := candidate.lengthIn(text[at:]); length > longest {
				label, longest = candidate.label, length
			}
		}
		if longest > 0 {
			hidden.WriteString(text[copied:at] + label)
			copied, at = at+longest, at+longest-1
		}
	}
	if copied == 0 {
		return text
	}
	return hidden.String() + text[copied:]
}

// Reveal undoes [Set.Hide] for text that had whole values, unescaped.
func (s *Set) Reveal(text string) string {
	if s == nil {
		return text
	}
	for _, known := range slices.Backward(s.all) { // a value comes after its parts, and $KEY_2 before $KEY
		text = strings.ReplaceAll(text, known.label, known.text)
	}
	return text
}

// lengthIn returns how much of the start of text is the secret, or 0.
func (s secret) lengthIn(text string) int {
	const shortestCut = 4
	at := 0
	for matched := 0; matched < len(s.text); {
		rest := text[at:]
		if taken, of := spelled(rest, s.text[matched:]); taken > 0 {
			at, matched = at+taken, matched+of
			continue
		}
		// The cut may fall inside an escape. The start of a URL is no secret: its parts are matched by themselves.
		if cut := strings.Index(rest[:min(len(rest), len(`\u000…`))], "…"); matched >= shortestCut && !strings.Contains(s.text, "://") &&
			(cut == 0 || cut > 0 && (rest[0] == '%' || rest[0] == '\\')) {
			return at + cut
		}
		return 0
	}
	return at
}

// spelled returns how many bytes at the start of text spell how many at the start of want.
func spelled(text, want string) (taken, of int) {
	switch {
	case text == "":
		return 0, 0
	case text[0] == '%' && len(text) >= 3:
		if b, err := strconv.ParseUint(text[1:3], 16, 8); err == nil && byte(b) == want[0] {
			return 3, 1
		}
	case text[0] == '\\':
		const deepest = 8 // JSON inside JSON doubles the backslashes
		slashes := leadingSlashes(text[:min(len(text), deepest)])
		if want[0] == '\\' {
			return slashes, min(slashes, leadingSlashes(want))
		}
		wanted, size := utf8.DecodeRuneInString(want)
		if r, _, tail, err := strconv.UnquoteChar(text[slashes-1:], 0); err == nil && r == wanted {
			return len(text) - len(tail), size
		}
		if slashes < len(text) && text[slashes] == want[0] && strings.IndexByte(`"'/`, want[0]) >= 0 {
			return slashes + 1, 1
		}
	}
	if text[0] == want[0] || text[0] == '+' && want[0] == ' ' {
		return 1, 1
	}
	return 0, 0
}

func leadingSlashes(text string) int { return len(text) - len(strings.TrimLeft(text, `\`)) }
