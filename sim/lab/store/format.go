package store

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"strconv"
	"time"

	"go.etcd.io/bbolt"

	"reentry/sim"
	"reentry/sim/internal/wire"
)

// The file has three buckets:
//
//	reentry-memo  "version" → decimal, "state" → storedState
//	steps         serial number → storedStep
//	effects       serial number → storedEffect
//
// Steps are keyed by a serial number since bbolt takes neither an empty key nor
// a long one, and since that keeps their order. bbolt has no checksum on data,
// so each value is JSON after a CRC-32 of its key and itself.
//
// Version 1 had no effects, and fewer fields. Its steps finished in the order
// of their numbers. It becomes version 2 with the first write.
const version = 2

var (
	headBucket    = []byte("reentry-memo")
	stepsBucket   = []byte("steps")
	effectsBucket = []byte("effects")
	versionKey    = []byte("version")
	stateKey      = []byte("state")
)

// Text is stored as bytes, because JSON would alter a string that is not UTF-8.
type (
	storedStep struct {
		ID     []byte `json:"id"`
		Repeat int    `json:"repeat,omitempty"`
		Value  []byte `json:"value,omitempty"` // this and Error hide the record's fields
		Error  []byte `json:"error,omitempty"`
		sim.Record
	}
	storedState struct {
		Ahead     time.Duration  `json:"ahead,omitempty"`
		Inbox     []storedSignal `json:"inbox,omitempty"`
		Input     []byte         `json:"input,omitempty"`
		Cancelled time.Time      `json:"cancelled,omitzero"`
		File      []byte         `json:"file,omitempty"`
		Function  []byte         `json:"function,omitempty"`
	}
	storedEffect struct {
		Name []byte `json:"name"`
		Key  []byte `json:"key,omitempty"`
	}
	storedSignal struct {
		Name  []byte    `json:"name"`
		Value []byte    `json:"value,omitempty"`
		At    time.Time `json:"at,omitzero"`
	}
)

// isBlank reports whether nothing was ever committed to the database.
func isBlank(tx *bbolt.Tx) bool { return tx.ID() <= 1 }

func putBuckets(tx *bbolt.Tx) error {
	if _, err := tx.CreateBucket(headBucket); err != nil {
		return err
	}
	_, err := tx.CreateBucket(stepsBucket)
	return errors.Join(err, Contents{}.upgrade(tx), putState(tx, wire.State{}))
}

// upgrade brings the file that c was read from to this version.
func (c Contents) upgrade(tx *bbolt.Tx) error {
	if c.version == version {
		return nil
	}
	for _, step := range c.Steps { // so that each keeps the order that it was read with
		if err := putStep(tx, step); err != nil {
			return err
		}
	}
	_, err := tx.CreateBucket(effectsBucket)
	return errors.Join(err, tx.Bucket(headBucket).Put(versionKey, []byte(strconv.Itoa(version))))
}

func putStep(tx *bbolt.Tx, s Step) error {
	return put(tx.Bucket(stepsBucket), serialKey(s.serial), storedStep{[]byte(s.Key.ID), s.Key.Repeat, s.Record.Value, []byte(s.Record.Error), s.Record})
}

func serialKey(serial uint64) []byte { return binary.BigEndian.AppendUint64(nil, serial) }

func putState(tx *bbolt.Tx, state wire.State) error {
	stored := storedState{File: []byte(state.File), Function: []byte(state.Function), Ahead: state.Ahead, Input: state.Input, Cancelled: state.Cancelled}
	for _, s := range state.Inbox {
		stored.Inbox = append(stored.Inbox, storedSignal{[]byte(s.Name), s.Value, s.At})
	}
	return put(tx.Bucket(headBucket), stateKey, stored)
}

func readContents(tx *bbolt.Tx) (c Contents, err error) {
	head, steps, effects := tx.Bucket(headBucket), tx.Bucket(stepsBucket), tx.Bucket(effectsBucket)
	if head == nil {
		return c, errors.New("it is another program's bbolt database, not a memo")
	}
	switch c.version, err = strconv.Atoi(string(head.Get(versionKey))); {
	case err != nil || c.version < 1:
		return c, damaged("it has no version")
	case c.version > version:
		return c, fmt.Errorf("it has format version %d and this reentry reads version %d: use a newer reentry", c.version, version)
	case steps == nil:
		return c, damaged("steps are missing")
	case (effects == nil) != (c.version == 1):
		return c, damaged("its effects do not fit its version")
	}
	state, err := get[storedState](head, stateKey)
	c.State = wire.State{Ahead: state.Ahead, Input: state.Input, Cancelled: state.Cancelled, File: string(state.File), Function: string(state.Function)}
	for _, s := range state.Inbox {
		c.State.Inbox = append(c.State.Inbox, sim.Signal{Name: string(s.Name), Value: s.Value, At: s.At})
	}
	err = cmp.Or(err, readAll(steps, head.Sequence(), "steps", func(serial uint64, s storedStep) {
		s.Record.Value, s.Record.Error = s.Value, string(s.Error)
		if c.version == 1 && s.Until.IsZero() {
			s.Order = int(serial)
		}
		c.Steps = append(c.Steps, Step{sim.Key{ID: string(s.ID), Repeat: s.Repeat}, s.Record, serial})
	}))
	if err != nil || effects == nil {
		return c, err
	}
	err = readAll(effects, effects.Sequence(), "effects", func(_ uint64, e storedEffect) {
		c.Effects = append(c.Effects, sim.Entry{Name: string(e.Name), Key: string(e.Key)})
	})
	return c, err
}

// readAll visits a bucket's records in order, and checks that there are count of them.
func readAll[T storedStep | storedEffect](bucket *bbolt.Bucket, count uint64, what string, visit func(serial uint64, record T)) error {
	var last uint64
	err := bucket.ForEach(func(key, _ []byte) error {
		serial := binary.BigEndian.Uint64(key)
		if serial <= last || serial > bucket.Sequence() {
			return damaged(what + " are out of order")
		}
		record, err := get[T](bucket, key)
		visit(serial, record)
		last, count = serial, count-1
		return err
	})
	if err == nil && count != 0 {
		return damaged(what + " are missing")
	}
	return err
}

func put[T storedStep | storedState | storedEffect](bucket *bbolt.Bucket, key []byte, value T) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return bucket.Put(key, append(checksum(key, data), data...))
}

func get[T storedStep | storedState | storedEffect](bucket *bbolt.Bucket, key []byte) (value T, err error) {
	stored := bucket.Get(key)
	if len(stored) < crc32.Size {
		return value, damaged("a record is missing")
	}
	sum, data := stored[:crc32.Size], stored[crc32.Size:]
	if !bytes.Equal(sum, checksum(key, data)) || json.Unmarshal(data, &value) != nil {
		return value, damaged("a record fails its checksum")
	}
	return value, nil
}

func checksum(key, data []byte) []byte {
	return binary.BigEndian.AppendUint32(nil, crc32.Update(crc32.ChecksumIEEE(key), crc32.IEEETable, data))
}
