package verify

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"reentry/sim"
	"reentry/sim/internal/outline"
	"reentry/sim/lab"
	"reentry/tracer"
)

// A Fault is a kind of trouble that a schedule injects.
type Fault string

// The faults. The first group applies to one step, and the second to the whole workflow.
const (
	KillBefore  Fault = "kill before"
	KillBetween Fault = "kill between"
	KillAfter   Fault = "kill after"
	FailOnce    Fault = "fail once"
	FailAlways  Fault = "fail always"
	EventEarly  Fault = "event early"
	EventLate   Fault = "event late"
	EventNever  Fault = "event never"
	Reordered   Fault = "other order"
	Deployed    Fault = "deploy"

	Replayed   Fault = "replay"
	MovedClock Fault = "clock moved"
	Combined   Fault = "combined"
)

// Faults lists them all.
var Faults = []Fault{
	KillBefore, KillBetween, KillAfter, FailOnce, FailAlways, EventEarly, EventLate, EventNever, Reordered, Deployed,
	Replayed, MovedClock, Combined,
}

// A schedule says which faults to inject into one execution. Everything else goes well:
// events arrive in time, sleeps end, and a new process starts after a kill.
type schedule struct {
	step    string
	fault   Fault
	target  *sim.Key                   // the step that must be reached for the fault to happen, if any
	origin  *execution                 // an execution that reached that step
	results map[string]json.RawMessage // fixed step results that lead to it again

	interrupted  bool                              // replay at every step, not only after a kill or a wait
	ownProcess   bool                              // share no process, so that leaks are visible
	old          bool                              // begin on the old code, and deploy the new code at the first kill
	armed        []lab.Action                      // done before the workflow starts
	events       map[sim.Key]Fault                 // the waits whose event is late or never arrives
	otherEvents  Fault                             // the fault for all other waits
	early        []string                          // events to send before the workflow starts
	downFor      time.Duration                     // how long a restart takes after a kill
	reenterAfter func(now time.Time) time.Duration // if set, when to enter the finished workflow once more
	seed         uint64
	stallLimit   time.Duration // see [lab.Simulation]
}

// with returns the schedule with one more fault. The planner writes the actions itself, so they always parse.
func (s schedule) with(step string, fault Fault, actions ...string) schedule {
	s.step, s.fault, s.armed = step, fault, slices.Clone(s.armed)
	for _, text := range actions {
		s.armed = append(s.armed, action(text))
	}
	return s
}

func action(text string) lab.Action {
	a, err := lab.ParseAction(text)
	if err != nil {
		panic(err)
	}
	return a
}

var killActions = map[Fault]string{KillBefore: "crash before ", KillBetween: "crash between ", KillAfter: "crash after "}

func kill(fault Fault, step string) string { return killActions[fault] + lab.Word(step) }

// newSteps returns the steps that no other execution has reached, such as those that undo
// a failure. It compares sites in the source, because an ID may be different each time.
func (v *verifier) newSteps(x *execution) []*call {
	return slices.DeleteFunc(slices.Clone(x.calls), func(c *call) bool {
		return v.planned[v.siteOf(c)] && !slices.ContainsFunc(x.requestsIn(c.key), func(e tracer.Event) bool { return !v.planned[site{line: lineOf(e)}] })
	})
}

// singles returns a schedule for each fault that can be added to that of x. Those most likely to find
// a bug come first, in case the budget runs out. The clock moves are returned apart, to be tried last.
func (v *verifier) singles(x *execution) (wave, clock []schedule) {
	base, calls := x.schedule, v.newSteps(x)
	base.interrupted, base.ownProcess, base.reenterAfter, base.target, base.origin = false, false, nil, nil, x
	if len(calls) == 0 && len(v.perStep) > 0 {
		return nil, nil
	}
	var perStep []schedule
	kills := []Fault{KillBetween, KillAfter, KillBefore}
	if v.baseline.isInngest {
		kills = kills[:2] // it is replayed before each step anyway
		for _, loop := range groupBy(calls, v.siteOf) {
			if len(loop) > 2 { // the first and the last pass stand for the others
				calls = slices.DeleteFunc(calls, func(c *call) bool { return slices.Contains(loop[1:len(loop)-1], c) })
			}
		}
	}
	for _, fault := range kills {
		for _, c := range calls {
			at := base
			at.target = &c.key
			if perStep = append(perStep, at.with(x.nameOf(c), fault, kill(fault, x.nameOf(c)))); fault == KillBetween {
				v.planned[v.siteOf(c)] = true
				perStep = append(perStep, faultsOf(at, x, c)...)
				perStep = append(perStep, v.failedCalls(at, x, x.nameOf(c), c.key)...)
			}
		}
	}
	if len(x.calls) == 0 { // the whole function is retried, as a step would be
		perStep = v.failedCalls(base, x, "", sim.Key{})
	}
	for _, batch := range x.batches {
		if slices.ContainsFunc(batch, func(c *call) bool { return slices.Contains(calls, c) }) {
			perStep = append(perStep, v.orders(base, x, batch)...)
		}
	}
	v.perStep = append(v.perStep, perStep...)

	replayed := base.with("", Replayed)
	again := replayed
	replayed.interrupted, again.reenterAfter = true, func(time.Time) time.Duration { return 0 }
	wave = []schedule{replayed, again}
	if v.baseline.isInngest {
		wave = wave[:1]
	}
	// Extra replays try other random numbers and map orders. Each run draws new ones, so a longer workflow needs fewer.
	if wave = append(wave, perStep...); x.isGo || v.outline.Reads[outline.Random] && (len(calls) > 0 || len(v.unreached()) > 0) {
		wave = append(wave, slices.Repeat([]schedule{replayed}, min(7, 35/max(len(x.calls), 1)))...)
	}
	wave[0].ownProcess = len(calls) > 0 && !v.baseline.isInngest // its SDK leaves every run behind, and is slow to load
	clock = v.clockSchedules(base, x, calls)
	for _, schedules := range [][]schedule{wave, clock} {
		for i := range schedules {
			schedules[i].seed = v.seed()
		}
	}
	return wave, clock
}

// clockSchedules replay the workflow at other times, given the steps of x that are new.
func (v *verifier) clockSchedules(base schedule, x *execution, calls []*call) (clock []schedule) {
	restart := func(after *call, down time.Duration) {
		s := base.with("", MovedClock, kill(KillAfter, x.nameOf(after)))
		s.target, s.downFor = &after.key, down
		clock = append(clock, s)
	}
	for _, u := range v.unsaved(outline.Clock) {
		if users := v.usersOf(u, x); len(users) > 1 && slices.Contains(calls, users[len(users)-1]) {
			restart(users[0], nextDay)
		}
	}
	for i, move := range clockMoves(x.now) {
		if s := base.with("", MovedClock); !v.baseline.isInngest {
			s.reenterAfter = func(now time.Time) time.Duration { return clockMoves(now)[i] }
			clock = append(clock, s)
		} else if v.uses(outline.Clock) && len(calls) > 0 && i >= movesWithinDay { // the replay after the last step passes every branch
			restart(x.calls[len(x.calls)-1], move)
		}
	}
	return clock
}

func (v *verifier) seed() uint64 { return v.random.Uint64N(1000) }

func faultsOf(base schedule, x *execution, c *call) (faults []schedule) {
	name := x.nameOf(c)
	word := lab.Word(name)
	if !c.isWait {
		faults = []schedule{base.with(name, FailOnce, "fail "+word+" 1"), base.with(name, FailAlways, "fail "+word)}
		faults[1].interrupted = x.isShort() // to see the warnings on the path that the failure leads to
		if slices.ContainsFunc(x.effects, func(e effect) bool { return keyOf(e.Event) == c.key && e.Value != "" }) {
			later := base.with(name, KillBetween, kill(KillBetween, name)) // for a key that is made from the time
			later.downFor = nextDay
			faults = append(faults, later)
		}
		return faults
	}
	if c.event == "" {
		return nil
	}
	for _, fault := range []Fault{EventEarly, EventLate, EventNever} {
		s := base.with(name, fault)
		s.events, s.interrupted = merged(map[sim.Key]Fault{c.key: fault}, base.events), x.isShort()
		if fault == EventEarly {
			s.early = slices.Concat(base.early, slices.Repeat([]string{c.event}, c.key.Repeat+1))
		}
		faults = append(faults, s)
	}
	return faults
}

// orders returns schedules that finish parallel steps in different orders: sorted, reversed, and a few random ones.
func (v *verifier) orders(base schedule, x *execution, batch []*call) (schedules []schedule) {
	const most = 6
	var names []string
	for _, c := range batch {
		if !c.isWait {
			names = append(names, x.nameOf(c))
		}
	}
	slices.Sort(names)
	seen := map[string]bool{}
	for try := 0; len(names) > 1 && len(seen) < most && try < 100; try++ {
		if try == 1 {
			slices.Reverse(names)
		} else if try > 1 {
			v.random.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
		}
		words := "order"
		for _, name := range names {
			words += " " + lab.Word(name)
		}
		if !seen[words] {
			s := base.with(names[0], Reordered, words)
			seen[words], s.interrupted = true, true
			schedules = append(schedules, s)
		}
	}
	return schedules
}

const (
	nextDay        = 25*time.Hour + 61*time.Second
	movesWithinDay = 23 // the first of [clockMoves]
)

// clockMoves returns how long it is from now to each other hour, to various hours on each other day of the
// week, and to just before and after the end of a month and of a year.
func clockMoves(now time.Time) (moves []time.Duration) {
	for hours := time.Duration(1); hours <= movesWithinDay; hours++ {
		moves = append(moves, hours*time.Hour+hours*7%60*(time.Minute+time.Second))
	}
	for days := 1; days < 7; days++ {
		moves = append(moves, time.Date(now.Year(), now.Month(), now.Day()+days, 4*days-1, 0, 0, 0, time.UTC).Sub(now))
	}
	for _, day := range []int{0, 1} { // day 0 is the last of the month before
		moves = append(moves,
			time.Date(now.Year(), now.Month()+2, day, 12, 0, 0, 0, time.UTC).Sub(now),
			time.Date(now.Year()+1, time.January, day, 12, 0, 0, 0, time.UTC).Sub(now))
	}
	return moves
}

// explorations look for steps that no single fault reaches, by starting at other times or by sending no events.
func (v *verifier) explorations() []schedule {
	wave := []schedule{{fault: EventNever, otherEvents: EventNever}}
	for i, move := range clockMoves(lab.SimulationStart) {
		if !v.baseline.isInngest || !v.isExtra && (len(v.unsaved(outline.Clock)) > 0 || v.outline.Reads[outline.Clock] && i >= movesWithinDay) {
			wave = append(wave, schedule{fault: MovedClock, armed: []lab.Action{advance(move)}})
		}
	}
	return wave
}

// deploys kill the old code at every point, and continue with the new code.
func deploys(old *execution) (wave []schedule) {
	for _, point := range []Fault{KillAfter, KillBefore, KillBetween} {
		for _, c := range old.calls {
			wave = append(wave, schedule{old: true}.with(old.nameOf(c), Deployed, kill(point, old.nameOf(c))))
		}
	}
	return wave
}

// combinations returns random combinations of two or three single faults.
func (v *verifier) combinations() (wave []schedule) {
	most := 200
	if v.baseline.isInngest { // its schedules are slow, and a project has many functions
		most = min(len(v.perStep)/2, 20)
	}
	seen := map[string]bool{}
	for range min(len(v.perStep)*(len(v.perStep)-1)/2, 2*len(v.perStep), most) {
		s := schedule{fault: Combined, seed: v.seed(), events: map[sim.Key]Fault{}}
		for range 2 + v.random.IntN(2) {
			single := v.perStep[v.random.IntN(len(v.perStep))]
			for _, a := range single.armed {
				if !slices.ContainsFunc(s.armed, func(b lab.Action) bool { return a.String() == b.String() }) {
					s.armed = append(s.armed, a)
				}
			}
			maps.Copy(s.events, single.events)
			s.downFor, s.early = max(s.downFor, single.downFor), append(s.early, single.early...)
		}
		if name := fmt.Sprint(s.armed, s.events); !seen[name] {
			seen[name], wave = true, append(wave, s)
		}
	}
	return wave
}

// isShort reports whether replaying at every step is cheap. The cost is quadratic in the number of steps.
func (x *execution) isShort() bool { return len(x.calls) <= 20 }
