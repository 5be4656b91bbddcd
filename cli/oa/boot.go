package oa

import (
	"cmp"
	"strings"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/cli"
)

// normalBoot stands for no device of its own at the next boot.
const normalBoot = "normal"

var (
	firstDevice = cli.Choice("first-device", "What to try first", "pxe", "hdd", "cd", "floppy", "usb")
	onceDevice  = cli.Choice("device", "What to try first at the next boot only", normalBoot, "pxe", "hdd", "cd", "floppy", "usb")
)

// bootTitles begin as a provisioning tool expects them to.
var bootTitles = map[boards.BootDevice]string{
	boards.BootCD: "CD-ROM", boards.BootFloppy: "Diskette Driver", boards.BootUSB: "USB DriveKey", boards.BootDisk: "Hard Drive", boards.BootNetwork: "PXE NIC 1",
}

// describeBoot ends with the order, because that tool reads it to the end of the output.
func describeBoot(c *cli.Call, b bay) {
	boot := &b.Slot.Part().Boot
	c.Linef("Server Blade #%d Boot Settings:", b.Number)
	field(c, "One time boot from", cmp.Or(bootTitles[boot.Once], "None"))
	c.Indentf(1, "IPL Devices (Boot Order):")
	for _, device := range boot.Order() {
		c.Indentf(2, "%s", bootTitles[device])
	}
}

// chooseNextBoot does nothing unless the command names a device.
func chooseNextBoot(c *cli.Call, b bay) {
	switch device := onceDevice.Of(c); device {
	case "":
	case normalBoot:
		b.Slot.Part().Boot.Once = ""
	default:
		b.Slot.Part().Boot.Once = boards.BootDevice(device)
	}
}

func setBootOnce(c *cli.Call, b bay) error {
	chooseNextBoot(c, b)
	return reportBoot(c, b, onceDevice.Of(c))
}

func setBootFirst(c *cli.Call, b bay) error {
	b.Slot.Part().Boot.PutFirst(boards.BootDevice(firstDevice.Of(c)))
	return reportBoot(c, b, firstDevice.Of(c))
}

func reportBoot(c *cli.Call, b bay, device string) error {
	return report(c, nil, "Blade #%d boot order changed to %s", b.Number, strings.ToUpper(device))
}
