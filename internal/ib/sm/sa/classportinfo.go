package sa

import "github.com/isrsim/isrsim/internal/ib/mad"

// What this SA can do (IBA 15.2.1.3).
const (
	capMulticast           = 1 << 9
	capMultiPath           = 1 << 10
	capCapabilityMaskMatch = 1 << 13

	cap2AliasGUIDs           = 1 << 5
	cap2FullPortInfo         = 1 << 6
	cap2ExtendedSpeeds       = 1 << 7
	cap2MulticastServices    = 1 << 8
	cap2CapabilityMask2Match = 1 << 10
	cap2SendOnlyFullMember   = 1 << 12
	cap2Width2X              = 1 << 13
	cap2SpeedHDR             = 1 << 15

	// responseTime encodes 4.096 µs × 2^16, about 270 ms.
	responseTime = 16
)

func (s *Server) classPortInfo(r *request) mad.Status {
	info := make(mad.ClassPortInfo, mad.ClassPortInfoSize)
	info.SetBaseVersion(mad.BaseVersion)
	info.SetClassVersion(mad.SAClassVersion)
	info.SetCapabilities(capMulticast | capMultiPath | capCapabilityMaskMatch)
	info.SetSACapabilities2(cap2AliasGUIDs | cap2FullPortInfo | cap2ExtendedSpeeds | cap2MulticastServices |
		cap2CapabilityMask2Match | cap2SendOnlyFullMember | cap2Width2X | cap2SpeedHDR)
	info.SetResponseTime(responseTime)
	info.SetWellKnownQueues()
	r.add(info)
	return mad.StatusOK
}
