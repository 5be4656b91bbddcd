package chassis

import (
	"bytes"
	"encoding/json"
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
	banks, config := c.banks, c.config
	banksErr := c.banksFile.Load(c.takeBanks)
	if banksErr != nil {
		banksErr = errors.Join(banksErr, flash.Save(&c.banksFile, c.banks))
	}
	if c.banks != banks {
		changed, c.runningBank = true, c.banks.Boot
	}
	err = c.configFile.Load(func(data []byte) error {
		saved := c.FactoryConfig()
		if err := saved.overlay(c.firmware, data); err != nil {
			return err
		}
		config = saved
		return nil
	})
	// Settings are stored as JSON, which does not tell an empty list from none.
	before, _ := json.Marshal(c.config)
	after, _ := json.Marshal(config)
	if err != nil || !bytes.Equal(before, after) {
		changed = changed || err == nil
		err = errors.Join(err, c.Configure(func(next *Config) error {
			*next = config
			return nil
		}))
	}
	return changed, errors.Join(banksErr, err)
}

// ReloadFlash does the same for the firmware that the chips start from.
func (s *Site) ReloadFlash() (changed bool, err error) { return s.ledger.Reload() }
