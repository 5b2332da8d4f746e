// Package textfile reads text as people save it: UTF-8, with or without a
// byte-order mark, and with any system's line ends.
//
// It is inside tracer because every other package may import from there.
package textfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"unicode/utf8"
)

const byteOrderMark = "\uFEFF"

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Decode returns a file's text with LF line ends and no byte-order mark, or
// says why it is not text and what to do about it.
func Decode(data []byte) (string, error) {
	if bytes.IndexByte(data, 0) >= 0 {
		return "", errors.New("the file has zero bytes, so it is UTF-16 or not text: save it as UTF-8")
	}
	text := Clean(string(data))
	for i, line := range strings.Split(text, "\n") {
		if !utf8.ValidString(line) {
			return "", fmt.Errorf("line %d is not UTF-8: save the file as UTF-8", i+1)
		}
	}
	return text, nil
}

// Clean is [Decode] for input that is already known to be text.
func Clean(text string) string { return lineEnds.Replace(TrimMark(text)) }

// ScanLines is [bufio.ScanLines] for any system's line ends.
func ScanLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	if at := bytes.IndexAny(data, "\r\n"); at >= 0 && at+1 < len(data) && data[at] == '\r' && data[at+1] != '\n' {
		return at + 1, data[:at], nil
	}
	return bufio.ScanLines(data, atEOF)
}

// TrimMark removes a leading byte-order mark.
func TrimMark[T string | []byte](text T) T {
	if n := len(byteOrderMark); len(text) >= n && string(text[:n]) == byteOrderMark {
		return text[n:]
	}
	return text
}

// Encode undoes [Clean]: it gives text the line ends and the byte-order mark
// that the file had when it was last saved.
func Encode(text, saved string) string {
	if first, _, broken := strings.Cut(saved, "\n"); broken && strings.HasSuffix(first, "\r") {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if strings.HasPrefix(saved, byteOrderMark) {
		text = byteOrderMark + text
	}
	return text
}

// Cause drops the system call and the path from an error, for a message that names the file itself.
func Cause(err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return failed.Err
	}
	return err
}
