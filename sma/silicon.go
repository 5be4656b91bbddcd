package sma

// silicon is a generation of Mellanox's switch chips that has access registers. The figures are those by which mstflint knows it.
type silicon struct {
	hardwareID uint16
	// technology and serdes are MGIR's and SLTP's codes for the process: 28, 16 or 7 nm.
	technology, serdes uint8
	// cages is how many plugs fit into a 1U switch. A cage has several ports on Quantum-2, and in split mode.
	cages int
	// commandBase is where the configuration space says where the mailbox is, and semaphore guards the mailbox.
	commandBase, semaphore uint32
	// cmis says that the cages are OSFP, whose plugs state their length in another form than QSFP's.
	cmis bool
}

// siliconOf has the chips by the device ID in their NodeInfo: Switch-IB, Switch-IB 2, Quantum and Quantum-2.
var siliconOf = map[uint16]*silicon{
	0xcb20: {hardwareID: 0x247, technology: 2, serdes: 1, cages: 36, commandBase: 0x80000, semaphore: 0xa24f8},
	0xcf08: {hardwareID: 0x24b, technology: 2, serdes: 1, cages: 36, commandBase: 0x80000, semaphore: 0xa24f8},
	0xd2f0: {hardwareID: 0x24d, technology: 3, serdes: 3, cages: 40, commandBase: 0x100000, semaphore: 0xa68f8},
	0xd2f2: {hardwareID: 0x257, technology: 4, serdes: 4, cages: 32, commandBase: 0x100000, semaphore: 0xa52f8, cmis: true},
}

// silicon returns nil for a chip without access registers.
func (a *Agent) silicon() *silicon {
	if a.Platform == nil || !a.isMellanox() {
		return nil
	}
	return siliconOf[a.Identity.DeviceID]
}

// HasRegisters reports whether the vendor's tools can read the chip's platform and cables by MADs.
func (a *Agent) HasRegisters() bool { return a.silicon() != nil }

// cagedPorts leaves out a last port that leads to the chip's own aggregation node. If
// the registers knew of that port, mstlink would take the switch to be in split mode.
func (a *Agent) cagedPorts() int {
	ports, cages := a.node.Spec().Ports, a.silicon().cages
	if ports > cages && ports%cages == 1 {
		return ports - 1
	}
	return ports
}

func (a *Agent) portsPerCage() int { return (a.cagedPorts()-1)/a.silicon().cages + 1 }
func (a *Agent) cages() int        { return (a.cagedPorts()-1)/a.portsPerCage() + 1 }
