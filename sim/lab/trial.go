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

// trialTime is plenty for a trial, which takes milliseconds, and soon stops an engine that loops forever.
const trialTime = 3 * time.Second

var errOnlyRun = errors.New("an engine is tested once, in one process and with its own memo, so it takes no other action and no database")

// IsEngine reports whether p defines a learner's engine instead of a workflow.
func IsEngine(p Program) bool { return slices.Contains(Interrupts(p), trial.Yours) }

func (e executable) isTrial() bool { return e.interrupt == trial.Yours || e.interrupt == trial.Sim }

// prepareTrial seeds the generated workflow from the engine's source, so an answer can't hard-code its IDs
// or values. If sim is to run the workflow, sim's source replaces the file.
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

// checkTrial refuses options that a trial doesn't support, and shortens the default time limit.
func (s *Session) checkTrial() error {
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
