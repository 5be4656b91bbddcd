package chassis

import (
	"cmp"

	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm"
	"github.com/isrsim/isrsim/internal/sim/event"
	"github.com/isrsim/isrsim/sma"
)

// SM returns the embedded subnet manager, or nil if it is not running.
func (c *Chassis) SM() *sm.Manager { return c.subnetManager }

// ManagementChip returns the chip through whose port 0 the master card reaches
// the fabric, or nil. It is the first that works (assumed), and stays in use until it stops.
func (c *Chassis) ManagementChip() *sma.Agent { return c.smChip }

func (c *Chassis) nameForSM(guid mad.GUID, port uint8) string {
	if name := c.Locate(guid, port); name != "" || c.smNames == nil {
		return name
	}
	return c.smNames(guid, port)
}

func (c *Chassis) chooseManagementChip() *sma.Agent {
	if c.master == nil || !c.firmware.HasSM {
		return nil
	}
	if c.smChip != nil && c.smChip.Node().Powered() {
		return c.smChip
	}
	for _, slot := range c.Slots(hwprofiles.Fabric, hwprofiles.Base) {
		if part := slot.part; slot.Working() && part.Model.Chips != nil && part.Model.Chips.ManagedChip != 0 {
			return part.Chips[part.Model.Chips.ManagedChip-1]
		}
	}
	return nil
}

// placeSM starts, stops or moves the subnet manager to suit the hardware and the configuration.
func (c *Chassis) placeSM() {
	chip := c.chooseManagementChip()
	wanted := chip != nil && c.config.SM.Enabled && !c.withoutSM
	if c.subnetManager != nil && (!wanted || chip != c.smChip) {
		c.subnetManager.Stop()
		c.subnetManager = nil
		c.Record(event.Warning, event.SMState, c.name, "SM stopped")
	}
	c.smChip = chip
	if !wanted || c.subnetManager != nil {
		return
	}
	c.Record(event.Info, event.SMState, c.name, "SM started on "+chip.Node().Name)
	c.subnetManager = sm.Start(c.smSite(), c.config.SM)
}

func (c *Chassis) smSite() sm.Site {
	return sm.Site{
		Clock:    c.clock,
		Endpoint: c.smChip.Endpoint(c.smChip.Node().Port(0)),
		Memory:   &c.smMemory,
		Locate:   c.nameForSM,
		Report: func(severity event.Severity, kind event.Kind, source, text string) {
			c.Record(severity, kind, cmp.Or(source, c.name), text)
		},
	}
}

// missesSM reports that the master card finds no SM on its subnet. It does not judge at the instant of
// its election, since the switch next to it, which has the SM, may be about to finish the same boot.
func (c *Chassis) missesSM() bool {
	if c.smChip == nil || c.subnetManager != nil || c.smServes == nil || c.Uptime() == 0 {
		return false
	}
	return !c.smServes(c.smChip.Node())
}

// AllowSM lets the SM run that Setup.WithoutSM has kept from it.
func (c *Chassis) AllowSM() {
	if c.withoutSM && !c.drafting {
		c.withoutSM = false
		c.reconcile()
	}
}
