package video

import (
	"fmt"
	"time"

	"reentry/sim"
)

func Workflow(ctx *sim.Context) error {
	id, err := sim.Step(ctx, "upload", upload)
	if err != nil {
		return err
	}
	_, err = sim.Step(ctx, "pause", func() (bool, error) {
		return true, nil
	})
	if err != nil {
		return err
	}
	sleep(30 * time.Millisecond)
	_, err = sim.Step(ctx, "publish", func() (string, error) {
		return "live: " + id, nil
	})
	return err
}

func upload() (string, error) { return "video-7", nil }

func sleep(d time.Duration) {
	time.Sleep(d)
	fmt.Println("waited", d)
}
