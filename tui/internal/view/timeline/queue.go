package timeline

import (
	"slices"

	"reentry/tracer"
)

// A queue is things that each wait from one event until another: tasks, or parked goroutines.
type queue struct {
	joined eventList
	ends   []int32 // when each of those left, or never
	left   eventList
}

// join adds what an event queued, and returns the function that takes it out.
func (q *queue) join(at int32) (leave func(at int32)) {
	i := len(q.joined)
	q.joined, q.ends = append(q.joined, at), append(q.ends, never)
	return func(at int32) { q.ends[i], q.left = at, append(q.left, at) }
}

// waiting counts what is in a queue, and returns the events that queued the oldest few.
func (s State) waiting(q *queue, few int) (count int, oldest []Occurrence) {
	joined := q.joined.upTo(s.Index)
	count = joined - q.left.upTo(s.Index)
	for i, older := joined-1, count; older > 0 && few > 0; i-- { // those that still wait are usually the newest
		if int(q.ends[i]) > s.Index {
			if older--; older < few {
				oldest = slices.Insert(oldest, 0, s.t.occurrence(q.joined[i]))
			}
		}
	}
	return count, oldest
}

// Waiting counts the timers or the microtasks that are queued, and returns the oldest few of them.
func (s State) Waiting(which tracer.State, few int) (count int, oldest []Occurrence) {
	return s.waiting(s.t.tasksOf(which), few)
}

func (t *Timeline) tasksOf(which tracer.State) *queue {
	return either(which == tracer.StateTimer, &t.timers, &t.microtasks)
}

func (x *indexer) noteTask(at int32, e *tracer.Event) {
	switch e.Kind {
	case tracer.TaskQueued, tracer.TaskRun, tracer.TaskDrop:
		if leave := x.tasks[e.Count]; leave != nil {
			leave(at)
			delete(x.tasks, e.Count)
		}
		if e.Kind == tracer.TaskQueued {
			x.tasks[e.Count] = x.tasksOf(e.State).join(at)
		}
	case tracer.Exit, tracer.Crash:
		for _, leave := range x.tasks {
			leave(at)
		}
		clear(x.tasks)
	}
}
