package bench

import (
	"log/slog"
	"strconv"
	"time"

	"go.temporal.io/api/common/v1"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/history/v1"
	"go.temporal.io/api/taskqueue/v1"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"
)

// temporal replays a history of the shape that a server writes, already decoded.
func temporal(steps int) (pass, error) {
	var h temporalHistory
	h.add(enums.EVENT_TYPE_WORKFLOW_EXECUTION_STARTED).Attributes = &history.HistoryEvent_WorkflowExecutionStartedEventAttributes{
		WorkflowExecutionStartedEventAttributes: &history.WorkflowExecutionStartedEventAttributes{
			WorkflowType: &common.WorkflowType{Name: "sum"}, TaskQueue: &taskqueue.TaskQueue{Name: "queue"},
		},
	}
	h.addWorkflowTask()
	for i := range steps {
		result, err := converter.GetDefaultDataConverter().ToPayloads(i)
		if err != nil {
			return nil, err
		}
		h.addActivity(result)
		h.addWorkflowTask()
	}

	var finalSum int
	replayer := worker.NewWorkflowReplayer()
	replayer.RegisterWorkflowWithOptions(func(ctx workflow.Context) error {
		ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{StartToCloseTimeout: time.Minute})
		var sum int
		for range steps {
			var n int
			if err := workflow.ExecuteActivity(ctx, "step").Get(ctx, &n); err != nil {
				return err
			}
			sum += n
		}
		finalSum = sum
		return nil
	}, workflow.RegisterOptions{Name: "sum"})

	logger := log.NewStructuredLogger(slog.New(slog.DiscardHandler))
	return func() (int, error) {
		finalSum = -1
		err := replayer.ReplayWorkflowHistory(logger, &history.History{Events: h})
		return finalSum, err
	}, nil
}

type temporalHistory []*history.HistoryEvent

func (h *temporalHistory) add(kind enums.EventType) *history.HistoryEvent {
	event := &history.HistoryEvent{EventId: int64(len(*h) + 1), EventType: kind}
	*h = append(*h, event)
	return event
}

func (h *temporalHistory) addWorkflowTask() {
	scheduled := h.add(enums.EVENT_TYPE_WORKFLOW_TASK_SCHEDULED)
	started := h.add(enums.EVENT_TYPE_WORKFLOW_TASK_STARTED)
	h.add(enums.EVENT_TYPE_WORKFLOW_TASK_COMPLETED).Attributes = &history.HistoryEvent_WorkflowTaskCompletedEventAttributes{
		WorkflowTaskCompletedEventAttributes: &history.WorkflowTaskCompletedEventAttributes{
			ScheduledEventId: scheduled.EventId, StartedEventId: started.EventId,
		},
	}
}

func (h *temporalHistory) addActivity(result *common.Payloads) {
	scheduled := h.add(enums.EVENT_TYPE_ACTIVITY_TASK_SCHEDULED)
	scheduled.Attributes = &history.HistoryEvent_ActivityTaskScheduledEventAttributes{
		ActivityTaskScheduledEventAttributes: &history.ActivityTaskScheduledEventAttributes{
			ActivityId: strconv.FormatInt(scheduled.EventId, 10), ActivityType: &common.ActivityType{Name: "step"},
		},
	}
	started := h.add(enums.EVENT_TYPE_ACTIVITY_TASK_STARTED)
	h.add(enums.EVENT_TYPE_ACTIVITY_TASK_COMPLETED).Attributes = &history.HistoryEvent_ActivityTaskCompletedEventAttributes{
		ActivityTaskCompletedEventAttributes: &history.ActivityTaskCompletedEventAttributes{
			ScheduledEventId: scheduled.EventId, StartedEventId: started.EventId, Result: result,
		},
	}
}
