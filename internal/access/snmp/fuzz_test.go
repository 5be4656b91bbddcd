package snmp

import (
	"testing"

	"github.com/gosnmp/gosnmp"
)

func FuzzAnswer(f *testing.F) {
	agent := newAgent(f)
	for _, version := range []gosnmp.SnmpVersion{gosnmp.Version1, gosnmp.Version2c, gosnmp.Version3} {
		for _, kind := range []gosnmp.PDUType{gosnmp.GetRequest, gosnmp.GetNextRequest, gosnmp.GetBulkRequest, gosnmp.SetRequest} {
			packet := &gosnmp.SnmpPacket{Version: version, Community: "public", PDUType: kind, MaxRepetitions: 200, Variables: []Binding{Named(MIB2.With(2), Integer(1))}}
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
