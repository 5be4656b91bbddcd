package chassis

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/internal/flash"
	"github.com/isrsim/isrsim/internal/flash/fwimage"
	"github.com/isrsim/isrsim/internal/ib/sm"
	"github.com/isrsim/isrsim/internal/sim/event"
)

var configFormat = flash.Format{Name: "isrsim-config", Version: 1}

// stored is the part of a chassis that outlasts the program.
type stored struct {
	flash      flash.Store
	configFile flash.File
	files, ftp *flash.Area
	ledger     *fwimage.Ledger
	installed
	updating bool
	// flashProblems are the files that could not be read at start-up.
	flashProblems []error
	// flashReported says that the first boot has told of them.
	flashReported    bool
	startupOverruled bool
	// loggedUpTo is the last event that has been handed out for saving.
	loggedUpTo  uint64
	lidsChanged bool

	// After start-up, only the functions that TakeUnsaved returns touch these.
	logFile     flash.Journal[event.Event]
	lidFile     flash.File
	unsavedLIDs *sm.Memory
}

func (c *Chassis) Flash() flash.Store { return c.flash }

// FlashProblems describes each file that could not be read at start-up.
func (c *Chassis) FlashProblems() []error { return slices.Clone(c.flashProblems) }

// StartupOverruled reports that flash held other values for some of the start-up settings, and won.
func (c *Chassis) StartupOverruled() bool { return c.startupOverruled }

func (c *Chassis) flashFile(name string, format flash.Format) flash.File {
	return flash.File{Store: c.flash, Name: name, Format: format}
}

func (c *Chassis) noteFlashProblem(err error) {
	if err != nil {
		c.flashProblems = append(c.flashProblems, err)
	}
}

// restore takes up what flash holds. It writes nothing.
func (c *Chassis) restore(setup Setup) error {
	c.flash, c.ftp, c.ledger = setup.Flash, setup.Site.FTP, setup.Site.ledger
	c.files = flash.NewArea(c.flash, fileArea)
	c.config = c.FactoryConfig()
	for _, partial := range setup.Startup {
		err := c.config.overlay(c.firmware, partial)
		err = cmp.Or(err, c.checkPlaces(c.config))
		if err != nil {
			return fmt.Errorf("configuration of %s: %w", c.name, err)
		}
	}
	c.configFile = c.flashFile("config.json", configFormat)
	c.logFile.File = c.flashFile(LogFile, flash.Format{Name: "isrsim-events", Version: 1})
	c.logFile.Capacity, c.logFile.Thin = logCapacity, event.Thin
	c.lidFile = c.flashFile(LIDFile, flash.Format{Name: "isrsim-lids", Version: 1})
	saved, found, err := c.loadConfig()
	c.noteFlashProblem(err)
	if found {
		c.config, c.startupOverruled = saved, wouldChange(c.firmware, saved, setup.Startup)
	}
	events, err := c.logFile.Load()
	c.noteFlashProblem(err)
	c.log.Restore(events)
	c.loggedUpTo = c.log.Last()
	c.smMemory, err = flash.Load(&c.lidFile, c.smMemory)
	c.noteFlashProblem(err)
	c.smMemory.Changed.Watch(func(struct{}) { c.lidsChanged = true })
	c.restoreSoftware(setup.Software)
	c.reportFlashAtBoot()
	c.startNTP()
	return nil
}

// loadConfig returns the settings in flash, if that has some which can be used.
func (c *Chassis) loadConfig() (saved Config, found bool, err error) {
	err = c.configFile.Load(func(data []byte) error {
		saved = c.FactoryConfig()
		err := saved.overlay(c.firmware, data)
		if !c.IsEnclosure() {
			saved.Enclosure = EnclosureConfig{} // the lab file has made a switch of it since
		}
		err = cmp.Or(err, c.checkEnclosure(saved.Enclosure))
		found = err == nil
		return err
	})
	return saved, found, err
}

func (c *Chassis) reportFlashAtBoot() {
	c.MasterChanged.Watch(func(bool) {
		if c.flashReported {
			return
		}
		c.flashReported = true
		for _, problem := range c.flashProblems {
			c.Console.Emit(problem.Error())
			c.Record(event.Critical, event.Config, c.name, problem.Error())
		}
	})
}

// WatchUnsaved calls f whenever TakeUnsaved has something new.
func (c *Chassis) WatchUnsaved(f func()) {
	c.log.Added.Watch(func(event.Event) { f() })
	c.smMemory.Changed.Watch(func(struct{}) { f() })
}

// TakeUnsaved takes the new events and the SM's memory of LIDs, and returns what
// writes them to flash. Call that outside the model's goroutine, which must not wait for
// the disk, and one at a time.
func (c *Chassis) TakeUnsaved() (save func() error) {
	events := c.log.After(c.loggedUpTo)
	c.loggedUpTo = c.log.Last()
	var lids *sm.Memory
	if c.lidsChanged {
		lids, c.lidsChanged = new(c.smMemory), false
	}
	return func() (err error) {
		c.unsavedLIDs = cmp.Or(lids, c.unsavedLIDs)
		if c.unsavedLIDs != nil {
			err = flash.Save(&c.lidFile, c.unsavedLIDs)
			if err == nil {
				c.unsavedLIDs = nil
			}
		}
		return cmp.Or(c.logFile.Add(events), err)
	}
}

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
