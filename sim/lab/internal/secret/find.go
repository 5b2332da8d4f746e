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
	"strings"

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
