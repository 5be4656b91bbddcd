package labdir

import (
	"fmt"
	"time"
)

// AwaitFree returns once the folder can be locked, which is when its lab has ended.
func (d Dir) AwaitFree(timeout time.Duration) error {
	for deadline := time.Now().Add(timeout); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		if unlock, err := d.Lock(); err == nil {
			unlock()
			return nil
		}
	}
	return fmt.Errorf("the lab in %s has not stopped in %v", d, timeout)
}
