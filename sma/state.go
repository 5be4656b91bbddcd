package sma

import (
	"cmp"
	"slices"

	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/sim/state"
)

// maxPendingTraps is one of each number about each port, and some to spare.
const maxPendingTraps = 4096

// Persist holds the chip: its identity, its silicon and its registers. Programs hold their own channels, and faults their impairments.
func (a *Agent) Persist(archive *state.Archive) {
	state.Define(archive, a)
	a.Identity.persist(archive)
	a.node.Persist(archive)
	state.Bool(archive, "beacon", &a.Beacon)
	state.String(archive, "given_description", &a.description)
	a.node.Clock().PersistPast(archive, "started", &a.started)
	var before *portRegisters
	state.Row(archive, "registers", a.ports, func(r *portRegisters) {
		// A switch's ports are nearly all alike.
		alike := archive.Maybe("own", before == nil || *r != *before, func() { r.persist(archive) })
		if alike && archive.Loading() {
			archive.Require(before.tables == nil && before.cleared == nil, "two ports share their tables")
			*r = *before
		}
		before = r
	})
	state.Bool(archive, "port_state_change", &a.switchState.portStateChange)
	state.Int(archive, "life_time", &a.switchState.lifeTime)
	state.Array(archive, "default_ports", a.switchState.defaultPorts[:])
	archive.Maybe("mailbox", a.mailbox != mailbox{}, func() {
		state.Int(archive, "patience", &a.mailbox.patience)
		state.Int(archive, "control", &a.mailbox.control)
		state.Int(archive, "answered", &a.mailbox.answered)
	})
	state.Int(archive, "last_trap", &a.traps.lastTID)
	state.List(archive, "traps", &a.traps.pending, maxPendingTraps, func(trap **pendingTrap) { a.persistTrap(archive, trap) })

	// Last of all, since loading opens the channels anew.
	lastChannel := a.lastChannel
	state.Int(archive, "last_channel", &lastChannel)
	if archive.Loading() {
		archive.Finally(func() { a.lastChannel = lastChannel })
	}
}

// persist leaves out what follows from the chip's model.
func (i *Identity) persist(a *state.Archive) {
	state.Int(a, "guid", &i.NodeGUID)
	state.Int(a, "system_guid", &i.SystemImageGUID)
	state.Ints(a, "port_guids", &i.PortGUIDs)
	state.Int(a, "vendor", &i.VendorID)
	state.Int(a, "device", &i.DeviceID)
	state.String(a, "description", &i.Description)
	state.String(a, "firmware", &i.Firmware)
	state.String(a, "psid", &i.PSID)
}

func (r *portRegisters) persist(a *state.Archive) {
	a.Maybe("m_key", r.mkey != managementKey{}, func() {
		state.Int(a, "key", &r.mkey.key)
		state.Int(a, "protection", &r.mkey.protection)
		state.Int(a, "lease_seconds", &r.mkey.leaseSeconds)
		state.Int(a, "violations", &r.mkey.violations)
		state.Count(a, "lease_end", &r.mkey.leaseEnd)
	})
	state.Int(a, "subnet_prefix", &r.subnetPrefix)
	state.Int(a, "sm_lid", &r.smLID)
	state.Int(a, "sm_sl", &r.smSL)
	state.Int(a, "subnet_timeout", &r.subnetTimeout)
	state.Int(a, "neighbor_mtu", &r.neighborMTU)
	state.Int(a, "operational_vls", &r.operationalVLs)
	state.Int(a, "vl_high_limit", &r.vlHighLimit)
	state.Int(a, "vl_stall_count", &r.vlStallCount)
	state.Int(a, "hoq_life", &r.hoqLife)
	state.Int(a, "local_phy_errors", &r.localPhyErrors)
	state.Int(a, "overrun_errors", &r.overrunErrors)
	state.Bool(a, "filter_raw_in", &r.filterRawIn)
	state.Bool(a, "filter_raw_out", &r.filterRawOut)
	state.Int(a, "pkey_violations_cleared", &r.pkeyViolationsCleared)
	state.Pointer(a, "tables", &r.tables, func(t *portTables) { t.persist(a) })
	state.Pointer(a, "cleared", &r.cleared, func(c *clearedCounters) { c.persist(a) })
}

func (t *portTables) persist(a *state.Archive) {
	if a.Loading() {
		*t = newPortTables()
	}
	state.Array(a, "alias_guids", t.aliasGUIDs[:])
	state.ByNumber(a, "sl_to_vl", &t.slToVL, func(table *slToVL) { state.Array(a, "table", table[:]) })
	state.ByNumber(a, "arbitration", &t.arbitration, func(table *[2 * vlArbitrationEntries]byte) { state.Array(a, "table", table[:]) })
}

func (c *clearedCounters) persist(a *state.Archive) {
	state.Array(a, "narrow", c.narrow[:])
	state.Array(a, "wide", c.wide[:])
	state.Array(a, "multicast", c.multicast[:])
	state.Int(a, "physical", &c.physical)
	state.Count(a, "physical_at", &c.physicalAt)
	order := func(one, other detailRegister) int {
		return cmp.Or(cmp.Compare(one.attribute, other.attribute), cmp.Compare(one.field, other.field))
	}
	state.Map(a, "details", &c.details, order, func(register *detailRegister, total *uint64) {
		state.Int(a, "attribute", &register.attribute)
		state.Int(a, "field", &register.field)
		state.Int(a, "total", total)
	})
}

func (a *Agent) persistTrap(archive *state.Archive, held **pendingTrap) {
	if archive.Loading() {
		*held = a.newTrap(nil, mad.TrapLinkStateChange)
	}
	trap := *held
	fabric.PersistPort(archive, "about", &trap.about)
	archive.Require(trap.about != nil && trap.about.Node() == a.node, "a trap is about no port of its chip")
	state.Int(archive, "number", &trap.number)
	state.Int(archive, "tid", &trap.tid)
	state.Array(archive, "notice", trap.notice[:])
	trap.timer.Persist(archive, "repeat")
}

// Persist is what mad.PersistChannel calls.
func (c *channel) Persist(a *state.Archive) {
	state.Int(a, "number", &c.id)
	state.Bool(a, "is_sm", &c.isSM)
	if a.Loading() {
		slices.SortStableFunc(c.agent.channels, func(one, other *channel) int { return cmp.Compare(one.id, other.id) })
	}
}

// Persist holds how far the impairment's luck has been drawn. Its settings are those of its fault.
func (i *Impairment) Persist(a *state.Archive) { i.luck.Persist(a) }
