package app

import (
	"log"
	"sync"
	"time"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/base/wake"
)

// recordGathering lets the events of one mishap reach the disk in one write.
const recordGathering = 50 * time.Millisecond

// keepRecords writes event logs and LIDs to flash in the background. It starts
// after the boot, so a switch to which nothing happens writes nothing.
func (r *run) keepRecords() error {
	due := make(chan struct{}, 1)
	unsaved := map[*chassis.Chassis]bool{} // belongs to the model's goroutine
	if err := r.loop.Do(func() {
		for _, c := range r.managed {
			note := func() {
				unsaved[c] = true
				wake.Notify(due)
			}
			c.WatchUnsaved(note)
			if r.from != nil {
				note()
			}
		}
	}); err != nil {
		return err
	}
	failing := map[*chassis.Chassis]bool{}
	// save also tries those again that have failed, since the disk may have room by now.
	save := func() {
		writes := map[*chassis.Chassis]func() error{}
		_ = r.loop.Do(func() {
			for _, c := range r.managed {
				if unsaved[c] || failing[c] {
					writes[c] = c.TakeUnsaved()
				}
			}
			clear(unsaved)
		})
		for c, write := range writes {
			err := write()
			if err != nil && !failing[c] {
				log.Printf("the event log of %s is not saved for now: %v", c.Name(), err)
			}
			failing[c] = err != nil
		}
	}
	var saving sync.WaitGroup
	saving.Go(func() {
		for r.ctx.Err() == nil {
			select {
			case <-due:
				wake.After(r.ctx, recordGathering)
				save()
			case <-r.ctx.Done():
			}
		}
	})
	r.closers.add(func() {
		saving.Wait()
		save()
	})
	return nil
}
