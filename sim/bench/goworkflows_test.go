package bench

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"math"
	"strconv"
	"time"

	"github.com/benbjohnson/clock"
	"github.com/cschleiden/go-workflows/backend"
	"github.com/cschleiden/go-workflows/backend/converter"
	"github.com/cschleiden/go-workflows/backend/history"
	"github.com/cschleiden/go-workflows/backend/metadata"
	"github.com/cschleiden/go-workflows/core"
	"github.com/cschleiden/go-workflows/registry"
	"github.com/cschleiden/go-workflows/workflow"
	"github.com/cschleiden/go-workflows/workflow/executor"
	"go.opentelemetry.io/otel/trace/noop"
)

// savedHistory stands in for a backend, with events that are already decoded.
type savedHistory []*history.Event

func (h savedHistory) GetWorkflowInstanceHistory(context.Context, *core.WorkflowInstance, *int64) ([]*history.Event, error) {
	return h, nil
}

// goWorkflows records the history that the executor itself makes, as each
// activity completes. A pass is a new executor that replays it and finishes.
func goWorkflows(steps int) (pass, error) {
	known := registry.New()
	step := func(context.Context) (int, error) { return 0, nil }                          // never called: its results are in the history
	once := workflow.ActivityOptions{RetryOptions: workflow.RetryOptions{MaxAttempts: 1}} // as a sim.Step is by default
	err := known.RegisterWorkflow(func(ctx workflow.Context) (sum int, err error) {
		for range steps {
			n, err := workflow.ExecuteActivity[int](ctx, once, step).Get(ctx)
			if err != nil {
				return 0, err
			}
			sum += n
		}
		return sum, nil
	}, registry.WithName("sum"))
	if err != nil {
		return nil, err
	}

	var saved savedHistory
	instance := core.NewWorkflowInstance("instance", "execution")
	logger, spans := slog.New(slog.DiscardHandler), noop.NewTracerProvider().Tracer("")
	newExecutor := func() (executor.WorkflowExecutor, error) {
		return executor.NewExecutor(logger, spans, known, converter.DefaultConverter, nil,
			saved, instance, &metadata.WorkflowMetadata{}, clock.New(), math.MaxInt64)
	}
	next := history.NewPendingEvent(time.Now(), history.EventType_WorkflowExecutionStarted,
		&history.ExecutionStartedAttributes{Name: "sum"})
	execute := func(e executor.WorkflowExecutor) (*executor.ExecutionResult, error) {
		return e.ExecuteTask(context.Background(), &backend.WorkflowTask{
			WorkflowInstance: instance, Metadata: &metadata.WorkflowMetadata{},
			LastSequenceID: int64(len(saved)), NewEvents: []*history.Event{next},
		})
	}

	first, err := newExecutor()
	if err != nil {
		return nil, err
	}
	defer first.Close()
	for i := range steps {
		result, err := execute(first)
		if err != nil {
			return nil, err
		}
		if len(result.ActivityEvents) != 1 {
			return nil, fmt.Errorf("step %d scheduled %d activities: %+v", i, len(result.ActivityEvents), result.Executed[len(result.Executed)-1].Attributes)
		}
		saved = append(saved, result.Executed...)
		next = history.NewPendingEvent(time.Now(), history.EventType_ActivityCompleted,
			&history.ActivityCompletedAttributes{Result: []byte(strconv.Itoa(i))},
			history.ScheduleEventID(result.ActivityEvents[0].ScheduleEventID))
	}

	return func() (sum int, err error) {
		e, err := newExecutor()
		if err != nil {
			return 0, err
		}
		defer e.Close()
		result, err := execute(e)
		if err != nil {
			return 0, err
		}
		last := result.Executed[len(result.Executed)-1]
		end, ok := last.Attributes.(*history.ExecutionCompletedAttributes)
		if !ok || end.Error != nil {
			return 0, fmt.Errorf("the pass ended with %v %+v", last.Type, last.Attributes)
		}
		err = json.Unmarshal(end.Result, &sum)
		return sum, err
	}, nil
}
