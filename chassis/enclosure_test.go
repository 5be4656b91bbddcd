package chassis_test

import (
	"testing"
	"time"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/internal/flash/fwimage"
)

func TestUpdatingASwitchModuleLeavesTheBladesRunning(t *testing.T) {
	b := newBench(t, "c7000-ddr")
	module := b.sw.Slot("module").Part().Chips[0]
	data, err := fwimage.Make(fwimage.Header{
		Kind: fwimage.Chip, DeviceIDs: []uint16{module.Identity.DeviceID},
		Release: fwimage.Release{Version: "1.2.3", Build: 1, Date: b.Clock.Date()},
	}, 1024)
	b.ok(err)
	image, err := fwimage.Parse(data)
	b.ok(err)
	b.sw.Slot("blade3").Part().Stepped.Watch(func(state boards.State) { t.Errorf("the blade is %v", state) })
	update, err := b.sw.PlanI2CUpdate(image)
	b.ok(err)
	update.Start()
	b.pass(10 * time.Minute)
	if module.Identity.Firmware != "1.2.3" || b.ActiveHosts() != 24 {
		t.Errorf("firmware %s, %d active hosts", module.Identity.Firmware, b.ActiveHosts())
	}
}
