package wire

import (
	"encoding/binary"
	"encoding/json"
	"time"

	"reentry/sim"
	"reentry/tracer"
)

// SaveMessage asks the parent to save a record. Every process reads the whole
// memo, so what an event has no field for is packed as numbers, not as JSON.
func SaveMessage(key sim.Key, r sim.Record) tracer.Event {
	packed := appendTime(appendTime(nil, r.Until), r.At)
	for _, n := range [...]int{r.Order, r.Attempts, bit(r.Failed), bit(r.Cancelled), bit(r.AfterCancel)} {
		packed = binary.AppendVarint(packed, int64(n))
	}
	return tracer.Event{Kind: Save, Step: key.ID, Repeat: key.Repeat, Value: string(r.Value), Text: r.Error, Code: tracer.Code(packed)}
}

// Saved is the reverse of [SaveMessage].
func Saved(e tracer.Event) (sim.Key, sim.Record) {
	n := numbers(e.Code)
	r := sim.Record{
		Error: e.Text, Until: n.time(), At: n.time(), Order: int(n.next()), Attempts: int(n.next()),
		Failed: n.next() == 1, Cancelled: n.next() == 1, AfterCancel: n.next() == 1,
	}
	if e.Value != "" {
		r.Value = json.RawMessage(e.Value)
	}
	return sim.Key{ID: e.Step, Repeat: e.Repeat}, r
}

// PackTime returns a time of any year as a field of a message.
func PackTime(t time.Time) string { return string(appendTime(nil, t)) }

// UnpackTime is the reverse of [PackTime].
func UnpackTime(field string) time.Time { return new(numbers(field)).time() }

func appendTime(b []byte, t time.Time) []byte {
	return binary.AppendVarint(binary.AppendVarint(b, t.Unix()), int64(t.Nanosecond()))
}

func bit(set bool) int {
	if set {
		return 1
	}
	return 0
}

// numbers are varints, and then zeros.
type numbers []byte

func (n *numbers) next() int64 {
	value, size := binary.Varint(*n)
	*n = (*n)[max(size, 0):]
	return value
}

func (n *numbers) time() time.Time { return time.Unix(n.next(), n.next()).UTC() }
