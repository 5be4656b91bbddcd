package sa_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm"
	"github.com/isrsim/isrsim/internal/ib/sm/sa"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
)

// room is a settled lab whose first switch runs the SA.
type room struct {
	labtest.Room
	t testing.TB
}

func newRoom(t testing.TB, preset string) room {
	t.Helper()
	return room{labtest.Preset(t, preset, lab.Options{Seed: 1}), t}
}

func (r room) sa() *sa.Server { return r.AllChassis()[0].SM().SA() }

func (r room) configure(change func(*sm.Config)) {
	r.t.Helper()
	if err := r.AllChassis()[0].Configure(func(c *chassis.Config) error { change(&c.SM); return nil }); err != nil {
		r.t.Fatal(err)
	}
	r.Settle()
}

func (r room) fault(kind, target string, params map[string]string) {
	r.t.Helper()
	if _, err := r.AddFault(lab.FaultSpec{Kind: kind, Target: target, Params: params}); err != nil {
		r.t.Fatal(err)
	}
	r.Settle()
}

// logged counts the events whose text holds a fragment.
func (r room) logged(fragment string) (count int) {
	for _, happened := range r.Journal.After(0) {
		if strings.Contains(happened.Text, fragment) {
			count++
		}
	}
	return count
}

// client is a program on a host's first port.
type client struct {
	room
	host    *lab.Host
	port    *fabric.Port
	channel mad.Channel
	key     uint64
	answer  mad.SA
	reports []mad.Notice
	// deaf leaves reports unanswered.
	deaf bool
}

// client starts one on the host with a number, counted from 1 as in its name.
func (r room) client(number int) *client {
	c := &client{room: r, host: r.Hosts()[number-1]}
	c.port = c.host.Chip().Node().Port(1)
	c.channel = c.host.Chip().Endpoint(c.port).Open(c.receive)
	return c
}

func (c *client) guid() mad.GUID { return c.host.Chip().PortGUID(c.port) }
func (c *client) gid() mad.GID   { return mad.NewGID(mad.DefaultSubnetPrefix, c.guid()) }

func (c *client) smLID() mad.LID {
	info := make(mad.PortInfo, mad.PortInfoSize)
	c.host.Chip().ReadPortInfo(c.port, info)
	return info.SMLID()
}

func (c *client) receive(packet *mad.Packet) {
	if packet.MAD.Method() != mad.MethodReport {
		c.answer = mad.SA(slices.Clone(packet.MAD))
		return
	}
	c.reports = append(c.reports, slices.Clone(mad.SA(packet.MAD).Data()))
	if !c.deaf {
		packet.TurnAround()
		packet.MAD.SetMethod(mad.MethodReportResp)
		c.channel.Send(packet)
	}
}

// send returns the answer to a message, or nil.
func (c *client) send(message mad.SA) mad.SA {
	c.answer = nil
	c.channel.Send(&mad.Packet{DLID: c.smLID(), SrcQP: mad.GSIQueue, DstQP: mad.GSIQueue, MAD: mad.MAD(message)})
	return c.answer
}

// ask makes a request that has to end with a status, and returns the answer's records.
func (c *client) ask(want mad.Status, method mad.Method, attribute mad.Attribute, components mad.Components, record []byte) [][]byte {
	c.t.Helper()
	message := mad.NewSA(method, attribute, components)
	message.SetKey(c.key)
	answer := c.send(append(message[:mad.SAHeaderSize], record...))
	if answer == nil {
		c.t.Fatalf("no answer to method 0x%02x on attribute 0x%04x", method, attribute)
	}
	if got := mad.MAD(answer).Status(); got != want {
		c.t.Fatalf("method 0x%02x on attribute 0x%04x: %s, want %s", method, attribute, mad.SAStatusText(got), mad.SAStatusText(want))
	}
	if answer.RecordSize() == 0 {
		return nil
	}
	records := slices.Collect(slices.Chunk(answer.Data(), answer.RecordSize()))
	if method != mad.MethodGetTable && method != mad.MethodGetMulti {
		return records[:1]
	}
	return records
}

func (c *client) table(attribute mad.Attribute, components mad.Components, record []byte) [][]byte {
	c.t.Helper()
	return c.ask(mad.StatusOK, mad.MethodGetTable, attribute, components, record)
}

const (
	toJoin   = mad.MemberMGID | mad.MemberPortGID | mad.MemberJoinState
	toCreate = toJoin | mad.MemberQKey | mad.MemberPKey | mad.MemberSL | mad.MemberFlowLabel | mad.MemberTClass
)

func membership(group, port mad.GID, state mad.JoinState) mad.MCMemberRecord {
	record := make(mad.MCMemberRecord, mad.MCMemberRecordSize)
	record.SetMGID(group)
	record.SetPortGID(port)
	record.SetPKey(mad.DefaultPKey)
	record.SetJoinState(state)
	return record
}

func testGroup(number int) mad.GID { return mad.NewGID(0xff12abcd<<32, mad.GUID(number)) }

func (c *client) join(group mad.GID, state mad.JoinState) mad.LID {
	c.t.Helper()
	return mad.MCMemberRecord(c.ask(mad.StatusOK, mad.MethodSet, mad.AttrMCMemberRecord, toCreate, membership(group, c.gid(), state))[0]).MLID()
}

func (c *client) leave(group mad.GID, state mad.JoinState) {
	c.t.Helper()
	c.ask(mad.StatusOK, mad.MethodDelete, mad.AttrMCMemberRecord, toJoin, membership(group, c.gid(), state))
}

func pathBetween(from, to mad.GID) mad.PathRecord {
	record := make(mad.PathRecord, mad.PathRecordSize)
	record.SetSGID(from)
	record.SetDGID(to)
	return record
}

func atLID(lid mad.LID) []byte {
	record := make(mad.Record, mad.Size-mad.SAHeaderSize)
	record.SetLID(lid)
	return record
}

func expect[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}
