package card

import (
	"cmp"
	"fmt"
	"regexp"
	"time"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/flash/fwimage"
)

var notInVoltaireName = regexp.MustCompile(`-.*|[^A-Za-z0-9]`)

// Voltaire runs on the sMB of a director, and on the card of an ISR 9024-M.
var Voltaire = &chassis.Firmware{
	Name:       "voltaire",
	Enterprise: 5206,
	// The version, build and day are observed; the hour is assumed.
	Release: fwimage.Release{Version: "3.4.5", Build: 467, Date: time.Date(2007, time.October, 9, 11, 0, 0, 0, time.UTC)},
	BootText: func(card *chassis.Slot) (loader, software string) {
		c := card.Chassis()
		loader = fmt.Sprintf("Voltaire %s boot loader on %s (%s)", c.Model().Product, card.Spec().Name, card.Part().Model.Model)
		return loader, "Booting " + c.Model().Product + " software " + c.Software().Version
	},
	// A 9024D-M is named like ISR9024D-2c0c (observed).
	Settings: func(c *chassis.Chassis, config *chassis.Config) {
		product := notInVoltaireName.ReplaceAllString(c.Model().Product, "")
		config.Name = fmt.Sprintf("%s-%04x", cmp.Or(product, "switch"), uint16(c.GUID()))
	},
	// The passwords of admin and enable are those of real switches; guest's is assumed.
	Accounts: []chassis.FactoryAccount{
		{Name: "admin", Level: chassis.Admin, Password: "123456"},
		{Name: "enable", Level: chassis.Privileged, Password: "voltaire"},
		{Name: "guest", Level: chassis.Guest, Password: "voltaire"},
	},
	Superuser: "enable",
	Operator:  "admin",
	HasSM:     true,
	HasFiles:  true,
	FTP:       chassis.FactoryAccount{Name: "ftp", Password: "voltaire"},

	CommandsMark:    "running-config begin",
	CommandsStandIn: "! These commands are not in the recording, since they may hold passwords.\n",
}
