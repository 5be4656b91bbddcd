package fwimage

import (
	"errors"
	"maps"
	"reflect"
	"slices"

	"github.com/isrsim/isrsim/internal/flash"
)

// burnt is what a chip's memory was last written with.
type burnt struct {
	DeviceIDs []uint16 `json:"device_ids"`
	Version   string   `json:"version"`
}

// Ledger stands for the memories of all a lab's chips, so that firmware goes
// wherever its board goes. It lists only the chips that have been updated.
type Ledger struct {
	file  flash.File
	chips map[string]burnt
}

// OpenLedger reads the ledger. With an error it returns one that is empty, and works.
func OpenLedger(store flash.Store) (*Ledger, error) {
	ledger := &Ledger{file: flash.File{Store: store, Name: "chips.json", Format: flash.Format{Name: "isrsim-chips", Version: 1}}}
	var err error
	ledger.chips, err = flash.Load(&ledger.file, ledger.chips)
	return ledger, err
}

// Reload takes up a file that has been replaced, and reports whether that says anything else. One that cannot be read is set aside.
func (l *Ledger) Reload() (changed bool, err error) {
	chips, err := flash.Load(&l.file, l.chips)
	if err != nil {
		return false, errors.Join(err, flash.Save(&l.file, l.chips))
	}
	changed, l.chips = !reflect.DeepEqual(chips, l.chips), chips
	return changed, nil
}

// Version returns what a chip will run from its next start, or "" if it was never updated.
func (l *Ledger) Version(chip string, deviceID uint16) string {
	if held := l.chips[chip]; slices.Contains(held.DeviceIDs, deviceID) && CheckVersion(held.Version) == nil {
		return held.Version
	}
	return ""
}

// Burn makes a fully written image the one that the chips start from.
func (l *Ledger) Burn(image Image, chips ...string) error {
	next := map[string]burnt{}
	maps.Copy(next, l.chips)
	for _, chip := range chips {
		next[chip] = burnt{image.DeviceIDs, image.Version}
	}
	if err := flash.Save(&l.file, next); err != nil {
		return err
	}
	l.chips = next
	return nil
}
