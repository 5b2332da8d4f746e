package wire

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"time"

	"reentry/sim"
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
	text := func() (field string) {
		size := number()
		if size < 0 || size > len(b) {
			err = errDamaged
			return ""
		}
		field, b = string(b[:size]), b[size:]
		return field
	}
	e = tracer.Event{
		Run: number(), Repeat: number(), Line: number(), Goroutine: number(), Count: number(),
		Kind: tracer.Kind(text()), Step: text(), State: tracer.State(text()), Code: tracer.Code(text()), Text: text(), Value: text(), Stack: text(),
		File: text(), Function: text(),
	}
	if inside := text(); inside != "" {
		if e.Inside = new(tracer.Inside); json.Unmarshal([]byte(inside), e.Inside) != nil {
			err = errDamaged
		}
	}
	return e, b, err
}

// A packedRecord has the fields of a record that an event has no place for. Every
// process reads the whole memo, so they are sent as fixed-size numbers, not as JSON.
type packedRecord struct {
	Until, At                      instant
	Order, Attempts                int64
	Failed, Cancelled, AfterCancel bool
}

// An instant is a time of any year, which JSON can't encode.
type instant struct{ Seconds, Nanoseconds int64 }

func instantOf(t time.Time) instant { return instant{t.Unix(), int64(t.Nanosecond())} }
func (i instant) time() time.Time   { return time.Unix(i.Seconds, i.Nanoseconds).UTC() }

func pack(fixedSize any) string {
	packed, _ := binary.Append(nil, binary.BigEndian, fixedSize)
	return string(packed)
}

func unpack[T any](field string) (value T) {
	_, _ = binary.Decode([]byte(field), binary.BigEndian, &value) // an empty field gives zero
	return value
}

// SaveMessage asks the parent to save a record.
func SaveMessage(key sim.Key, r sim.Record) tracer.Event {
	packed := pack(packedRecord{instantOf(r.Until), instantOf(r.At), int64(r.Order), int64(r.Attempts), r.Failed, r.Cancelled, r.AfterCancel})
	return tracer.Event{Kind: Save, Step: key.ID, Repeat: key.Repeat, Value: string(r.Value), Text: r.Error, Code: tracer.Code(packed)}
}

// Saved is the reverse of [SaveMessage].
func Saved(e tracer.Event) (sim.Key, sim.Record) {
	p := unpack[packedRecord](string(e.Code))
	return sim.Key{ID: e.Step, Repeat: e.Repeat}, sim.Record{
		Value: append(json.RawMessage(nil), e.Value...), Error: e.Text, Until: p.Until.time(), At: p.At.time(),
		Order: int(p.Order), Attempts: int(p.Attempts), Failed: p.Failed, Cancelled: p.Cancelled, AfterCancel: p.AfterCancel,
	}
}

// PackTime returns a time as a field of a message.
func PackTime(t time.Time) string { return pack(instantOf(t)) }

// UnpackTime is the reverse of [PackTime].
func UnpackTime(field string) time.Time { return unpack[instant](field).time() }
