package app

import (
	"errors"
	"log"
	"os"
	"time"

	"github.com/isrsim/isrsim/internal/base/wake"
	"github.com/isrsim/isrsim/internal/base/wholefile"
)

// folderCheckInterval is how soon a lab notices that its folder is gone.
const folderCheckInterval = time.Second

func (a *App) claimFolder() error {
	dir := a.options.Dir
	unlock, err := dir.Lock()
	if err != nil {
		return err
	}
	a.closers.add(unlock)
	a.closers.add(dir.Announce())
	for _, own := range []string{"flash", "keys"} {
		wholefile.RemoveDrafts(dir.Path(own))
	}
	lock, err := os.Stat(dir.Path("lock"))
	if err != nil {
		return err
	}
	go a.watchFolder(lock)

	return nil
}

// watchFolder ends a lab whose folder was deleted or moved: no command could reach it any more, and it would keep its ports.
func (a *App) watchFolder(lock os.FileInfo) {
	wake.Every(a.ctx, folderCheckInterval, func() {
		if now, err := os.Stat(a.options.Dir.Path("lock")); errors.Is(err, os.ErrNotExist) || err == nil && !os.SameFile(lock, now) {
			log.Printf("the lab's folder %s is gone, so the lab stops", a.options.Dir)
			a.shutdown()
		}
	})
}
