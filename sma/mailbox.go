package sma

import (
	"encoding/binary"

	"github.com/isrsim/isrsim/internal/ib/mad"
)

// The words of the configuration space that are modelled. Tools read the chip's
// identity there, and ask its firmware two questions before they touch a register.
const (
	hardwareIDAddress = 0xf0014
	// These two follow a chip's commandBase. Where it puts its mailbox is assumed.
	notReadyOffset = 0x10
	mailboxOffset  = 0x1000
	// controlOffset follows the mailbox. The word there has the opcode, the status and the busy bit.
	controlOffset  = 0x3fc
	mailboxVersion = 1

	queryCapabilities = 0x8400
	queryFirmware     = 0x8007
	invalidOpcode     = 1
	// allRegistersAllowed is the capability that mstreg and mstlink insist on.
	allRegistersAllowed = 1 << 29

	// semaphorePatience is how many reads find the semaphore taken, with no word from its holder, before the
	// firmware frees it (assumed). A tool that is killed, or whose answer a bad link loses, would else lock all others out.
	semaphorePatience = 100
)

// mailbox is the firmware's command interface. Its commands take no input and no time, so only the last one's opcode is kept.
type mailbox struct {
	// patience is above 0 while the semaphore is taken.
	patience uint8
	control  uint32
	answered uint16
}

// configSpace reads or writes a run of dwords. It refuses every address that is not modelled.
func (a *Agent) configSpace(r request, data []byte) mad.Status {
	address, dwords := mad.ConfigSpaceRun(r.modifier())
	if 4*dwords > len(data) || address%4 != 0 {
		return mad.StatusInvalidField
	}
	for index := range dwords {
		at, word := address+4*uint32(index), data[4*index:]
		value := binary.BigEndian.Uint32(word)
		var known bool
		if r.isSet() {
			known = a.writeConfigWord(at, value)
		} else {
			value, known = a.readConfigWord(at)
		}
		if !known {
			return mad.StatusInvalidField
		}
		binary.BigEndian.PutUint32(word, value)
	}
	return mad.StatusOK
}

func (a *Agent) readConfigWord(address uint32) (value uint32, known bool) {
	chip, box := a.silicon(), &a.mailbox
	start := chip.commandBase + mailboxOffset
	switch {
	case address == hardwareIDAddress:
		return a.Identity.Revision&0xff<<16 | uint32(chip.hardwareID), true
	case address == chip.commandBase:
		return mailboxVersion<<24 | start, true
	case address == chip.commandBase+notReadyOffset:
		return 0, true
	case address == chip.semaphore && box.patience == 0:
		box.patience = semaphorePatience
		return 0, true
	case address == chip.semaphore:
		box.patience--
		return 1, true
	case address == start+controlOffset:
		return box.control, true
	case address-start < controlOffset:
		return a.mailboxWord(int(address - start)), true
	default:
		return 0, false
	}
}

func (a *Agent) writeConfigWord(address, value uint32) (known bool) {
	chip, box := a.silicon(), &a.mailbox
	start := chip.commandBase + mailboxOffset
	switch address {
	case chip.semaphore:
		box.patience = 0
	case start + controlOffset:
		box.command(value)
	default:
		return address-start < controlOffset
	}
	return true
}

func (m *mailbox) command(control uint32) {
	const busy, statusShift = 1, 8
	if m.patience > 0 {
		m.patience = semaphorePatience
	}
	opcode := uint16(control >> 16)
	m.control = uint32(opcode) << 16
	if control&busy == 0 {
		return
	}
	m.answered = opcode
	if opcode != queryCapabilities && opcode != queryFirmware {
		m.control |= invalidOpcode << statusShift
	}
}

func (a *Agent) mailboxWord(offset int) uint32 {
	answer := make(register, controlOffset)
	switch a.mailbox.answered {
	case queryCapabilities:
		answer.put(dword(0), allRegistersAllowed)
	case queryFirmware:
		version := mad.FirmwareVersion(a.Identity.Firmware)
		answer.put(field{0, 16, 16}, uint64(version[0]))
		answer.put(field{4, 16, 16}, uint64(version[1]))
		answer.put(field{4, 0, 16}, uint64(version[2]))
		answer.putText(0x14, 16, a.Identity.PSID)
	}
	return uint32(answer.get(dword(offset)))
}
