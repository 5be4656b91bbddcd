package card

import (
	"fmt"
	"time"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/flash/fwimage"
)

// OnboardAdministrator runs on the managers of an HP BladeSystem enclosure.
var OnboardAdministrator = &chassis.Firmware{
	Name:       "onboard-administrator",
	Enterprise: 11,
	// The version is that of a real enclosure's SNMP walk; its date, and the boot text, are assumed.
	Release: fwimage.Release{Version: "3.60", Build: 1, Date: time.Date(2012, time.August, 28, 12, 0, 0, 0, time.UTC)},
	BootText: func(card *chassis.Slot) (loader, software string) {
		loader = fmt.Sprintf("HP BladeSystem Onboard Administrator boot loader in bay %d", card.Spec().Number)
		return loader, "Booting Onboard Administrator firmware " + card.Chassis().Software().Version
	},
	Settings: func(_ *chassis.Chassis, config *chassis.Config) { config.SM.Enabled = false },
	// A real one's password is on its tag.
	Accounts:        []chassis.FactoryAccount{{Name: "Administrator", Level: chassis.Privileged, Password: "password"}},
	Superuser:       "Administrator",
	Operator:        "Administrator",
	CapitalsInNames: true,
}
