package chassis

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"strconv"
	"strings"

	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/sim/event"
)

// IsEnclosure reports whether the chassis is a blade enclosure with a manager of its own. That
// looks after power, air and bays, and has no way into the fabric.
func (c *Chassis) IsEnclosure() bool { return c.model.Enclosure != nil && c.Managed() && !c.HasSM() }

// EnclosureConfig holds the settings that only an enclosure has.
type EnclosureConfig struct {
	Name     string `json:"name"`
	Rack     string `json:"rack"`
	AssetTag string `json:"asset_tag"`
	// SecondName is that of the card in bay 2. The card in bay 1 has the configuration's own.
	SecondName string `json:"second_name"`
	// StandbyAddress is on the subnet of the active card, whichever that is.
	StandbyAddress netip.Addr `json:"standby_address"`
	PowerMode      PowerMode  `json:"power_mode"`
	// PowerLimitWatts keeps blades from starting that would take the allotted power past it; 0 is no limit.
	PowerLimitWatts int `json:"power_limit_watts"`
	// PowerSavings lets the PSUs that the power mode does not want stand by.
	PowerSavings bool `json:"power_savings,omitempty"`
	// SyslogServer and SyslogPort are remembered while remote logging is off. While it is on, they are the first of the Syslog receivers.
	SyslogServer netip.Addr `json:"syslog_server,omitzero"`
	SyslogPort   uint16     `json:"syslog_port,omitempty"`
}

const maxLabelBytes, maxPowerLimitWatts = 32, 100_000

// factoryEnclosure gives the cards the names that real ones have (observed). The enclosure's own is assumed.
func (c *Chassis) factoryEnclosure(config *Config) {
	config.Name = fmt.Sprintf("OA-%X", c.cardMAC(1))
	config.Enclosure = EnclosureConfig{
		Name: c.name[:min(len(c.name), maxLabelBytes)], Rack: "UnnamedRack", SecondName: fmt.Sprintf("OA-%X", c.cardMAC(2)),
		StandbyAddress: factoryAddress.Addr().Next(), PowerMode: NotRedundant,
	}
}

// checkEnclosure checks the settings against the sort of chassis that is to have them.
func (c *Chassis) checkEnclosure(e EnclosureConfig) error {
	if !c.IsEnclosure() {
		if e != (EnclosureConfig{}) {
			return fmt.Errorf("the %s is not an enclosure; take \"enclosure\" out of its settings", c.model.Product)
		}
		return nil
	}
	if e.PowerLimitWatts < 0 || e.PowerLimitWatts > maxPowerLimitWatts {
		return fmt.Errorf("the power limit must be from 1 to %d W, or 0 for none", maxPowerLimitWatts)
	}
	return cmp.Or(
		checkText("the enclosure's name", e.Name, 1, maxLabelBytes),
		checkText("the rack's name", e.Rack, 1, maxLabelBytes),
		checkText("the asset tag", e.AssetTag, 0, maxLabelBytes),
		checkSystemName(e.SecondName),
		checkOptionalHost("the standby card's address", e.StandbyAddress),
		checkOptionalHost("the syslog server", e.SyslogServer),
		checkChoice("the power mode", e.PowerMode, NotRedundant, ACRedundant, SupplyRedundant),
	)
}

// SystemName returns the name in the prompt. Each card of an enclosure has its own, so there it changes at a failover.
func (c *Chassis) SystemName() string {
	if c.master == nil {
		return c.config.Name
	}
	return c.master.CardName()
}

// CardName returns the name of the management card in the slot.
func (s *Slot) CardName() string {
	if s.chassis.IsEnclosure() && s.Bay() == 2 {
		return s.chassis.config.Enclosure.SecondName
	}
	return s.chassis.config.Name
}

// CardAddress returns the address of an enclosure's card. The active card always has the same one.
func (s *Slot) CardAddress() netip.Addr {
	if s.chassis.master == s {
		return s.chassis.config.Network.Address.Addr()
	}
	return s.chassis.config.StandbyAddress()
}

// StandbyAddress returns that of an enclosure's standby card, which does without one while the active card has the same (assumed).
func (c Config) StandbyAddress() netip.Addr {
	if c.Enclosure.StandbyAddress == c.Network.Address.Addr() {
		return netip.Addr{}
	}
	return c.Enclosure.StandbyAddress
}

// CardMAC returns the Ethernet address of an enclosure's card.
func (s *Slot) CardMAC() [6]byte { return s.chassis.cardMAC(s.Bay()) }

// cardMAC has a prefix that was seen on a real card. The rest goes with the bay, so that a new card keeps its name (assumed).
func (c *Chassis) cardMAC(bay int) [6]byte {
	low := uint32(c.guid)<<1 + uint32(bay-1)
	return [6]byte{0x1c, 0x98, 0xec, byte(low >> 16), byte(low >> 8), byte(low)}
}

// Bay returns the number that an enclosure prints beside the slot.
func (s *Slot) Bay() int {
	if bays := s.spec.InterconnectBays(); bays != nil {
		return bays[0]
	}
	return s.spec.Number
}

var bayTitles = map[hwprofiles.Kind]string{
	hwprofiles.Server: "Blade", hwprofiles.PSU: "Power supply", hwprofiles.FanUnit: "Fan", hwprofiles.Management: "Onboard Administrator",
	hwprofiles.Line: "Interconnect module", hwprofiles.Interconnect: "Interconnect module",
}

// Title returns what an enclosure's manager calls the slot's part, such as "Blade 3".
func (s *Slot) Title() string {
	return cmp.Or(bayTitles[s.spec.Kind], "Bay") + " " + strconv.Itoa(s.Bay())
}

// ServerName returns the host name of the blade in the slot, or "".
func (s *Slot) ServerName() string {
	if s.spec.Kind != hwprofiles.Server || s.Connected() == nil {
		return ""
	}
	return s.part.Chips[0].Node().Name
}

// LogLine returns an event as an enclosure's manager words it, which knows bays and not the lab's names (assumed).
func (c *Chassis) LogLine(e event.Event) string {
	within, ours := strings.CutPrefix(e.Source, c.name+"/")
	name, detail, _ := strings.Cut(within, "/")
	slot := c.Slot(name)
	if !ours || slot == nil {
		return e.Text
	}
	return strings.TrimSpace(slot.Title()+" "+detail) + ": " + e.Text
}

// UID reports whether the enclosure's own identification LED is lit.
func (c *Chassis) UID() bool { return c.uid && c.Live() }

// SetUID switches that LED.
func (c *Chassis) SetUID(on bool) error {
	if !c.Live() {
		return errors.New(c.name + " has no power")
	}
	if c.uid != on {
		c.uid = on
		c.recordUID(c.name, on)
	}
	return nil
}

// UID reports whether the part's identification LED is lit. The enclosure feeds it, so it works on a blade that is off.
func (s *Slot) UID() bool {
	return s.Connected() != nil && s.chassis.Live() && (s.uid || s.part.Beacon())
}

// SetUID switches that LED.
func (s *Slot) SetUID(on bool) error {
	if err := s.checkInService(); err != nil {
		return err
	}
	if s.UID() != on {
		s.uid = on
		s.part.SetBeacon(on)
		s.chassis.recordUID(s.Name(), on)
	}
	return nil
}

func (c *Chassis) recordUID(source string, on bool) {
	text := "UID turned off"
	if on {
		text = "UID turned on"
	}
	c.Record(event.Info, event.Config, source, text)
}

// checkInService says why management cannot reach the slot's part, or returns nil.
func (s *Slot) checkInService() error {
	switch {
	case s.Connected() == nil:
		return fmt.Errorf("%s is %s", s.Name(), s.Condition())
	case !s.chassis.Live():
		return errors.New(s.chassis.name + " has no power")
	}
	return nil
}
