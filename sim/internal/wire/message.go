package wire

import (
	"encoding/binary"
	"encoding/json"
	"errors"

	"reentry/tracer"
)

var errDamaged = errors.New("the child process sent a damaged message")

// Append encodes a message. JSON would cost more than the memo hit that it reports.
func Append(b []byte, e tracer.Event) []byte {
	for _, n := range [...]int{e.Run, e.Repeat, e.Line, e.Goroutine, e.Count} {
		b = binary.AppendVarint(b, int64(n))
	}
	var inside []byte
	if e.Inside != nil {
		inside, _ = json.Marshal(e.Inside) // strings and integers always encode
	}
	for _, s := range [...]string{string(e.Kind), e.Step, string(e.State), string(e.Code), e.Text, e.Value, e.Stack, e.File, e.Function, string(inside)} {
		b = append(binary.AppendVarint(b, int64(len(s))), s...)
	}
	return b
}

// Cut decodes the first message in b.
func Cut(b []byte) (e tracer.Event, rest []byte, err error) {
	number := func() int {
		n, size := binary.Varint(b)
		if size <= 0 {
			err = errDamaged
			return 0
		}
		b = b[size:]
		return int(n)
	}
	field := func() (f []byte) {
		size := number()
		if size < 0 || size > len(b) {
			err = errDamaged
			return nil
		}
		f, b = b[:size], b[size:]
		return f
	}
	text := func() string { return string(field()) }
	e = tracer.Event{
		Run: number(), Repeat: number(), Line: number(), Goroutine: number(), Count: number(),
		Kind: kindOf(field()), Step: text(), State: tracer.State(text()), Code: tracer.Code(text()), Text: text(), Value: text(), Stack: text(),
		File: text(), Function: text(),
	}
	if inside := field(); len(inside) > 0 {
		if e.Inside = new(tracer.Inside); json.Unmarshal(inside, e.Inside) != nil {
			err = errDamaged
		}
	}
	return e, b, err
}

// kindOf avoids an allocation for the two kinds that occur by the million.
func kindOf(name []byte) tracer.Kind {
	switch string(name) {
	case string(tracer.MemoHit):
		return tracer.MemoHit
	case string(tracer.Finalized):
		return tracer.Finalized
	}
	return tracer.Kind(name)
}
