package chassis

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/flash"
	"github.com/isrsim/isrsim/internal/flash/fwimage"
	"github.com/isrsim/isrsim/internal/sim/event"
)

// softwareWriteTime is how long a bank takes to erase and write (assumed).
const softwareWriteTime = 10 * time.Second

// Bank is one of the two places that the cards can boot from.
type Bank struct {
	fwimage.Release
	// Complete is false from the erase until the last block is written.
	Complete bool `json:"complete"`
}

// Banks is the software in flash. Both cards share it (assumed).
type Banks struct {
	// Boot is the bank for the next start. It is always complete.
	Boot  int     `json:"boot"`
	Banks [2]Bank `json:"banks"`
}

// installed is the software that a chassis has.
type installed struct {
	banks       Banks
	banksFile   flash.File
	runningBank int
}

// Software returns the release that the cards run.
func (c *Chassis) Software() fwimage.Release { return c.banks.Banks[c.runningBank].Release }

// SoftwareBanks returns what flash holds, and which bank is running.
func (c *Chassis) SoftwareBanks() (banks Banks, running int) { return c.banks, c.runningBank }

func (c *Chassis) restoreSoftware(first fwimage.Release) {
	first.Version = cmp.Or(first.Version, c.firmware.Release.Version)
	first.Build, first.Date = cmp.Or(first.Build, c.firmware.Release.Build), cmp.Or(first.Date, c.firmware.Release.Date)
	c.banks = Banks{Banks: [2]Bank{{first, true}}}
	c.banksFile = c.flashFile("software.json", flash.Format{Name: "isrsim-software", Version: 1})
	c.noteFlashProblem(c.banksFile.Load(c.takeBanks))
	c.runningBank = c.banks.Boot
	c.MasterChanged.Watch(func(up bool) {
		c.runningBank = c.banks.Boot
		if other := c.banks.Banks[1-c.runningBank]; up && other.Version != "" && !other.Complete {
			notice := fmt.Sprintf("the update to software %s was cut short; running %s from the old bank", other.Version, c.Software().Version)
			c.Console.Emit(notice)
			c.Record(event.Warning, event.Firmware, c.name, notice)
		}
	})
}

func (c *Chassis) takeBanks(data []byte) error {
	var saved Banks
	if json.Unmarshal(data, &saved) != nil || saved.Boot&^1 != 0 || !saved.Banks[saved.Boot].Complete {
		return errors.New("it is damaged: it names no bank to boot from")
	}
	c.banks = saved
	return nil
}

func (c *Chassis) saveBanks(change func(*Banks)) error {
	banks := c.banks
	change(&banks)
	if err := flash.Save(&c.banksFile, banks); err != nil {
		return err
	}
	c.banks = banks
	return nil
}

// PlanSoftwareUpdate returns an update that writes an image to the bank that is not running,
// and then restarts the cards from it. Traffic keeps flowing.
func (c *Chassis) PlanSoftwareUpdate(image fwimage.Image) (*Update, error) {
	if err := image.FitsProduct(c.model.Product); err != nil {
		return nil, err
	}
	spare := 1 - c.runningBank
	return c.planUpdate("update to "+image.String(), byCard, hwprofiles.ResetManagement, func(u *Update) error {
		if err := c.saveBanks(func(b *Banks) { b.Banks[spare] = Bank{Release: image.Release} }); err != nil {
			return err
		}
		u.write(fmt.Sprintf("bank %d", spare+1), softwareWriteTime)
		return c.saveBanks(func(b *Banks) { b.Banks[spare].Complete, b.Boot = true, spare })
	})
}

// PlanRollback returns an update that restarts the cards from the other bank.
func (c *Chassis) PlanRollback() (*Update, error) {
	spare := 1 - c.runningBank
	bank := c.banks.Banks[spare]
	if !bank.Complete {
		return nil, fmt.Errorf("bank %d holds no complete software to go back to", spare+1)
	}
	return c.planUpdate("return to software "+bank.Version, byCard, hwprofiles.ResetManagement, func(*Update) error {
		return c.saveBanks(func(b *Banks) { b.Boot = spare })
	})
}
