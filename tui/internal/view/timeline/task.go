package timeline

import (
	"slices"

	"reentry/tracer"
)

// A Queue is one of the two in JavaScript's event loop.
type Queue int

// The queues.
const (
	Microtasks Queue = iota
	Timers
)

type queue struct {
	queued eventList
	ends   []int32 // when each of those left the queue, or never
	left   eventList
}

type taskRef struct {
	queue *queue
	place int
}

type taskIndexer struct {
	t       *Timeline
	waiting map[int]taskRef
}

func (x *taskIndexer) note(at int32, e *tracer.Event) {
	switch e.Kind {
	case tracer.TaskQueued:
		q := &x.t.queues[Microtasks]
		if e.State == tracer.StateTimer {
			q = &x.t.queues[Timers]
		}
		x.leave(at, e.Count)
		x.waiting[e.Count] = taskRef{q, len(q.queued)}
		q.queued, q.ends = append(q.queued, at), append(q.ends, never)
	case tracer.TaskRun, tracer.TaskDrop:
		x.leave(at, e.Count)
	case tracer.Exit, tracer.Crash:
		for number := range x.waiting {
			x.leave(at, number)
		}
	}
}

func (x *taskIndexer) leave(at int32, number int) {
	if task, waits := x.waiting[number]; waits {
		task.queue.ends[task.place] = at
		task.queue.left = append(task.queue.left, at)
		delete(x.waiting, number)
	}
}

// Waiting counts the tasks in a queue, and returns the oldest few of them.
func (s State) Waiting(which Queue, few int) (count int, oldest []Occurrence) {
	q := &s.t.queues[which]
	queued := q.queued.upTo(s.Index)
	count = queued - q.left.upTo(s.Index)
	for i, older := queued-1, count; older > 0 && few > 0; i-- { // those that still wait are usually the newest
		if int(q.ends[i]) > s.Index {
			if older--; older < few {
				oldest = slices.Insert(oldest, 0, s.t.occurrence(q.queued[i]))
			}
		}
	}
	return count, oldest
}
