package chassis

import (
	"errors"
	"path"
	"strings"

	"github.com/isrsim/isrsim/internal/flash"
)

// The files that a switch keeps up to date by itself.
const (
	LogFile = "events.jsonl"
	LIDFile = "lids.json"
)

// The folders in which users keep files: one in each switch's flash, and the lab's modelled FTP server.
const (
	fileArea = "files"
	ftpArea  = "ftp.site"
)

// IsUsersFile reports whether a name in a lab's flash lies in such a folder.
func IsUsersFile(name string) bool {
	folders := strings.Split(path.Dir(name), "/")
	return folders[0] == ftpArea || len(folders) == 2 && folders[1] == fileArea
}

// ReloadFlash puts into effect the settings and software of a flash whose files have been replaced from outside, and reports
// whether they are other than before. A file that cannot be read is set aside, and what is in force is saved in its place.
func (c *Chassis) ReloadFlash() (changed bool, err error) {
	if !c.Managed() {
		return false, nil
	}
	banks := c.banks
	banksErr := c.banksFile.Load(c.takeBanks)
	if banksErr != nil {
		banksErr = errors.Join(banksErr, flash.Save(&c.banksFile, c.banks))
	}
	if c.banks != banks {
		changed, c.runningBank = true, c.banks.Boot
	}
	switch saved, found, unreadable := c.loadConfig(); {
	case unreadable != nil:
		err = errors.Join(unreadable, flash.Save(&c.configFile, c.config))
	case found && !saved.equal(c.config):
		changed, err = true, c.adopt(saved)
	}
	return changed, errors.Join(banksErr, err)
}

// ReloadFlash does the same for the firmware that the chips start from.
func (s *Site) ReloadFlash() (changed bool, err error) { return s.ledger.Reload() }
