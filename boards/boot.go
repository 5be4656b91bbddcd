package boards

import (
	"slices"

	"github.com/isrsim/isrsim/internal/sim/state"
)

// BootDevice is something that a server blade can try to boot from.
type BootDevice string

// The devices. Only the disk and the network have an operating system; the drives are empty.
const (
	BootCD      BootDevice = "cd"
	BootFloppy  BootDevice = "floppy"
	BootUSB     BootDevice = "usb"
	BootDisk    BootDevice = "hdd"
	BootNetwork BootDevice = "pxe"
)

// factoryBootOrder is assumed.
var factoryBootOrder = []BootDevice{BootCD, BootFloppy, BootUSB, BootDisk, BootNetwork}

// Boot is the settings in a server blade's ROM. Its zero value is the factory's.
type Boot struct {
	// Once is tried before the order at the next boot, or is "".
	Once BootDevice
	// promoted are the devices that have been put first, the latest at the front.
	promoted []BootDevice
}

// Order returns all devices, as they are tried.
func (b *Boot) Order() []BootDevice {
	rest := slices.DeleteFunc(slices.Clone(factoryBootOrder), func(device BootDevice) bool { return slices.Contains(b.promoted, device) })
	return slices.Concat(b.promoted, rest)
}

// PutFirst moves a device to the front of the order.
func (b *Boot) PutFirst(first BootDevice) {
	others := slices.DeleteFunc(b.promoted, func(device BootDevice) bool { return device == first })
	b.promoted = slices.Insert(others, 0, first)
}

// Choose returns the device that a boot succeeds from, and uses up Once.
func (b *Boot) Choose() BootDevice {
	tried := slices.Insert(b.Order(), 0, b.Once)
	b.Once = ""
	return tried[slices.IndexFunc(tried, func(device BootDevice) bool { return device == BootDisk || device == BootNetwork })]
}

func (b *Boot) persist(a *state.Archive) {
	state.OneOf(a, "boot_once", &b.Once, append([]BootDevice{""}, factoryBootOrder...)...)
	state.List(a, "boot_first", &b.promoted, len(factoryBootOrder), func(device *BootDevice) {
		state.OneOf(a, "device", device, factoryBootOrder...)
	})
}
