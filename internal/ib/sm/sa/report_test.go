package sa_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/isrsim/isrsim/internal/ib/mad"
)

func subscription(trap mad.TrapNumber, subscribe uint8) mad.InformInfo {
	info := make(mad.InformInfo, mad.InformInfoSize)
	info.SetFirstLID(mad.AnyLID)
	info.SetGeneric(1)
	info.SetSubscribe(subscribe)
	info.SetType(mad.AnyType)
	info.SetTrap(trap)
	info.SetQP(mad.GSIQueue)
	info.SetProducer(mad.AnyProducer)
	return info
}

func (r room) subscriber(number int, infos ...mad.InformInfo) *client {
	r.t.Helper()
	c := r.client(number)
	if err := c.channel.Listen(mad.Listening(mad.ClassSA, mad.MethodReport)); err != nil {
		r.t.Fatal(err)
	}
	for _, info := range infos {
		c.ask(mad.StatusOK, mad.MethodSet, mad.AttrInformInfo, 0, info)
	}
	return c
}

func about(trap mad.TrapNumber, subject mad.GID) string { return fmt.Sprint(trap, " ", subject) }

// heard checks the reports since it was last called.
func (c *client) heard(want ...string) {
	c.t.Helper()
	c.Settle()
	c.Clock.RunFor(time.Minute)
	var got []string
	for _, notice := range c.reports {
		got = append(got, about(notice.Trap(), notice.Subject()))
	}
	c.reports = nil
	if !slices.Equal(got, want) {
		c.t.Errorf("%s heard %q, want %q", c.host.Name, got, want)
	}
}

func TestReports64To67(t *testing.T) {
	r := newRoom(t, "isr9096")
	subject, other := r.client(50), r.client(51)
	all := r.subscriber(1, subscription(64, 1), subscription(65, 1), subscription(66, 1), subscription(67, 1))
	narrow := subscription(65, 1)
	narrow.SetGID(other.gid())
	choosy := r.subscriber(2, narrow)

	subject.join(testGroup(1), mad.JoinFull)
	notice := all.reports[0]
	expect(t, "the issuer", notice.IssuerLID(), all.smLID())
	expect(t, "the producer", notice.Producer(), mad.ProducerClassManager)
	all.heard(about(66, testGroup(1)))
	r.Must(r.Unplug("h50/1"))
	all.heard(about(67, testGroup(1)), about(65, subject.gid()))
	r.Must(r.Plug("h50/1", ""))
	all.heard(about(64, subject.gid()))
	choosy.heard()

	all.ask(mad.StatusOK, mad.MethodSet, mad.AttrInformInfo, 0, subscription(65, 0))
	all.ask(mad.SARequestInvalid, mad.MethodSet, mad.AttrInformInfo, 0, subscription(65, 0))
	expect(t, "subscriptions", len(all.table(mad.AttrInformInfoRecord, 0, nil)), 4)
	r.Must(r.Unplug("h51/1"))
	all.heard()
	choosy.heard(about(65, other.gid()))

	r.Must(r.Unplug("h2/1"))
	r.Settle()
	expect(t, "subscriptions after a subscriber has gone", len(all.table(mad.AttrInformInfoRecord, 0, nil)), 3)
}

func TestAnUnansweredReportIsRepeatedAndGivenUp(t *testing.T) {
	r := newRoom(t, "isr9096")
	c := r.subscriber(1, subscription(66, 1))
	c.deaf = true
	c.join(testGroup(1), mad.JoinFull)
	c.heard(slices.Repeat([]string{about(66, testGroup(1))}, 4)...)
}

func TestTrapsAreForwarded(t *testing.T) {
	r := newRoom(t, "isr9096")
	c := r.subscriber(1, subscription(mad.TrapLinkStateChange, 1))
	c.ask(mad.SARequestInvalid, mad.MethodSet, mad.AttrInformInfo, 0, subscription(mad.TrapBadMKey, 1))
	chip := r.client(96).port.Peer().EndPort()
	r.Must(r.Unplug("h96/1"))
	r.Settle()
	if len(c.reports) != 1 || c.reports[0].SwitchLID() != chip.LID() {
		t.Errorf("reports: %x, want one from LID %d", c.reports, chip.LID())
	}
}
