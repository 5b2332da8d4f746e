package store

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"strconv"
	"time"

	"go.etcd.io/bbolt"

	"reentry/sim"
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
		ID     []byte    `json:"id"`
		Repeat int       `json:"repeat,omitempty"`
		Value  []byte    `json:"value,omitempty"`
		Failed bool      `json:"failed,omitempty"`
		Error  []byte    `json:"error,omitempty"`
		Until  time.Time `json:"until,omitzero"`

		At          time.Time `json:"at,omitzero"`
		Order       int       `json:"order,omitempty"`
		Cancelled   bool      `json:"cancelled,omitempty"`
		Attempts    int       `json:"attempts,omitempty"`
		AfterCancel bool      `json:"after_cancel,omitempty"`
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

// contents is all that a file holds.
type contents struct {
	version int
	steps   map[sim.Key]savedStep
	effects []Effect
	state   State
}

type savedStep struct {
	serial uint64 // from 1
	record sim.Record
}

// isBlank reports whether nothing was ever committed to the database.
func isBlank(tx *bbolt.Tx) bool { return tx.ID() <= 1 }

func putBuckets(tx *bbolt.Tx) error {
	if _, err := tx.CreateBucket(headBucket); err != nil {
		return err
	}
	_, err := tx.CreateBucket(stepsBucket)
	return errors.Join(err, contents{}.upgrade(tx), putState(tx, State{}))
}

// upgrade brings the file that c was read from to this version.
func (c contents) upgrade(tx *bbolt.Tx) error {
	if c.version == version {
		return nil
	}
	for key, step := range c.steps { // so that each keeps the order that it was read with
		if err := putRecord(tx.Bucket(stepsBucket), step.serial, key, step.record); err != nil {
			return err
		}
	}
	_, err := tx.CreateBucket(effectsBucket)
	return errors.Join(err, tx.Bucket(headBucket).Put(versionKey, []byte(strconv.Itoa(version))))
}

// putStep adds a step in place of the one numbered old, if there is one.
func putStep(tx *bbolt.Tx, key sim.Key, r sim.Record, old uint64) (serial uint64, err error) {
	steps := tx.Bucket(stepsBucket)
	if serial, err = steps.NextSequence(); err != nil {
		return 0, err
	}
	if err := steps.Delete(serialKey(old)); err != nil {
		return 0, err
	}
	if old == 0 {
		// The head's sequence counts the steps, so that a lost one is noticed.
		if _, err := tx.Bucket(headBucket).NextSequence(); err != nil {
			return 0, err
		}
	}
	return serial, putRecord(steps, serial, key, r)
}

func putRecord(steps *bbolt.Bucket, serial uint64, key sim.Key, r sim.Record) error {
	return put(steps, serialKey(serial), storedStep{
		[]byte(key.ID), key.Repeat, r.Value, r.Failed, []byte(r.Error), r.Until, r.At, r.Order, r.Cancelled, r.Attempts, r.AfterCancel,
	})
}

func putEffect(tx *bbolt.Tx, e Effect) error {
	effects := tx.Bucket(effectsBucket)
	serial, err := effects.NextSequence()
	if err != nil {
		return err
	}
	return put(effects, serialKey(serial), storedEffect{[]byte(e.Name), []byte(e.Key)})
}

func serialKey(serial uint64) []byte { return binary.BigEndian.AppendUint64(nil, serial) }

func putState(tx *bbolt.Tx, state State) error {
	stored := storedState{File: []byte(state.File), Function: []byte(state.Function), Ahead: state.Ahead, Input: state.Input, Cancelled: state.Cancelled}
	for _, s := range state.Inbox {
		stored.Inbox = append(stored.Inbox, storedSignal{[]byte(s.Name), s.Value, s.At})
	}
	return put(tx.Bucket(headBucket), stateKey, stored)
}

func readContents(tx *bbolt.Tx) (contents, error) {
	head := tx.Bucket(headBucket)
	if head == nil {
		return contents{}, errors.New("it is another program's bbolt database, not a memo")
	}
	v, err := strconv.Atoi(string(head.Get(versionKey)))
	switch {
	case err != nil || v < 1:
		return contents{}, damaged("it has no version")
	case v > version:
		return contents{}, fmt.Errorf("it has format version %d and this reentry reads version %d: use a newer reentry", v, version)
	}
	state, err := get[storedState](head, stateKey)
	if err != nil {
		return contents{}, err
	}
	c := contents{version: v, state: State{
		Ahead: state.Ahead, Input: state.Input, Cancelled: state.Cancelled, File: string(state.File), Function: string(state.Function),
	}}
	for _, s := range state.Inbox {
		c.state.Inbox = append(c.state.Inbox, Signal{Name: string(s.Name), Value: s.Value, At: s.At})
	}
	if c.steps, err = readSteps(tx.Bucket(stepsBucket), v); err != nil {
		return contents{}, err
	}
	if uint64(len(c.steps)) != head.Sequence() {
		return contents{}, damaged("steps are missing")
	}
	c.effects, err = readEffects(tx.Bucket(effectsBucket), v)
	return c, err
}

func readEffects(bucket *bbolt.Bucket, fileVersion int) (effects []Effect, _ error) {
	switch {
	case (bucket == nil) != (fileVersion == 1):
		return nil, damaged("its effects do not fit its version")
	case bucket == nil:
		return nil, nil
	}
	err := bucket.ForEach(func(key, _ []byte) error {
		e, err := get[storedEffect](bucket, key)
		effects = append(effects, Effect{Name: string(e.Name), Key: string(e.Key)})
		return err
	})
	if err == nil && uint64(len(effects)) != bucket.Sequence() {
		err = damaged("effects are missing")
	}
	return effects, err
}

func readSteps(bucket *bbolt.Bucket, fileVersion int) (map[sim.Key]savedStep, error) {
	if bucket == nil {
		return nil, damaged("steps are missing")
	}
	steps := map[sim.Key]savedStep{}
	var last uint64
	err := bucket.ForEach(func(key, _ []byte) error {
		serial := binary.BigEndian.Uint64(key)
		if serial <= last || serial > bucket.Sequence() {
			return damaged("steps are out of order")
		}
		last = serial
		s, err := get[storedStep](bucket, key)
		record := sim.Record{
			Value: s.Value, Failed: s.Failed, Error: string(s.Error), Until: s.Until,
			At: s.At, Order: s.Order, Cancelled: s.Cancelled, Attempts: s.Attempts, AfterCancel: s.AfterCancel,
		}
		if fileVersion == 1 && s.Until.IsZero() {
			record.Order = int(serial)
		}
		steps[sim.Key{ID: string(s.ID), Repeat: s.Repeat}] = savedStep{serial, record}
		return err
	})
	return steps, err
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
