package lab

import (
	"encoding/json"
	"time"

	"reentry/sim/internal/wire"
	"reentry/sim/mock"
)

// NoInterrupt runs a workflow straight through. Only a wait or a kill makes it replay.
const NoInterrupt = "none"

// SimulationStart is when every simulation begins: a Monday at 09:00.
var SimulationStart = time.Date(2026, time.January, 5, 9, 0, 0, 0, time.UTC)

// A Simulation makes a session repeatable. It begins at [SimulationStart], the program's own clock moves
// with the engine's, and JavaScript's random numbers come from a seed.
type Simulation struct {
	Seed   uint64
	Skew   time.Duration // how far the program's clock is ahead of the engine's
	Local  bool          // requests to this machine, file writes and started programs really happen
	Online bool          // so do requests to other machines; it includes Local
	// If set, a run is stopped after this long without a step being requested, started or finished.
	StallLimit time.Duration
	Script     Script // if set, steps return its results
	Pool       *Pool  // if set, builds and processes are shared with other sessions

	Mocks      mock.World  // what the outside world answers, unless Local or Online is set
	FindsMocks bool        // replace Mocks with the first world that [Lab.FindMocks] returns
	Saved      mock.Worlds // if set, [Lab.FindMocks] returns these
}

func (r *Simulation) sealed() bool { return r != nil && !r.Local && !r.Online }

// A Script holds the result and time of each step of a session. In a session that follows it, the steps'
// functions are called, but the workflow gets the script's results.
type Script struct{ saves []byte }

// Script returns the session's memo, for another session to follow.
func (s *Session) Script() Script {
	s.acting.Lock()
	defer s.acting.Unlock()
	return Script{saves: append([]byte{}, s.memo.saves...)}
}

// Clock returns the time on the engine's clock and, if the workflow is waiting, the time until it wakes
// up.
func (s *Session) Clock() (now time.Time, untilWakeUp time.Duration) {
	s.acting.Lock()
	defer s.acting.Unlock()
	return s.now(), s.untilWakeUp()
}

func (s *Session) simulate(job *wire.Job) {
	r := s.spec.Simulation
	if r == nil {
		return
	}
	s.invocations++
	job.Brief = r.Pool != nil && r.Pool.reuses
	job.Simulation = &wire.Simulation{
		Seed: [2]uint64{r.Seed, s.invocations}, Skew: r.Skew + s.elapsed, Offline: !r.Online, Reuse: s.reusesProcesses(), Written: s.written,
	}
	if r.sealed() {
		job.Simulation.Scratch, job.Simulation.Searches = s.scratch, s.searchesMocks
		job.Simulation.Mocks, _ = json.Marshal(r.Mocks) // its values were decoded from JSON
	}
	if r.Script.saves != nil {
		job.Simulation.Scripted, job.History = true, r.Script.saves
	}
}

func (s *Session) pool() *Pool {
	if s.spec.Simulation == nil {
		return nil
	}
	return s.spec.Simulation.Pool
}

// reusesProcesses reports whether a process may go on to another job, so that a kill only ends the job.
// The program must leave no state behind for this to be safe.
func (s *Session) reusesProcesses() bool {
	return s.pool() != nil && s.pool().reuses && s.code.stateless
}
