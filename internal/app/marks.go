package app

import "github.com/isrsim/isrsim/internal/control/api"

// Mark is a moment that a lab can return to.
type Mark struct{ name string }

// Mark notes the present.
func (a *App) Mark() (*Mark, error) {
	mark := &Mark{"trial-healthy"}
	a.hasMark.Store(true)
	_, err := a.snapshot(a.ctx, api.SnapshotRequest{Name: mark.name})
	return mark, err
}

// ReturnTo rewinds the lab. Its addresses stay, and host programs carry on. No copy is kept of what it takes back.
func (a *App) ReturnTo(mark *Mark) error {
	_, err := a.rewind(named(mark.name), false)
	return err
}
