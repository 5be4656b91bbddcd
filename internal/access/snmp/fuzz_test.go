package snmp

import (
	"testing"

	"github.com/gosnmp/gosnmp"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
	"github.com/isrsim/isrsim/internal/sim/loop"
)

func FuzzAnswer(f *testing.F) {
	room := labtest.Preset(f, "isr9024d-m", lab.Options{})
	sw := room.AllChassis()[0]
	if err := sw.Configure(func(config *chassis.Config) error {
		config.SNMP.Users = []chassis.SNMPUser{{Name: "noc", Auth: "sha", AuthPassphrase: "secret-one", Privacy: "aes", PrivacyPassphrase: "secret-two"}}
		return nil
	}); err != nil {
		f.Fatal(err)
	}
	world := loop.Start(room.Clock, loop.Manual)
	f.Cleanup(world.Stop)
	agent, _ := loop.Get(world, func() (*Agent, error) { return Attach(world, sw, nil), nil })
	for _, version := range []gosnmp.SnmpVersion{gosnmp.Version1, gosnmp.Version2c, gosnmp.Version3} {
		for _, kind := range []gosnmp.PDUType{gosnmp.GetRequest, gosnmp.GetNextRequest, gosnmp.GetBulkRequest, gosnmp.SetRequest} {
			packet := &gosnmp.SnmpPacket{Version: version, Community: "public", PDUType: kind, MaxRepetitions: 200, Variables: []binding{named(ifEntry, integer(1))}}
			message, err := marshalCommunity(packet)
			if now := agent.state.Load(); version == gosnmp.Version3 {
				message, err = agent.engine.marshalV3(now, packet, agent.engine.keysOf(now, "noc"), gosnmp.AuthPriv|gosnmp.Reportable)
			}
			if err != nil {
				f.Fatal(err)
			}
			f.Add(message)
		}
	}
	f.Fuzz(func(t *testing.T, message []byte) {
		if response, _ := agent.answer(message); len(response) > maxMessageBytes {
			t.Errorf("the response has %d bytes", len(response))
		}
	})
}
