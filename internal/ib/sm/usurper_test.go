package sm_test

import (
	"testing"
	"time"

	"github.com/isrsim/isrsim/internal/ib/mad"
)

func TestLightSweepNoticesThatAnotherMasterHasClaimedItsPort(t *testing.T) {
	r := roomOf(t, edgeSwitches(managed(1), 3))
	chip := r.AllChassis()[0].ManagementChip()
	home, set := chip.Node().Port(0), make(mad.MAD, mad.Size)
	set.Init(mad.ClassSubnetDirected, mad.MethodSet, mad.AttrPortInfo, 0)
	mad.SMP(set).SetRoute(nil)
	info := mad.PortInfo(mad.SMP(set).Data())
	chip.ReadPortInfo(home, info)
	info.ClearCommands()
	info.SetSMLID(99)
	chip.Endpoint(home).Open(func(*mad.Packet) {}).Send(&mad.Packet{SLID: mad.PermissiveLID, DLID: mad.PermissiveLID, MAD: set})
	chip.ReadPortInfo(home, info)
	same(t, "the SM LID after the Set", info.SMLID(), 99)
	r.Clock.RunFor(20 * time.Second)
	chip.ReadPortInfo(home, info)
	same(t, "the SM LID after a light sweep", info.SMLID(), home.LID())
}
