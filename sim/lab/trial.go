package lab

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"slices"
	"time"

	"reentry/sim/internal/trial"
)

// trialTime is ample for a trial, which takes milliseconds, and soon tells of an engine that spins.
const trialTime = 3 * time.Second

var errOnlyRun = errors.New("an engine is tried once, in one process and with a memo of the trial's own: it takes no other action and no database")

// IsEngine reports whether p holds an engine to be tried, and no workflow.
func IsEngine(p Program) bool { return slices.Contains(Interrupts(p), trial.Yours) }

func (e executable) isTrial() bool { return e.interrupt == trial.Yours || e.interrupt == trial.Sim }

// prepareTrial seeds an engine's workflow by the engine's source, so that no answer
// can have its IDs or values written in. If sim is to run it, sim's source takes
// the file's place.
func (l Lab) prepareTrial(code *executable) error {
	if !code.isTrial() {
		return nil
	}
	if code.seed = uint64(crc32.ChecksumIEEE([]byte(code.Source))); code.interrupt == trial.Yours {
		return nil
	}
	if l.Engine == nil {
		return errors.New("there is no source of sim to show")
	}
	source, err := fs.ReadFile(l.Engine, trial.SimFile)
	if err != nil {
		return fmt.Errorf("cannot read sim's source: %w", err)
	}
	code.Program = Program{File: trial.SimFile, Source: string(source), Builtin: trial.SimFile}
	return nil
}

// fitTrial refuses what a trial cannot do, and shortens its default time.
func (s *Session) fitTrial() error {
	if !s.code.isTrial() {
		return nil
	}
	if s.spec.Durable || len(s.spec.Results) > 0 {
		return errOnlyRun
	}
	if s.spec.Limits.Time == DefaultLimits.Time {
		s.spec.Limits.Time = trialTime
	}
	_, err := trial.Draw(s.spec.Input, s.code.seed)
	return err
}
