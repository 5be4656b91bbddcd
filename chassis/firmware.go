package chassis

import (
	"crypto/subtle"
	"slices"

	"golang.org/x/crypto/bcrypt"

	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/flash/fwimage"
)

// Firmware is what a chassis needs to know of the software on its management cards.
// It holds no state, and all chassis of a vendor share one.
type Firmware struct {
	// Name is what a management card's profile calls it.
	Name string
	// Enterprise is the vendor's number in SNMP.
	Enterprise uint32
	// Release is what a card boots as it comes from the factory.
	Release fwimage.Release
	// BootText returns what a card prints when its loader starts, and when that starts the software.
	BootText func(card *Slot) (loader, software string)
	// Settings makes the settings that all firmwares start from into this one's.
	Settings func(*Chassis, *Config)

	// Accounts are those of a new card. Superuser names the one that may do everything
	// and cannot be deleted, and Operator the one with which people usually log in.
	Accounts            []FactoryAccount
	Superuser, Operator string
	CapitalsInNames     bool

	// HasSM says that the card runs a subnet manager, and HasFiles that it has a file area for SFTP and scp.
	HasSM, HasFiles bool
	// FTP is the one account of the modelled server that the card fetches files from.
	FTP FactoryAccount
	// CommandsMark, if set, is the line that opens a file of settings as commands.
	// A recording has CommandsStandIn in place of such a file.
	CommandsMark, CommandsStandIn string
}

// FactoryAccount is an account with the public password that it starts with.
type FactoryAccount struct {
	Name     string
	Level    Level
	Password string
}

// Managed reports whether the model has a place for a management card. What that card offers is up to its Firmware.
func (c *Chassis) Managed() bool { return c.has(hwprofiles.Management) }

// Firmware returns what the management cards run, or nil if the model has no place for one.
func (c *Chassis) Firmware() *Firmware {
	if !c.Managed() {
		return nil
	}
	return c.firmware
}

// HasSM reports whether the model can run a subnet manager of its own.
func (c *Chassis) HasSM() bool { return c.Managed() && c.firmware.HasSM }

// FactoryPassword returns the password that an account has from the factory, or "" if it is no factory account.
func (f *Firmware) FactoryPassword(user string) string {
	index := slices.IndexFunc(f.Accounts, func(a FactoryAccount) bool { return a.Name == user })
	if index < 0 {
		return ""
	}
	return f.Accounts[index].Password
}

// IsFactoryPassword reports whether a password is one of the public ones.
func (f *Firmware) IsFactoryPassword(password string) bool {
	return slices.ContainsFunc(f.Accounts, func(a FactoryAccount) bool { return a.Password == password })
}

// Accepts checks an account's password. That is slow by design, so call it outside the model's goroutine.
func (f *Firmware) Accepts(account Account, password string) bool {
	if account.HasFactoryPassword() {
		want := f.FactoryPassword(account.Name)
		return want != "" && subtle.ConstantTimeCompare([]byte(password), []byte(want)) == 1
	}
	return bcrypt.CompareHashAndPassword([]byte(account.Password), []byte(password)) == nil
}
