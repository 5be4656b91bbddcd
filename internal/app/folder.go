package app

import (
	"errors"
	"log"
	"net"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/isrsim/isrsim/internal/base/text"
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

var notInVariable = text.Pattern(`\W`)

// writeAddresses leaves the lab's addresses where `exec` and scripts find them without a request.
func (a *App) writeAddresses() error {
	variables := map[string]string{}
	if api, _, found := strings.Cut(a.web, "/?"); found {
		variables["ISRSIM_API"] = api
	}
	// Backwards, so that the names without a chassis end up as the first one's.
	for _, c := range slices.Backward(a.current.managed) {
		access, own := a.access[c.Name()], strings.ToUpper(notInVariable().ReplaceAllString(c.Name(), "_"))
		for service, address := range map[string]string{"SSH": access.SSH, "TELNET": access.Telnet, "SNMP": access.SNMP, "HTTPS": access.HTTPS} {
			host, port, err := net.SplitHostPort(address)
			if err != nil {
				continue
			}
			for _, name := range []string{"ISRSIM_" + service, "ISRSIM_" + own + "_" + service} {
				variables[name], variables[name+"_HOST"], variables[name+"_PORT"] = address, host, port
			}
		}
	}
	return a.options.Dir.SetAddresses(variables)
}
