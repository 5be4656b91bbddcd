package hostport

import (
	"encoding/binary"
	"testing"

	"github.com/isrsim/isrsim/internal/ib/mad"
)

func TestARegisterThatClearsPortCountersCountsAsAReset(t *testing.T) {
	const portCounters, clears = 0x5008, 1 << 31
	vendor := func(method mad.Method, attribute mad.Attribute, dwords ...uint32) mad.MAD {
		m := make(mad.MAD, mad.Size)
		m.Init(mad.ClassMellanox, method, attribute, portCounters)
		for index, word := range dwords {
			binary.BigEndian.PutUint32(m.MellanoxData()[4*index:], word)
		}
		return m
	}
	write := func(group, flags uint32) mad.MAD {
		return vendor(mad.MethodSet, mad.AttrRegister, 1<<27|4<<16, portCounters<<16|uint32(mad.MethodSet)<<8|1, 0, 0, 3<<27|3<<16, 1<<16|group, flags)
	}
	for name, c := range map[string]struct {
		request mad.MAD
		status  mad.RegisterStatus
		want    uint64
	}{
		"PortCounters":          {write(0x20, clears), mad.RegisterOK, 1},
		"all groups":            {write(0x3f, clears), mad.RegisterOK, 1},
		"the physical layer":    {write(0x16, clears), mad.RegisterOK, 0},
		"no clearing":           {write(0x20, 0), mad.RegisterOK, 0},
		"refused":               {write(0x20, clears), mad.RegisterBadParameter, 0},
		"a query's first block": {vendor(mad.MethodGet, mad.AttrRegisterBlock, 0, 1<<16|0x20, clears), mad.RegisterOK, 0},
		"a query's last block":  {vendor(mad.MethodGet, mad.AttrRegisterBlock, 1<<16, 1<<16|0x20, clears), mad.RegisterOK, 1},
	} {
		m := &meter{sent: map[classAndMethod]uint64{}}
		m.countSent(c.request)
		response := c.request
		response.SetMethod(mad.MethodGetResp)
		if register := response.RegisterRequest(); register != nil {
			register.Respond(c.status)
		}
		m.countReceived(response)
		if m.resets != c.want || m.cleared[mad.LinkDowned] != c.want {
			t.Errorf("%s: %d resets, %d of LinkDowned, want %d", name, m.resets, m.cleared[mad.LinkDowned], c.want)
		}
	}
}
