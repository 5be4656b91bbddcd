package voltaire

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab"
)

func (o *operator) setSM(lines ...string) {
	o.T.Helper()
	o.Run(append([]string{"config", "sm"}, lines...)...)
	o.Settle()
}

func TestSMSettingsReachThePorts(t *testing.T) {
	o := newOperator(t, "isr9096")
	o.setSM("sm-info priority set 9", "sm-info sm-key set beef", "sm-info algorithm set fat", "sm-info sweep-interval set 7",
		"sm-info lmc set 2", "sm-info subnet-prefix set 0xfe80000000000042", "sm-info verbosity set verbose",
		"sm-info bad-ports-mode set isolate", "sm-info pm-mode set disable", "m-key set 0x5ec12e7 protection 2")
	o.shows(`topology = 12 switch chips, 96 adapters algorithm = fat-tree sm key = 0x000000000000beef priority = 9
		sweep interval = 7 verbosity = verbose state = master mode = enable lmc = 2 subnet prefix = 0xfe80000000000042
		bad ports mode = isolate pm mode = disable m key = set, protection 2, lease 60`, "sm-info show")
	o.shows("9 master sw1/fabric1/chip1 this one", "sm-list show")
	o.InRoom(func(l *lab.Lab) error {
		chip, info := l.Hosts()[40].Chip(), make(mad.PortInfo, mad.PortInfoSize)
		chip.ReadPortInfo(chip.Node().Port(1), info)
		if info.LMC() != 2 || info.SubnetPrefix() != 0xfe80000000000042 || info.MKey() != 0x5ec12e7 || info.MKeyProtection() != 2 {
			return fmt.Errorf("the port has LMC %d, prefix %#x, M_Key %#x", info.LMC(), info.SubnetPrefix(), info.MKey())
		}
		for _, e := range l.Journal.After(0) {
			if strings.Contains(e.Text, "5ec12e7") {
				return fmt.Errorf("the M_Key is in the log: %s", e.Text)
			}
		}
		return nil
	})
}

func TestSMCommandsRefuseWithAReason(t *testing.T) {
	o := newOperator(t, "isr9096")
	o.refused("0 to 15", "config", "sm", "sm-info priority set 16")
	o.refused("hex digits", "config", "sm", "sm-info sm-key set secret")
	o.refused("cannot be a subnet prefix", "config", "sm", "sm-info subnet-prefix set ff12000000000000")
	o.refused("stops at 255", "config", "sm", "pm threshold set LinkDowned 256")
	o.shows("Sweep started.", "sweep start")
	o.Settle()
	o.shows("heavy sweeps = 2", "sm-statistics show")
	o.setSM("sm-info mode set disable")
	for _, line := range []string{"sweep start", "pm poll", "bad-ports show", "sm-list show"} {
		o.refused("sm-info mode set enable", line)
	}
}

func TestOperatorFindsABadCable(t *testing.T) {
	o := newOperator(t, "isr9096")
	o.shows("not been read yet", "pm errors show")
	o.shows("Read 384 ports 0s ago; 0 nodes did not answer. No errors.", "pm poll")
	o.setSM("pm threshold set symbol 50", "pm interval set 3600")
	o.shows("SymbolErrors 50 65535", "pm show")
	o.InRoom(func(l *lab.Lab) error {
		target, err := l.Resolve("sw1/line2/7")
		if err == nil {
			target.Port.Count(mad.SymbolErrors, 60)
		}
		return err
	})
	o.shows("SymbolErrors 60 60 yes sw1/line2/7 (link to", "pm poll")
	o.shows("SymbolErrors 60 0 yes sw1/line2/7", "pm poll")
	o.shows("No errors.", "pm errors clear")
}

func TestOperatorListsAndClearsBadPorts(t *testing.T) {
	o := newOperator(t, "isr9096")
	o.shows("No bad ports.", "bad-ports show")
	o.suffer("duplicate-guid", "h31")
	o.shows("sw1/line2/7 DUPLICATE_HCA_GUID current", "bad-ports show")
	o.shows("last sweep = bad links left out: 1", "sm-info show")
	o.InRoom(func(l *lab.Lab) error {
		l.ClearFaults()
		return nil
	})
	if err := o.World.Advance(t.Context(), time.Minute); err != nil {
		t.Fatal(err)
	}
	o.shows("DUPLICATE_HCA_GUID past", "bad-ports show")
	o.setSM("bad-ports clear")
	o.shows("No bad ports.", "bad-ports show")
}

func TestTheOwnGIDFollowsTheSubnetPrefix(t *testing.T) {
	o := newOperator(t, "isr9024d-m")
	o.shows("gid 0xfe800000000000000008f1", "module-firmware show")
	o.Run("config", "sm", "sm-info subnet-prefix set fe80000000000042")
	o.Settle()
	o.shows("gid 0xfe800000000000420008f1", "module-firmware show")
}
