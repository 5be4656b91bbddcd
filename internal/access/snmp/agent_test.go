package snmp

import (
	"slices"
	"testing"

	"github.com/gosnmp/gosnmp"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
	"github.com/isrsim/isrsim/internal/sim/event"
	"github.com/isrsim/isrsim/internal/sim/loop"
)

// oneTable is a MIB of the least that a firmware can have.
type oneTable struct{}

func (oneTable) Describe() (string, OID) { return "test", OID{1, 3, 6, 1, 4, 1, 32473} }
func (oneTable) Start()                  {}
func (oneTable) Review([]event.Event)    {}
func (oneTable) AddObjects(t *Tree) {
	AddTable(t, MIB2.With(2, 2, 1), []uint32{1, 2, 3}, func(row uint32) OID { return OID{row} }, Columns[uint32]{
		1: func(row uint32) Binding { return Counter64(uint64(row)) },
	})
}

func newAgent(t testing.TB) *Agent {
	room := labtest.Preset(t, "isr9024d-m", lab.Options{})
	sw := room.AllChassis()[0]
	if err := sw.Configure(func(config *chassis.Config) error {
		config.SNMP.Users = []chassis.SNMPUser{{Name: "noc", Auth: "sha", AuthPassphrase: "secret-one", Privacy: "aes", PrivacyPassphrase: "secret-two"}}
		return nil
	}); err != nil {
		t.Fatal(err)
	}
	world := loop.Start(room.Clock, loop.Manual)
	t.Cleanup(world.Stop)
	agent, _ := loop.Get(world, func() (*Agent, error) { return Attach(world, sw, nil, func(*Agent) MIB { return oneTable{} }), nil })
	return agent
}

func TestRequestsAtTheEdgesOfTheRFCs(t *testing.T) {
	agent := newAgent(t)
	const get, set, bulk, v1, v2c = 0xa0, 0xa3, 0xa5, 0, 1
	uptime := []byte{0x30, 12, 6, 8, 0x2b, 6, 1, 2, 1, 1, 3, 0, 5, 0}
	for _, c := range []struct {
		about                  string
		version                int32
		kind                   byte
		id, first, second      int32
		asked, error, answered int
	}{
		{"a negative request-id", v2c, get, -5, 0, 0, 1, 0, 1},
		{"the least request-id", v1, get, -1 << 31, 0, 0, 1, 0, 1},
		{"negative max-repetitions", v2c, bulk, 1, 0, -1, 1, 0, 0},
		{"negative non-repeaters", v2c, bulk, 1, -1, 5, 1, 0, 5},
		{"256 non-repeaters", v2c, bulk, 1, 256, 5, 1, 0, 1},
		{"a long GetBulk", v2c, bulk, 1, 0, 1, 128, 0, maxBindings},
		{"tooBig in v1", v1, get, 1, 0, 0, 128, 1, 128},
		{"tooBig in v2c", v2c, get, 1, 0, 0, 128, 1, 0},
		{"an empty Set", v2c, set, 1, 0, 0, 0, 0, 0},
	} {
		response, err := agent.answer(encode(tagSequence, encodeInteger(c.version), encode(tagOctets, []byte("public")),
			encode(c.kind, encodeInteger(c.id), encodeInteger(c.first), encodeInteger(c.second), encode(tagSequence, slices.Repeat(uptime, c.asked)))))
		pdu := body(response).child(2)
		id, status, answered := pdu.child(0), int(pdu.child(1).integer()), len(elements(pdu.child(3).content, 0))
		if err != nil || id.integer() != c.id || len(id.content) > 4 || status != c.error || answered != c.answered {
			t.Errorf("%s: request-id %x, error %d and %d bindings (%v)", c.about, id.content, status, answered, err)
		}
	}
}

func TestV3ChecksTheDigestFirstAndKeepsSignedNumbers(t *testing.T) {
	agent := newAgent(t)
	now := agent.state.Load()
	user := agent.engine.keysOf(now, "noc")
	ask := func(as *keys) *gosnmp.SnmpPacket {
		request := &gosnmp.SnmpPacket{PDUType: gosnmp.GetBulkRequest, RequestID: 0xfffffffb, MaxRepetitions: 3, Variables: []Binding{Named(system, Binding{Type: gosnmp.Null})}}
		message, err := agent.engine.marshalV3(now, request, as, gosnmp.AuthPriv|gosnmp.Reportable)
		if err == nil {
			message, err = agent.answer(message)
		}
		if err != nil {
			t.Fatal(err)
		}
		response, err := decoder(user).SnmpDecodePacket(message)
		if err != nil {
			t.Fatal(err)
		}
		return response
	}
	if response := ask(user); response.RequestID != 0xfffffffb || len(response.Variables) != 3 {
		t.Errorf("got request-id %#x and %d bindings", response.RequestID, len(response.Variables))
	}
	other, _ := user.Copy().(*keys)
	other.AuthenticationProtocol = gosnmp.SHA256
	if got, want := ask(other).Variables[0].Name, usmStats.With(uint32(wrongDigest), 0).String(); got != want {
		t.Errorf("a digest of another length is reported as %s, want %s", got, want)
	}
}
